"""The stated limits, all set well above real use. docs/rules.md lists them."""

VALUE = 1_000_000_000  # two of these still add up within 32 bits
FILE_BYTES = 1_000_000
EXTENDS = 50
FORMULA_LENGTH = 2_000
FORMULA_DEPTH = 100  # with defines expanded
FORMULA_TERMS = 5_000  # likewise
DICE = 1_000
FACES = 1_000_000
KEPT_DICE = 100
REROLLS = 30  # even a d2 explodes further with a chance under one in a billion
STATS = 50
SIDE = 20
ENCOUNTERS = 20
ACTIONS = 100
ROUNDS = 100_000
STEPS = 300_000  # in a compiled fight
CELLS = 1_000_000
FIGHTS = 10**12
TABLE_VALUES = 250_000_000  # in a table of fights
WORKERS = 256
PRECISION = 0.002  # percentage points, which take about four billion fights
EXACT_WORK = 700_000_000  # numbers moved: about two million states of a duel
ODDS_WORK = 5_000_000  # pairs of outcomes to combine
AXES = 30
CHARACTERS = 2_000_000
