"""A fork, as by multiprocessing, while another thread is in LLVM and holds its lock."""

import multiprocessing
import threading
import time

import llvmlite.binding as llvm

import trepsim
from trepsim.engine.cells import Cell
from trepsim.engine.plan import plan


def generate(health):
    rules = trepsim.load("examples/starter").tweak({"fighters.knight.HP": health})
    trepsim.simulate(rules, 20_000)
    return next(iter(plan(Cell(rules)).runners.values()))[0].generate(1)


def in_child():
    return generate(21).result().address


def linger():
    if threading.current_thread() is not threading.main_thread() and not is_in_llvm.is_set():
        is_in_llvm.set()
        time.sleep(0.3)


trepsim.simulate("examples/starter", 20_000)
is_in_llvm = threading.Event()
llvm.ffi.register_lock_callback(linger, lambda: None)
generate(20)
is_in_llvm.wait()
with multiprocessing.get_context("fork").Pool(1) as pool:
    assert pool.apply_async(in_child).get(timeout=60)
print("survived")
