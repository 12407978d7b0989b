"""Conditions fading. What they add to fields is part of reading a field, and their effects run with the others."""

from trepsim.compiler.scope import Scope


def fade(scope: Scope, moment: str) -> None:
    for name, condition in scope.game.conditions.items():
        if condition.fades == moment:
            own = scope.having(name)
            own.me.write(name, (own.me[name] - own.mask).max(0))
            own.tell_change("fade", name=name)
