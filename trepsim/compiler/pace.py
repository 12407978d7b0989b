"""Two ways to take a column of fights through `play_round`. Neither changes what happens in a fight."""

from collections.abc import Iterator, Sequence
from functools import reduce

from trepsim import limits
from trepsim.compiler.fight.choices import counts_actions, forget_budget
from trepsim.compiler.fight.free_actions import FreeAction, with_free_action
from trepsim.compiler.fight.order import Point
from trepsim.compiler.fight.weapons import Use, may_have_a_weapon, users_of
from trepsim.compiler.ir.graph import Variable
from trepsim.compiler.ir.value import Operand, Step, Value, any_of, select
from trepsim.compiler.program import Meter
from trepsim.compiler.roster import Who
from trepsim.compiler.scope import Scope
from trepsim.compiler.stage import Stage

FEW_CARRIERS = 1 / 3  # of all fighters
LONGEST_WAIT = 6  # passes
Actions = Iterator[tuple[Scope, FreeAction | None]]


def has_one_order(stage: Stage) -> bool:
    """Whether a fight keeps its first order of initiative to the end."""
    return not stage.game.turn.reorder and not stage.has_waves


def _take_a_break(scope: Scope, is_mid_turn: Operand = 0) -> None:
    """Between actions, few numbers tell a fight's whole state. The exact solver stops to take stock."""
    if scope.stage.watch.outside_dice:
        scope.graph.stop("break", {"mask": scope.mask, "is_mid_turn": is_mid_turn})


def _has_a_turn(scope: Scope) -> Scope:
    return scope.when(scope.stage.fighting()).when(scope.me.pick(lambda fighter: fighter.present))


class InStep:
    """A whole round at a time, for fights that all have the same order. It never has to ask whose turn it is."""

    def __init__(self, scope: Scope, places: Sequence[int]):
        self.scope = self.everyone = scope
        self.places, self.pauses = places, scope.graph.value(0)

    def reach(self, point: Point) -> Scope:
        return self.scope

    def turns(self) -> Iterator[None]:
        everyone, last = self.everyone, len(self.places)
        for place in range(1, last + 1):
            self.scope = _has_a_turn(everyone.of(everyone.stage.fighters[self.places.index(place)]))
            yield
            if place == last or everyone.stage.watch.outside_dice:  # counting is slow, so it waits if it can
                everyone.graph.count(Meter.PAUSES, self.pauses)
                self.pauses = everyone.graph.value(0)
            if place < last:
                _take_a_break(everyone)
        self.scope = everyone

    def actions(self, count: Value, pauses: Value) -> Actions:
        self.pauses += pauses
        own = self.everyone.of(self.scope.me)
        for number in own.graph.count_to(count):
            yield own.when(number <= count).able_to_act().but(serial=number).knowing({"action": number}), None

    def go_ahead(self, scope: Scope, uses: list[Use]) -> Scope:
        return scope

    def stop_acting(self, mask: Value) -> None:
        """Only a budget stops a fighter, and games with one don't go in step."""


class OwnPace:
    """An action at a time. Each fight remembers which point it has reached, and waits there for any free actions."""

    def __init__(self, scope: Scope):
        """Made during the setup, so that its variables last from one pass to the next."""
        graph, self.stage = scope.graph, scope.stage
        self.point = Variable(graph, 0, (0, max(Point)))
        self.place = Variable(graph, 1, (1, self.stage.turns))  # whose turn it is
        self.done, self.left = (Variable(graph, 0, (0, limits.ACTIONS)) for _ in range(2))
        self.waited = Variable(graph, 0, (0, LONGEST_WAIT))
        self.scope = self.everyone = scope
        self.loop: Step | None = None

    def _is_at(self, point: Point) -> Value:
        return self.point.read().equals(point) > self.stage.shared["free.due"].read()

    def reach(self, point: Point) -> Scope:
        if point is Point.NEXT_ROUND:
            return self._next_round()
        here = self.scope.when(self._is_at(point))
        self._move_on(here.mask)
        if point is not Point.BEGIN_TURN:
            return here
        own = _has_a_turn(here)
        if {"end", "after_foe"} & (self.stage.moments | self.stage.fading):  # which don't ask if the fighter stands
            self.point.write(Point.NEXT_TURN, here.mask > own.mask)
        return own

    def _move_on(self, mask: Value) -> None:
        self.point.write((self.point.read() + mask).within(0, max(Point)))

    def turns(self) -> Iterator[None]:
        stage, graph = self.stage, self.stage.graph
        # Every pass pays for beginning a round. Where that sets a new order, it is cheaper for some fights to wait.
        actions = 1 if has_one_order(stage) or stage.watch.stops else max(2, stage.turns // 3)
        self.loop = graph.begin_loop() if stage.watch.stops else None  # whoever watches needs whole rounds
        for _ in graph.count_to(graph.value(actions)):
            place = self.place.read()
            self.scope = self.everyone.of(Who.among(graph, {f: f["turn.place"].equals(place) for f in stage.fighters}))
            yield
            self._next_turn(place)
        self.scope = self.everyone

    def actions(self, count: Value, pauses: Value) -> Actions:
        graph, turn = self.stage.graph, self.stage.game.turn
        graph.count(Meter.PAUSES, pauses)
        self.left.write(self.left.read().max(count))
        own = self._next_action(self.scope.when(self._is_at(Point.ACT)))
        self.waits = graph.value(0)

        yield with_free_action(own) if self.stage.granted else (own, None)

        acted = own.mask > self.waits
        if counts_actions(self.stage):
            self.done.write(own.serial, acted)
        if turn.is_open_ended:
            self.left.write(0, acted & (own.serial >= limits.ACTIONS))
        else:
            self.left.write((self.left.read() - acted).max(0))
        here = self.scope.when(self._is_at(Point.ACT))
        again = self._next_action(here)
        is_over = here.mask > (may_have_a_weapon(again) if turn.budget else again.mask)
        self._move_on(is_over)
        self.done.write(0, is_over)
        self.left.write(0, is_over)
        forget_budget(self.scope.when(is_over))

    def _next_action(self, scope: Scope) -> Scope:
        scope = scope.when(self.left.read()).able_to_act()
        number = (self.done.read() + 1).min(limits.ACTIONS)
        return scope.but(serial=number).knowing({"action": number})

    def go_ahead(self, scope: Scope, uses: list[Use]) -> Scope:
        """A weapon with many targets holds up all the fights beside it. If few have one, their fights go together."""
        graph, slow = scope.graph, [use for use in uses if use.has_many_targets]
        if not slow or self.stage.watch.stops or len(users_of(scope, slow).masks) > FEW_CARRIERS * self.stage.turns:
            return scope
        wants, is_time = any_of(use.mask for use in slow) > scope.is_free, Variable(graph, 0, (0, 1))
        with graph.provided(self.waited.read() >= LONGEST_WAIT):
            is_time.write(1)  # in every fight that isn't skipped, and so in all those beside the one
        self.waits = wants > is_time.read()
        self.waited.write(self.waits * (self.waited.read() + 1).min(LONGEST_WAIT))
        return scope.when(~self.waits)

    def stop_acting(self, mask: Value) -> None:
        self.left.write(0, mask)

    def _next_turn(self, place: Value) -> None:
        stage, here, none = self.stage, self._is_at(Point.NEXT_TURN), self.stage.turns + 1
        later = (select(f.present & (f["turn.place"] > place), f["turn.place"], none) for f in stage.fighters)
        following = reduce(Value.min, later)
        goes_on = stage.fighting() & (following < none)
        self.place.write(select(goes_on, following.min(stage.turns), 1), here)
        self.point.write(select(goes_on, Point.BEGIN_TURN, Point.END_ROUND), here)

    def _next_round(self) -> Scope:
        here = self._is_at(Point.NEXT_ROUND)
        if self.loop:
            _take_a_break(self.everyone.when(~here), self.point.read().equals(Point.ACT))
            self.stage.graph.again(self.loop, ~here)
            here = self.stage.graph.value(1)
        self.point.write(Point.BEGIN_ROUND, here)
        return self.everyone.when(here)
