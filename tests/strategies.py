"""Rule files for Hypothesis to generate."""

import tomli_w
from hypothesis import strategies as st

import trepsim

SMALL_DICE = ["1d2", "1d3", "d4", "2d2", "1dF"]
DICE = [*SMALL_DICE, "1d6", "2d6", "3d4", "d20", "3d6kh2", "2d6kl1", "1d4!", "2d3!kh1", "3dFkl2", "d%//20"]
TYPES = ["normal", "poison", "fire"]


@st.composite
def formulas(draw, names, dice=(), sides=(), depth=2):
    """Any formula of these names and dice. `sides` are the names to use inside allies() and foes()."""

    def part():
        return f"({draw(formulas(names, dice, sides, depth - 1))})"

    forms = ["number", *["name"] * 3 * bool(names), *["dice"] * 2 * bool(dice)]
    forms += ["sum", "sum", "compare", "logic", "if", "function", "product", "pool", "side"] * (depth > 0)
    match draw(st.sampled_from(forms)):
        case "name":
            return draw(st.sampled_from(names))
        case "dice":
            return draw(st.sampled_from(dice))
        case "sum":
            return f"{part()} {draw(st.sampled_from('+-'))} {part()}"
        case "compare":
            signs = draw(st.lists(st.sampled_from(["<", "<=", "==", "!=", ">", ">="]), min_size=1, max_size=2))
            return part() + "".join(f" {sign} {part()}" for sign in signs)
        case "logic":
            return draw(st.sampled_from(["{} and {}", "{} or {}", "not {}", "{} and not {}"])).format(part(), part())
        case "if":
            return f"{part()} if {part()} else {part()}"
        case "function":
            shapes = ["min({}, {})", "max({}, {}, {})", "abs({})", "clamp({}, {}, {})", "lookup({}, [2, {}, {}])"]
            return draw(st.sampled_from([*shapes, "-{}"])).format(part(), part(), part())
        case "product":
            shapes = ["{} * clamp({}, -3, 3)", "{} // 3", "{} % 3", "{} // max(1, {})", "{} % min(-1, {})", "{} * 40"]
            return draw(st.sampled_from(shapes)).format(part(), part())
        case "pool" if dice is DICE:
            shapes = ["(min({}, 4))d6", "2d(min({}, 9))", "(min({}, 4))d4kh2", "count((min({}, 4))d6 >= {})"]
            shapes += ["count(3dF != {})", "1d(clamp({}, 2, 6))!", "count(2d4! < {})", "(min({}, 4))dFkl2"]
            return draw(st.sampled_from(shapes)).format(part(), part())
        case "side" if sides:
            return f"{draw(st.sampled_from(['allies', 'foes']))}({draw(formulas(sides, depth=1))})"
    return str(draw(st.integers(-1, 5)))


@st.composite
def games(draw, most_a_side=3, small=False):
    """A game that may use any rule. A small one has few enough states to solve."""

    def maybe(**keys):
        """Some of these keys, each with a value from its strategy."""
        return {key: draw(values) for key, values in keys.items() if draw(st.booleans())}

    def some(values, most=None):
        return st.lists(st.sampled_from(values), min_size=1, max_size=most, unique=True)

    def formula(names, shape="{}", dice=True, sides=True):
        depth = 1 if small else 2
        return formulas(names, all_dice if dice else (), numbers if sides else (), depth).map(shape.format)

    def effects(moments, rolls):
        found = {}
        for index in range(draw(st.integers(0, 1 if small else 2))):
            on = draw(st.sampled_from(moments))
            aimed = on in ("hit", "miss")
            names = [*aiming, *rolls, "taken.normal", "taken.poison"] if aimed else own
            owners = ["", "target."] if aimed else [""]
            value = formula(names, "clamp({}, -1, 3)" if small else "clamp({}, -90, 90)")
            tables = {
                key: st.dictionaries(st.sampled_from([o + k for o in owners for k in keys]), value, max_size=2)
                for key, keys in (("set", numbers), ("hurt", TYPES))
            }
            found[f"effect{index}"] = {"on": on, **maybe(when=formula(names), **tables)}
        return found

    all_dice = SMALL_DICE if small else DICE
    stats = ["HP", "MP", "SP", "XP"][: draw(st.integers(1, 2 if small else 4))]
    numbers, shared = [*stats, "guard", "charge"], ["power", "weather"]
    own = [*numbers, *shared, "start.HP", "fatigue", "resting", "round", "encounter", "action", "form"]
    aiming = [*own, "target.HP", "target.guard", "target.start.HP", "target.resting", "target.form", "gap"]
    spreads, kinds = st.sampled_from(["highest", "ordered"]), ["one", "two", "three"]
    tactics = st.just("random") | formula(aiming, "({}) + 0 * target.HP")
    side = st.lists(st.sampled_from(kinds), min_size=1, max_size=most_a_side)
    taken = formula(["attacker.guard", "target.guard", "target.form", "amount"], "amount - ({}) % 3", sides=False)
    downs = [
        "HP == 0",
        "HP <= 2",
        " + ".join(stats) + " == 0",
        "HP == 0 or (guard > 1 and allies(HP) < 4)",
        "HP < round // 4",
    ]

    def weapon():
        damage = formula([*aiming, "roll"], "1 + abs({})") | formula([*aiming, "roll"])
        keys = maybe(
            hit=formula([*aiming, "roll"]),
            target=tactics,
            rolls=st.fixed_dictionaries({"roll": formula([*aiming, "extra"]), "extra": formula(aiming)}),
            when=formula(aiming),
            targets=st.integers(1, 3) | formula(own),
        )
        keys["at"] = draw(st.sampled_from(["foes", "foes", "foes", "foes", "allies", "self"]))
        keys["damage"] = {kind: draw(damage) for kind in draw(some(TYPES, 2))}
        return keys | {"effects": effects(["use", "hit", "miss"], ["roll"])}

    def fighter():
        tops = [3] if small else [9, 9, 9, 9, 9, 40, 200]
        size = st.integers(1, draw(st.sampled_from(tops))).map(str)
        sheet = {stat: draw(size if small else size | formula(shared, "4 + ({})", sides=False)) for stat in stats}
        keys = maybe(order=some(stats), spread=spreads, guard=formula(["HP", "encounter"], "({}) % 4", sides=False))
        return {"weapon": draw(some(["axe", "bow", "dart"])), **sheet, **keys}

    rules = {
        "stats": stats,
        "params": {"power": draw(st.integers(0, 3))},
        "fields": {"guard": draw(st.integers(0, 2)), "charge": 0},
        "rolls": {"weather": draw(st.sampled_from(["1", "1d2", "power + 1d2"]))},
        "define": {"form": draw(formula([*numbers, "power"])), "gap": "form - target.form"},
        "turn": {
            "max_rounds": draw(st.integers(1, 6) if small else st.integers(1, 25)),
            **maybe(initiative=formula(own), reorder=st.booleans(), target=tactics),
            **maybe(actions=st.integers(0, 2) | formula(own, "min({}, 2)" if small else "min({}, 3)")),
        },
        "attack": {"rolls": {"roll": draw(formula(aiming))}, **maybe(hit=formula([*aiming, "roll"]))},
        "damage": {
            "down": draw(st.sampled_from(downs)),
            "types": {kind: maybe(stats=some(stats), taken=taken) for kind in TYPES},
            **maybe(order=some(stats), spread=spreads, spill=st.booleans()),
        },
        "exhaustion": maybe(
            limit=st.integers(1, 3) | formula(own), cost=formula(own, "({}) % 4 - 1"), pause=formula(own)
        ),
        "poison": {
            "stacking": draw(st.sampled_from(["plain", "diminishing", "full", "single", "refresh"])),
            "delay": draw(st.sampled_from([1, 2, 4, "power + 1"])),
            "timer": draw(st.sampled_from(["fixed", "reset"])),
        },
        "weapons": {name: weapon() for name in ("axe", "bow", "dart")},
        "fighters": {name: fighter() for name in kinds},
        "effects": effects(["start", "round", "turn", "use", "hit", "miss"], ["roll"]),
        "matchup": {"a": draw(side), "b": draw(side), **maybe(then=st.lists(side, max_size=1 if small else 2))},
    }
    rules["matchup"] |= maybe(boost=st.just({"a": {"HP": 1}, "b": {"guard": "power"}}))
    return trepsim.loads(tomli_w.dumps(rules))
