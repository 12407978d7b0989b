"""Rule files for Hypothesis to generate."""

import tomli_w
from hypothesis import strategies as st

import trepsim
from trepsim.rules.moments import MOMENTS

SMALL_DICE = ["1d2", "1d3", "d4", "2d2", "1dF"]
DICE = [*SMALL_DICE, "1d6", "2d6", "3d4", "d20", "3d6kh2", "2d6kl1", "1d4!", "2d3!kh1", "3dFkl2", "d%//20"]
DICE += ["2d6ro<=2", "d8rr>=7", "2d4rr1!", "4d6dl1", "2d20kh", "3d3xkh2", "2d3xdl1", "count(3d4x >= 3)", "d66 // 9"]
DICE += ["matches(4d4)", "highest(3dF)", "lowest(3d6kh2)", "matches(2d3x)", "count(4d6kl3 < 3)"]
READINGS = ["count({} >= 2)", "highest({})", "lowest({})", "matches({})", "{}"]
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
            shapes += [
                "count(3dF != {})",
                "1d(clamp({}, 2, 6))!",
                "count(2d4! < {})",
                "(min({}, 4))dFdh1",
                "2d(clamp({}, 2, 6))ro2x",
                "(min({}, 4))dFkl2",
            ]
            return draw(st.sampled_from(shapes)).format(part(), part())
        case "side" if sides:
            return f"{draw(st.sampled_from(['allies', 'foes']))}({draw(formulas(sides, depth=1))})"
    return str(draw(st.integers(-1, 5)))


def games(most_a_side=3, small=False):
    return documents(most_a_side, small).map(rules_of)


def rules_of(document):
    return trepsim.loads(tomli_w.dumps(document))


@st.composite
def documents(draw, most_a_side=3, small=False):
    """The keys of a game that may use any rule. A small one has few enough states to solve.

    Half are plain, since those go through the compiler by other paths.
    """

    def maybe(**keys):
        """Some of these keys, each with a value from its strategy."""
        return {key: draw(values) for key, values in keys.items() if draw(st.booleans())}

    def rich(**keys):
        return maybe(**keys) if is_rich else {}

    def some(values, most=None):
        return st.lists(st.sampled_from(values), min_size=1, max_size=most, unique=True)

    def table(keys, values, most=2):
        return st.dictionaries(st.sampled_from(keys), values, max_size=most)

    def formula(names, shape="{}", dice=True, sides=True):
        depth = 1 if small else 2
        names = names if dice else [name for name in names if not name.endswith(("form", "gap", "edge"))]
        return formulas(names, all_dice if dice else (), summed if sides else (), depth).map(shape.format)

    def test(names):
        return formula(names, "({}) != 1")  # which mostly holds, and never reads as a heal that can't land

    def costs(names):
        return table(numbers, st.integers(0, 1) | formula(names, "({}) % 3", dice=False), most=1)

    def effects(moments, rolls):
        found = {}
        for index in range(draw(st.integers(0, 1 if small else 2))):
            moment = MOMENTS[on := draw(st.sampled_from(moments))]
            seen = {"once": [], "rolls": rolls, "hit": ["hit"], "taken": ["taken.normal", "taken.poison", "taken.all"]}
            names = [*own, *(name for part in moment.sees for name in seen[part])]
            names += {"target": aiming, "attacker": ["attacker.HP", "attacker.form", "attacker.down"], "": []}[
                moment.other
            ]
            effect = {"on": on, **rich(rolls=st.fixed_dictionaries({"luck": formula(names)}))}
            names += effect.get("rolls", ())
            owners = ["", f"{moment.other}."] if moment.other else [""]
            value = formula(names, "clamp({}, -1, 3)" if small else "clamp({}, -90, 90)")
            parts = {"hit": ["hit"], "taken": ["taken.normal", "taken.fire"], "damage": []}
            settable = [owner + name for owner in owners for name in (*numbers, *conditions)]
            settable += [key for part in moment.changes for key in parts[part] * 3]
            effect |= maybe(when=formula(names), set=table(settable, value))
            effect |= maybe(hurt=table([owner + kind for owner in owners for kind in TYPES], value))
            effect |= rich(want=test(names), cost=costs(names), use=st.sampled_from([*arms, "kick"]))
            effect |= maybe(damage=table(TYPES, value)) if "damage" in moment.changes else {}
            effect["cost"] = {k: v for k, v in effect.get("cost", {}).items() if k not in effect.get("set", ())}
            found[f"effect{index}"] = effect
        return found

    is_rich, all_dice = draw(st.booleans()), SMALL_DICE if small else DICE
    stats = ["HP", "MP", "SP", "XP"][: draw(st.integers(1, 2 if small else 4))]
    budget = ["moves"] if is_rich and draw(st.booleans()) else []
    traits, conditions = (["bold", "sly"], ["dazed", "lit"]) if is_rich else ([], [])
    numbers, shared = [*stats, "guard", "charge", *budget], ["power", "weather"]
    pools = st.sampled_from(["2d2", "(power)d3"] if small else ["3d4", "(power)d6", "4d3kh3", "2d3x", "3dF"])
    hand, omen = (
        [draw(st.sampled_from(READINGS)).format(name) for _ in range(2 * is_rich)] for name in ("hand", "omen")
    )
    shared += omen
    summed = [*numbers, *traits, *conditions]
    own = [*summed, *shared, "start.HP", "fatigue", "resting", "round", "encounter", "action", "form"]
    own += ["edge", "edge", "down", "dead"] * is_rich
    aiming = [*own, "target.HP", "target.guard", "target.start.HP", "target.resting", "target.form", "gap"]
    aiming += ["target.edge", "target.down", "target.dazed"] * is_rich
    spreads, kinds, arms = st.sampled_from(["highest", "ordered"]), ["one", "two", "three"], ["axe", "bow", "dart"]
    tactics = st.just("random") | formula(aiming, "({}) + 0 * target.HP")
    side = st.lists(st.sampled_from(kinds), min_size=1, max_size=most_a_side)
    taken = formula(["attacker.guard", "target.guard", "target.form", "amount"], "amount - ({}) % 3", sides=False)
    moments = list(MOMENTS) if is_rich else ["start", "round", "turn", "use", "hit", "miss"]
    downs = [
        "HP == 0",
        "HP <= 2",
        " + ".join(stats) + " == 0",
        "HP == 0 or (guard > 1 and allies(HP) < 4)",
        "HP < round // 4",
    ]
    deaths = ["0", "not bold", "charge > 1 or sly", "dazed", "allies(1) < 2 and guard", "round > 3"]

    def weapon():
        keys = rich(once=st.fixed_dictionaries({"blast": formula(own)}), fallen=st.booleans(), want=test(aiming))
        names = [*aiming, "roll", *hand, *keys.get("once", ())]
        damage = formula(names, "1 + abs({})") | formula(names)
        keys |= maybe(
            hit=formula(names),
            target=tactics,
            rolls=st.fixed_dictionaries({"roll": formula([*aiming, "extra"]), "extra": formula(aiming), "hand": pools}),
            when=formula(aiming, "0 + ({})"),
            targets=st.integers(1, 3) | formula(own),
        )
        settable = ["charge", "target.HP", *conditions, *(f"target.{name}" for name in conditions)]
        keys |= rich(cost=costs(own), set=table(settable, formula(names, "clamp({}, -1, 3)")))
        keys |= {"cost": keys.get("cost", {}) | {"moves": draw(st.integers(1, 2))}} if budget else {}
        keys["at"] = draw(st.sampled_from(["foes", "foes", "foes", "foes", "allies", "self"]))
        keys["damage"] = {kind: draw(damage) for kind in draw(some(TYPES, 2))}
        keys["effects"] = effects([on for on in moments if MOMENTS[on].of_weapons], ["roll", *hand])
        for effect in keys["effects"].values():  # or a turn might never end
            effect.get("set", {}).pop("moves", None)
        return keys

    def fighter():
        tops = [3] if small else [9, 9, 9, 9, 9, 40, 200]
        size = st.integers(1, draw(st.sampled_from(tops))).map(str)
        sheet = {stat: draw(size if small else size | formula(shared, "4 + ({})", sides=False)) for stat in stats}
        keys = maybe(order=some(stats), spread=spreads, guard=formula(["HP", "encounter"], "({}) % 4", sides=False))
        return {"weapon": draw(some(arms)), **sheet, **keys, **rich(traits=some(traits or [""]), target=tactics)}

    def trait():
        adds = table(["HP", "charge"], formula(shared, "({}) % 3", sides=False))
        return maybe(adds=adds, weapon=some(arms, 1)) | {"effects": effects(moments, ["roll", *hand])}

    def condition():
        adds = st.fixed_dictionaries({"edge": formula(summed)})
        return maybe(adds=adds, fades=st.sampled_from(["turn", "end", "round"]), acts=st.booleans()) | {
            "effects": effects(moments, ["roll", *hand])
        }

    rules = {
        "stats": stats,
        "params": {"power": draw(st.integers(0, 3))},
        "fields": {"guard": draw(st.integers(0, 2)), "charge": 0, "edge": 1},
        "rolls": {"weather": draw(st.sampled_from(["1", "1d2", "power + 1d2"])), "omen": draw(pools)},
        "define": {"form": draw(formula([*numbers, "power"])), "gap": "form - target.form"},
        "turn": {
            "max_rounds": draw(st.integers(1, 6) if small else st.integers(1, 25)),
            "budget": {name: draw(st.integers(1, 3) | formula(own, "clamp({}, 0, 3)")) for name in budget},
            **maybe(initiative=formula(own), reorder=st.booleans(), target=tactics),
            **maybe(actions=st.integers(0, 2) | formula(own, "min({}, 2)" if small else "min({}, 3)")),
            **rich(ties=st.just("random"), simultaneous=st.booleans()),
        },
        "attack": {
            "rolls": {"roll": draw(formula(aiming)), "hand": draw(pools)},
            **maybe(hit=formula([*aiming, "roll"])),
        },
        "damage": {
            "down": draw(st.sampled_from(downs)),
            "types": {kind: maybe(stats=some(stats), taken=taken) for kind in TYPES},
            **maybe(order=some(stats), spread=spreads, spill=st.booleans()),
            **rich(dead=st.sampled_from(deaths)),
        },
        "exhaustion": maybe(
            limit=st.integers(1, 3) | formula(own), cost=formula(own, "({}) % 4 - 1"), pause=formula(own)
        ),
        "poison": {
            "stacking": draw(st.sampled_from(["plain", "diminishing", "full", "single", "refresh"])),
            "delay": draw(st.sampled_from([1, 2, 4, "power + 1"])),
            "timer": draw(st.sampled_from(["fixed", "reset"])),
        },
        "weapons": {name: weapon() for name in (*arms, *["kick"] * is_rich)},
        "traits": {name: trait() for name in traits},
        "conditions": {name: condition() for name in conditions},
        "fighters": {name: fighter() for name in kinds},
        "effects": effects(moments, ["roll", *hand]),
        "matchup": {"a": draw(side), "b": draw(side), **maybe(then=st.lists(side, max_size=1 if small else 2))},
    }
    if is_rich and draw(st.booleans()):
        rules["fighters"]["three"] = {"like": "one", "guard": 2}
    rules["matchup"] |= maybe(boost=st.just({"a": {"HP": 1}, "b": {"guard": "power"}}))
    totals = ["total.hits", "total.wounds", "total.falls", "total.uses.axe"][: 1 if small else 4]
    each = formula([*numbers, *totals, "down", "dead", "resting"], dice=False)
    whole = formula([*shared, "round", "encounter", "pauses", "a_won", "b_won"], dice=False, sides=False)
    rules["measures"] = maybe(
        overall=whole, of_side=each.map("sum(b, {})".format), of_kind=each.map("sum(one, {})".format)
    )
    return rules


@st.composite
def even_handed_documents(draw):
    """The keys of a small game in which the manual gives listed order no say between the sides.

    Either it has no free actions, or its only effect is a riposte whose blow reads nothing that a blow changes.
    """
    document = draw(documents(most_a_side=2, small=True))
    document["matchup"].pop("then", None)
    document["measures"] = {}
    document["turn"]["budget"] = dict.fromkeys(document["turn"]["budget"], 2)
    has_ripostes = draw(st.booleans())
    holders = [document, *(held for table in ("weapons", "traits", "conditions") for held in document[table].values())]
    for holder in holders:
        effects = {} if has_ripostes else holder["effects"]
        holder["effects"] = {
            name: effect
            for name, effect in effects.items()
            if effect["on"] not in ("start", "round", "fall") and "use" not in effect
        }
    if has_ripostes:
        document["turn"]["simultaneous"] = draw(st.sampled_from([True, True, False]))
        document["damage"]["types"] = {kind: {} for kind in TYPES}
        for weapon in document["weapons"].values():  # so that both sides often live to strike back
            weapon |= {"at": "foes", "when": 1, "want": 1, "hit": "1d2 == 1"}
        document["weapons"]["jab"] = {"hit": 1, "damage": "1d4"}
        document["effects"]["riposte"] = {"on": "attacked", "use": "jab"}
    return document
