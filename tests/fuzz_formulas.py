"""Coverage-guided fuzzing of formulas, from parsing to compiling. Keep what it finds in test_bad_input.py."""

import contextlib
import sys

import atheris

with atheris.instrument_imports(include=["trepsim.rules", "trepsim.compiler", "trepsim.questions", "lark"]):
    import trepsim
    from trepsim.compiler.build import compile_fight
    from trepsim.compiler.program import Watch
    from trepsim.compiler.stage import Stage
    from trepsim.show.odds import odds

GAME = trepsim.load("examples/starter")


def try_formula(data):
    text = data.decode(errors="ignore")
    with contextlib.suppress(trepsim.TrepsimError):
        odds(text, roll="1d2")
    with contextlib.suppress(trepsim.TrepsimError):
        compile_fight(Stage(GAME.tweak({"weapons.sword.damage": text}), 32, {}, Watch()), (1, 2))


atheris.Setup(sys.argv, try_formula)
atheris.Fuzz()
