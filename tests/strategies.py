"""Rule files for Hypothesis to generate."""

import os

import tomli_w
from hypothesis import note
from hypothesis import strategies as st

import trepsim
from trepsim.rules.moments import MOMENTS

SMALL_DICE = ["1d2", "1d3", "d4", "2d2", "1dF"]
DICE = [*SMALL_DICE, "1d6", "2d6", "3d4", "d20", "3d6kh2", "2d6kl1", "1d4!", "2d3!kh1", "3dFkl2", "d%//20"]
DICE += ["2d6ro<=2", "d8rr>=7", "2d4rr1!", "4d6dl1", "2d20kh", "3d3xkh2", "2d3xdl1", "count(3d4x >= 3)", "d66 // 9"]
DICE += ["matches(4d4)", "highest(3dF)", "lowest(3d6kh2)", "matches(2d3x)", "count(4d6kl3 < 3)"]
READINGS = ["count({} >= 2)", "highest({})", "lowest({})", "matches({})", "{}"]
SIGNS = ["<", "<=", "==", "!=", ">", ">="]
SHAPES = {
    "sum": ["{} + {}", "{} - {}"],
    "logic": ["{} and {}", "{} or {}", "not {}", "{} and not {}"],
    "if": ["{} if {} else {}"],
    "function": ["min({}, {})", "max({}, {}, {})", "abs({})", "clamp({}, {}, {})", "lookup({}, [2, {}, {}])", "-{}"],
    "product": ["{} * clamp({}, -3, 3)", "{} // 3", "{} % 3", "{} // max(1, {})", "{} % min(-1, {})", "{} * 40"],
    "pool": [
        *("(min({}, 4))d6", "2d(min({}, 9))", "(min({}, 4))d4kh2", "count((min({}, 4))d6 >= {})", "count(3dF != {})"),
        *("1d(clamp({}, 2, 6))!", "count(2d4! < {})", "(min({}, 4))dFdh1", "2d(clamp({}, 2, 6))ro2x"),
        "(min({}, 4))dFkl2",
    ],
}
TYPES = ["normal", "poison", "fire"]
KINDS = ["one", "two", "three"]
ARMS = ["axe", "bow", "dart"]
SPREADS = ["highest", "ordered"]
FADINGS = ["giver_end", "giver_turn", "turn", "end", "round", False]
DEATHS = ["0", "not bold", "charge > 1 or sly", "dazed", "allies(1) < 2 and guard", "round > 3"]
MAY_HAVE_DICE = ("form", "gap", "edge")  # the names behind which there may be dice

# Left to itself, Hypothesis makes games that are nearly empty and much alike, in which few rules ever run.
# But only its own choices can be shrunk.
RANDOM = st.randoms(use_true_random="SHRINK" not in os.environ)


class Picker:
    def __init__(self, random):
        self.random = random

    def pick(self, options):
        return self.random.choice(options)

    def flip(self):
        return self.pick([False, True])

    def between(self, low, high):
        return self.random.randint(low, high)

    def some(self, values, most=None, least=1):
        """Values from different places in a list, in any order."""
        return self.random.sample(values, self.between(least, min(len(values), most or len(values))))

    def table(self, keys, value, most=2):
        return {key: value() for key in self.some(keys, most, least=0)}

    def maybe(self, **keys):
        """Some of these keys. Each has a list to pick its value from, or a function that makes one."""
        return {key: source() if callable(source) else self.pick(source) for key, source in keys.items() if self.flip()}

    def formula(self, names, dice=(), sides=(), depth=2):
        """Any formula of these names and dice. `sides` are the names to use inside allies() and foes()."""

        def part():
            return f"({self.formula(names, dice, sides, depth - 1)})"

        forms = ["number"]
        forms += ["name"] * 3 if names else []
        forms += ["dice"] * 2 if dice else []
        forms += ["sum", "sum", "compare", "logic", "if", "function", "product", "pool", "side"] if depth else []
        form = self.pick(forms)
        if form == "name":
            return self.pick(names)
        if form == "dice":
            return self.pick(dice)
        if form == "compare":
            return part() + "".join(f" {self.pick(SIGNS)} {part()}" for _ in range(self.between(1, 2)))
        if form == "side" and sides:
            return f"{self.pick(['allies', 'foes'])}({self.formula(sides, depth=1)})"
        if form in SHAPES and (form != "pool" or dice is DICE):
            shape = self.pick(SHAPES[form])
            return shape.format(*(part() for _ in range(shape.count("{}"))))
        return str(self.pick([1, 0, 2, 3, 4, 5, -1]))


class GameWriter(Picker):
    """Writes the keys of one game. A third are plain, since those go through the compiler by other paths."""

    def __init__(self, random, most_a_side, small):
        super().__init__(random)
        self.most_a_side = most_a_side
        self.small = small
        self.is_rich = self.pick([False, True, True])
        self.stats = ["HP", "MP", "SP", "XP"][: self.between(1, 2 if small else 4)]
        self.budget = self.if_rich(["moves"] if self.flip() else [])
        self.routines = self.if_rich(["combo", "flurry"][: self.between(0, 2)])
        self.shared = self.if_rich(["fear", "clock"][: self.between(0, 1 if small else 2)])
        self.traits = self.if_rich(["bold", "sly"])
        self.conditions = self.if_rich(["dazed", "lit"])
        self.moments = ["start", "round", "turn", "use", "hit", "miss"]
        if self.is_rich:
            self.moments = [*MOMENTS, "ally_attacked"]  # twice as often, since it needs a party to show
        self.pools = ["2d2", "(power)d3"] if small else ["3d4", "(power)d6", "4d3kh3", "2d3x", "3dF"]

        # What formulas can mention, from the narrowest place to the widest
        self.numbers = [*self.stats, "guard", "charge", *self.budget]
        self.anywhere = ["power", "weather", *self.readings_of("omen")]
        self.summed = [*self.numbers, *self.shared, *self.traits, *self.conditions]
        self.own = [*self.summed, *self.anywhere, "start.HP", "fatigue", "resting", "round", "encounter", "action"]
        self.own += ["form", *self.if_rich(["edge", "edge", "down", "dead"])]
        self.targets = ["target.HP", "target.guard", "target.start.HP", "target.resting", "target.form", "gap"]
        self.targets += self.if_rich(["target.edge", "target.down", "target.dazed"])
        self.aiming = [*self.own, *self.targets]
        self.rolls = ["roll", *self.readings_of("hand")]

    def if_rich(self, values):
        return values if self.is_rich else []

    def rich(self, **keys):
        return self.maybe(**keys) if self.is_rich else {}

    def readings_of(self, roll):
        return self.if_rich([self.pick(READINGS).format(roll) for _ in range(2)])

    # Formulas

    def of(self, names, shape="{}", dice=True, sides=True):
        """A function that makes formulas of these names, in this shape."""
        if not dice:
            names = [name for name in names if not name.endswith(MAY_HAVE_DICE)]
        kinds_of_dice = (SMALL_DICE if self.small else DICE) if dice else ()
        of_others = [name for name in ("target.HP", "attacker.HP") if name in names]  # who stay who they were
        summed = [*self.summed, *of_others] if sides else ()
        return lambda: shape.format(self.formula(names, kinds_of_dice, summed, depth=1 if self.small else 2))

    def number_or(self, low, high, formula):
        return lambda: formula() if self.flip() else self.between(low, high)

    def test(self, names):
        return self.of(names, "({}) != 1")  # which mostly holds, and never reads as a heal that can't land

    def cost(self, names):
        amount = self.number_or(0, 1, self.of(names, "({}) % 3", dice=False))
        return lambda: self.table([*self.numbers, *self.shared], amount, most=1)

    def tactic(self):
        return self.of(self.aiming, "({}) + 0 * target.HP")() if self.flip() else "random"

    def some_stats(self):
        return self.some(self.stats)

    # Parts of a game

    def effects(self, moments):
        count = self.between(0, 1 if self.small else 2)
        return {f"effect{index}": self.effect(self.pick(moments)) for index in range(count)}

    def effect(self, on):
        moment = MOMENTS[on]
        seen = {"once": [], "rolls": self.rolls, "hit": ["hit"], "taken": ["taken.normal", "taken.poison", "taken.all"]}
        of_party = {"target": self.targets, "attacker": ["attacker.HP", "attacker.form", "attacker.down"]}
        if on == "ally_attacked":
            of_party["attacker"].append("attacker.gap")  # which reads the target
        parties = moment.others
        names = [*self.own, *(name for part in moment.sees for name in seen[part])]
        names += [name for party in parties for name in of_party[party]]
        effect = {"on": on, **self.rich(rolls=lambda: {"luck": self.of(names)()})}
        names += effect.get("rolls", ())

        prefixes = ["", *(f"{party}." for party in parties)]
        of_blow = {"hit": ["hit"], "taken": ["taken.normal", "taken.fire"], "damage": []}
        settable = [prefix + name for prefix in prefixes for name in (*self.numbers, *self.conditions)]
        settable += self.shared * 3
        settable += [key for part in moment.changes for key in of_blow[part] * 3]
        hurtable = [prefix + kind for prefix in prefixes for kind in TYPES]
        value = self.of(names, "clamp({}, -1, 3)" if self.small else "clamp({}, -90, 90)")
        effect |= self.maybe(when=self.of(names), set=lambda: self.table(settable, value))
        effect |= self.maybe(hurt=lambda: self.table(hurtable, value))
        effect |= self.rich(want=self.test(names), cost=self.cost(names), use=[*ARMS, "kick"])
        if "damage" in moment.changes:
            effect |= self.maybe(damage=lambda: self.table(TYPES, value))
        for name in effect.get("set", ()):  # which would undo the payment
            effect.get("cost", {}).pop(name, None)
        return effect

    def weapon(self):
        keys = self.rich(once=lambda: {"blast": self.of(self.own)()}, fallen=[True], want=self.test(self.aiming))
        names = [*self.aiming, *self.rolls, *keys.get("once", ())]
        keys |= self.maybe(
            hit=self.of(names),
            target=self.tactic,
            rolls=self.weapons_rolls,
            when=self.of(self.aiming, "0 + ({})"),
            targets=self.number_or(1, 3, self.of(self.own)),
        )
        settable = ["charge", "target.HP", *self.shared, *self.conditions]
        settable += [f"target.{name}" for name in self.conditions]
        keys |= self.rich(set=lambda: self.table(settable, self.of(names, "clamp({}, -1, 3)")))
        if self.conditions and self.flip():  # or few conditions would ever be given
            keys["set"] = keys.get("set", {}) | {f"target.{self.pick(self.conditions)}": self.between(1, 2)}
        keys |= self.weapons_cost()
        keys["at"] = self.pick(["foes", "foes", "foes", "foes", "allies", "self"])
        keys["damage"] = {kind: self.of(names, self.pick(["1 + abs({})", "{}"]))() for kind in self.some(TYPES, 2)}
        keys["effects"] = self.effects([on for on in self.moments if MOMENTS[on].of_weapons])
        for effect in keys["effects"].values():  # or a turn might never end
            effect.get("set", {}).pop("moves", None)
        return keys

    def routine(self):
        parts = [self.pick([*ARMS, "kick"]) for _ in range(self.between(1, 2 if self.small else 3))]
        return {
            "routine": parts,
            **self.maybe(when=self.test(self.own), want=self.test(self.own)),
            **self.weapons_cost(),
        }

    def weapons(self):
        weapons = {name: self.weapon() for name in (*ARMS, *self.if_rich(["kick"]))}
        return weapons | {name: self.routine() for name in self.routines}

    def weapons_rolls(self):
        return {
            "roll": self.of([*self.aiming, "extra"])(),
            "extra": self.of(self.aiming)(),
            "hand": self.pick(self.pools),
        }

    def weapons_cost(self):
        cost = self.rich(cost=self.cost(self.own)).get("cost", {})
        cost |= {name: self.between(1, 2) for name in self.budget}
        return {"cost": cost} if cost else {}

    def fighter(self):
        top = 3 if self.small else self.pick([9, 9, 9, 9, 9, 40, 200])
        sheet = {"weapon": self.some([*self.routines, *ARMS], 3)}
        for place, stat in enumerate(self.stats):
            sources = [*self.anywhere, *self.stats[:place] * 3]  # stats that come from stats are what boosts pass on
            formula = self.of(sources, self.pick(["4 + ({})", "12 - ({})"]), sides=False)
            sheet[stat] = formula() if not self.small and self.flip() else str(self.between(1, top))
        guard = self.of(["HP", "encounter"], "({}) % 4", sides=False)
        sheet |= self.maybe(order=self.some_stats, spread=SPREADS, guard=guard)
        return sheet | self.rich(traits=lambda: self.some(self.traits), target=self.tactic)

    def trait(self):
        more = self.of(self.anywhere, "({}) % 3", sides=False)
        keys = self.maybe(adds=lambda: self.table(["HP", "charge"], more), weapon=lambda: self.some(ARMS, 1))
        return keys | {"effects": self.effects(self.moments)}

    def condition(self):
        keys = {"fades": self.pick(FADINGS), **self.maybe(adds=lambda: {"edge": self.of(self.summed)()})}
        return keys | self.maybe(acts=[True, False]) | {"effects": self.effects(self.moments)}

    def turn(self):
        filled = self.number_or(1, 3, self.of(self.own, "clamp({}, 0, 3)"))
        actions = self.number_or(0, 2, self.of(self.own, "min({}, 2)" if self.small else "min({}, 3)"))
        budget = {name: filled() for name in self.budget}
        if budget and self.flip():  # a second part, which is listed first and worked out last
            budget = {"spare": "moves + 1", **budget}
        return {
            "max_rounds": self.between(1, 6 if self.small else 25),
            "budget": budget,
            **self.maybe(initiative=self.of(self.own), reorder=[False, True], target=self.tactic, actions=actions),
            **self.rich(ties=["random"], simultaneous=[False, True]),
            **self.maybe(together=["kind", "side", False]),
        }

    def attack(self):
        rolls = {"roll": self.of(self.aiming)(), "hand": self.pick(self.pools)}
        keys = {"rolls": rolls, **self.maybe(hit=self.of([*self.aiming, "roll"]))}
        times = self.of([*self.aiming, *["roll"] * 20], "({}) % 3" if self.small else "({}) % 4 - 1", dice=False)
        return keys | (self.maybe(damage_dice=times) if "hit" in keys else {})

    def damage(self):
        all_gone = " + ".join(self.stats) + " == 0"
        downs = ["HP == 0", "HP <= 2", all_gone, "HP == 0 or (guard > 1 and allies(HP) < 4)", "HP < round // 4"]
        downs += [f"HP == 0 or (guard and {name} > 2)" for name in self.shared] * 2
        names = ["attacker.guard", "target.guard", "target.form", "amount", *self.shared]
        taken = self.of(names, "amount - ({}) % 3", sides=False)
        return {
            "down": self.pick(downs),
            "types": {kind: self.maybe(stats=self.some_stats, taken=taken) for kind in TYPES},
            **self.maybe(order=self.some_stats, spread=SPREADS, spill=[False, True]),
            **self.rich(dead=DEATHS),
        }

    def exhaustion(self):
        limit = self.number_or(1, 3, self.of(self.own))
        return self.maybe(limit=limit, cost=self.of(self.own, "({}) % 4 - 1"), pause=self.of(self.own))

    def poison(self):
        return {
            "stacking": self.pick(["plain", "diminishing", "full", "single", "refresh"]),
            "delay": self.pick([1, 2, 4, "power + 1"]),
            "timer": self.pick(["fixed", "reset"]),
        }

    def fighters(self):
        fighters = {name: self.fighter() for name in KINDS}
        return fighters | self.rich(three=[{"like": "one", "guard": 2}])

    def side(self):
        return [self.pick(KINDS) for _ in range(self.between(1, self.most_a_side))]

    def matchup(self):
        def later_foes():
            return [self.side() for _ in range(self.between(0, 1 if self.small else 2))]

        boost = {"a": {"HP": 1}, "b": {"guard": "power"}}
        return {"a": self.side(), "b": self.side(), **self.maybe(then=later_foes, boost=[boost])}

    def measures(self):
        totals = ["total.hits", "total.wounds", "total.damage", "total.falls", "total.uses.axe"]
        each = [*self.numbers, *(totals[:1] if self.small else totals), "down", "dead", "resting"]
        whole = [*self.anywhere, *self.shared, "round", "encounter", "pauses", "a_won", "b_won"]
        return self.maybe(
            overall=self.of(whole, dice=False, sides=False),
            of_side=self.of(each, "sum(b, {})", dice=False),
            of_kind=self.of(each, "sum(one, {})", dice=False),
        )

    def document(self):
        return {
            "stats": self.stats,
            "params": {"power": self.between(0, 3)},
            "fields": {"guard": self.between(0, 2), "charge": 0, "edge": 1},
            "rolls": {"weather": self.pick(["1", "1d2", "power + 1d2"]), "omen": self.pick(self.pools)},
            "shared": {name: self.of(self.anywhere, "({}) % 4", sides=False)() for name in self.shared},
            "define": {"form": self.of([*self.numbers, "power"])(), "gap": "form - target.form"},
            "turn": self.turn(),
            "attack": self.attack(),
            "damage": self.damage(),
            "exhaustion": self.exhaustion(),
            "poison": self.poison(),
            "weapons": self.weapons(),
            "traits": {name: self.trait() for name in self.traits},
            "conditions": {name: self.condition() for name in self.conditions},
            "fighters": self.fighters(),
            "effects": self.effects(self.moments),
            "matchup": self.matchup(),
            "measures": self.measures(),
        }


def formulas(names, dice=(), sides=(), depth=2):
    return RANDOM.map(lambda random: Picker(random).formula(names, dice, sides, depth))


def documents(most_a_side=3, small=False):
    """The keys of a game that may use any rule. A small one has few enough states to solve."""
    return RANDOM.map(lambda random: GameWriter(random, most_a_side, small).document())


def rules_of(document):
    """A test that fails shows their text."""
    text = tomli_w.dumps(document)
    note(text)
    return trepsim.loads(text)


def games(most_a_side=3, small=False):
    return documents(most_a_side, small).map(rules_of)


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
    weapons = [weapon for weapon in document["weapons"].values() if "routine" not in weapon]
    holders = [document, *weapons, *document["traits"].values(), *document["conditions"].values()]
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
        for weapon in weapons:  # so that both sides often live to strike back
            weapon |= {"at": "foes", "when": 1, "want": 1, "hit": "1d2 == 1"}
        document["weapons"]["jab"] = {"hit": 1, "damage": "1d4"}
        document["effects"]["riposte"] = {"on": "attacked", "use": "jab"}
    return document
