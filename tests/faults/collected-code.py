"""Generated code that only the collector can free, since it is part of a cycle. Its parts go in no fixed order."""

import gc

import trepsim
from trepsim.engine.cells import Cell
from trepsim.engine.plan import plan

rules = trepsim.load("examples/starter")
trepsim.simulate(rules, 20_000)
runner = next(iter(plan(Cell(rules)).runners.values()))[0]
gc.disable()
code = runner.generate(1).result()
runner.generating.clear()
cycle = [code]
cycle.append(cycle)
del code, cycle
gc.collect()
print("survived")
