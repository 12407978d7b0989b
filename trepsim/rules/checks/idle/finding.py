"""What each search for idle rules gives."""

from dataclasses import dataclass

from trepsim.errors import RuleError

# Whatever could give a rule a new reader, a new trigger or more to spend.
ANY_RULE = ("effects", "traits", "conditions", "weapons", "turn", "attack", "damage", "exhaustion", "define")


@dataclass(frozen=True)
class IdleRule:
    """A rule that provably can't run, or can't matter."""

    error: RuleError  # with the rule's key, and what to write instead
    causes: tuple[str, ...] = ()  # the other keys that make it idle. `*` stands for any text
    is_setting: bool = False  # whether a designer might switch an old rule off by changing this very key
    switch: str = ""  # a key whose very purpose is to switch this rule on and off
