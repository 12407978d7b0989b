"""The stated limits, all set well above real use. docs/rules.md lists them."""

# Rule files
FILE_BYTES = 1_000_000
EXTENDS = 50
NAMES = 500  # that formulas can mention, with the measures
STATS = 50
ENTRIES = 2_000  # fighters, and weapons

# Formulas. Depth and terms count defines as written out.
VALUE = 1_000_000_000  # two of these still add up within 32 bits
FORMULA_LENGTH = 2_000
FORMULA_DEPTH = 100
FORMULA_TERMS = 5_000
FILE_TERMS = 300_000
DICE = 1_000
FACES = 1_000_000
KEPT_DICE = 100
REROLLS = 30  # even a d2 explodes further with a chance under one in a billion

# Fights
SIDE = 50
ENCOUNTERS = 20
ACTIONS = 100
ROUNDS = 100_000
STEPS = 300_000  # in a compiled round

# Questions
FIGHTS = 10**12
PRECISION = 0.002  # percentage points, which take about four billion fights
WORKERS = 256
CELLS = 1_000_000
HEAD_COUNTS = 10_000  # settings of one head count that share a program
AXES = 30
TABLE_VALUES = 250_000_000  # in a table of fights
EXACT_WORK = 700_000_000  # numbers moved: about two million states of a duel
ODDS_WORK = 5_000_000  # pairs of outcomes to combine
ODDS = 10_000  # formulas, times the settings of their axes
WATCHED = 100_000  # fights, blow by blow
CHARACTERS = 2_000_000
