"""Two ways to take a column of fights through `play_round`. Neither changes what happens in a fight."""

from collections.abc import Iterator, Sequence
from functools import reduce

from trepsim import limits
from trepsim.compiler.fight.choices import counts_actions, forget_budget
from trepsim.compiler.fight.free_actions import FreeAction, with_free_action
from trepsim.compiler.fight.order import AT_A_TURNS_END, Point
from trepsim.compiler.fight.routines import end_routines, is_under_way
from trepsim.compiler.fight.weapons import Use, may_have_a_weapon
from trepsim.compiler.ir.graph import Variable
from trepsim.compiler.ir.value import Operand, Step, Value, any_of, select
from trepsim.compiler.program import Meter
from trepsim.compiler.roster import Who
from trepsim.compiler.scope import Scope
from trepsim.compiler.stage import Stage

WAITS = {1 / 3: 6, 2 / 3: 3}  # the most passes to put off a slow weapon for, if at most this share of fighters has one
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


def _as_action(scope: Scope, number: Value) -> Scope:
    return scope.but(serial=number).knowing({"action": number})


class InStep:
    """A whole round at a time, for fights that all have the same order. It never has to ask whose turn it is."""

    def __init__(self, scope: Scope, places: Sequence[int]):
        self.everyone = scope
        self.scope = scope  # as whoever's turn it is
        self.places = places  # each fighter's in the initiative
        self.pauses = scope.graph.value(0)  # that are yet to be counted

    def reach(self, point: Point) -> Scope:
        return self.scope

    def turns(self) -> Iterator[None]:
        everyone = self.everyone
        last = len(self.places)
        for place in range(1, last + 1):
            fighter = everyone.stage.fighters[self.places.index(place)]
            self.scope = _has_a_turn(everyone.of(fighter))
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
            yield _as_action(own.when(number <= count).able_to_act(), number), None

    def go_ahead(self, scope: Scope, uses: list[Use]) -> Scope:
        return scope

    def stop_acting(self, mask: Value) -> None:
        """Only a budget stops a fighter, and games with one don't go in step."""


class OwnPace:
    """An action at a time. Each fight remembers which point it has reached, and waits there for any free actions."""

    def __init__(self, scope: Scope):
        """Made during the setup, so that its variables last from one pass to the next."""
        graph = scope.graph
        self.stage = scope.stage
        self.everyone = scope
        self.scope = scope  # as whoever's turn it is
        self.point = Variable(graph, 0, (0, max(Point)))
        self.place = Variable(graph, 1, (1, self.stage.turns))  # whose turn it is
        self.done = Variable(graph, 0, (0, limits.ACTIONS))  # of this turn's actions
        self.left = Variable(graph, 0, (0, limits.ACTIONS))
        self.waits = graph.value(0)  # the fights that have put off this action, to take it together with others
        self.waited = Variable(graph, 0, (0, max(WAITS.values())))  # for so many passes
        self.loop: Step | None = None

    def _is_at(self, point: Point) -> Value:
        """The fights that have reached a point, and have no free action to take first."""
        return self.point.read().equals(point) > self.stage.state["free.due"].read()

    def reach(self, point: Point) -> Scope:
        if point is Point.NEXT_ROUND:
            return self._next_round()
        here = self.scope.when(self._is_at(point))
        self._move_on(here.mask)
        if point is not Point.BEGIN_TURN:
            return here
        own = _has_a_turn(here)
        if self.stage.has_work_at(*AT_A_TURNS_END):  # which don't ask if the fighter stands
            self.point.write(Point.NEXT_TURN, here.mask > own.mask)
        return own

    def _move_on(self, mask: Value) -> None:
        self.point.write((self.point.read() + mask).within(0, max(Point)))

    def turns(self) -> Iterator[None]:
        stage = self.stage
        graph = stage.graph
        # Every pass pays for beginning a round. Where that sets a new order, it is cheaper for some fights to wait.
        actions = 1 if has_one_order(stage) or stage.watch.stops else max(2, stage.turns // 3)
        self.loop = graph.begin_loop() if stage.watch.stops else None  # whoever watches needs whole rounds
        for _ in graph.count_to(graph.value(actions)):
            place = self.place.read()
            whose_turn = {fighter: fighter["turn.place"].equals(place) for fighter in stage.fighters}
            self.scope = self.everyone.of(Who.among(graph, whose_turn))
            yield
            self._next_turn(place)
        self.scope = self.everyone

    def actions(self, count: Value, pauses: Value) -> Actions:
        self.stage.graph.count(Meter.PAUSES, pauses)
        self.left.write(self.left.read().max(count))
        own = self._next_action(self.scope.when(self._is_at(Point.ACT)))
        yield with_free_action(own) if self.stage.granted else (own, None)
        self._count_action(own)
        self._end_actions_if_done()

    def _next_action(self, scope: Scope) -> Scope:
        scope = scope.when(self.left.read()).able_to_act()
        return _as_action(scope, (self.done.read() + 1).min(limits.ACTIONS))

    def _count_action(self, own: Scope) -> None:
        acted = (own.mask > self.waits) & ~is_under_way(own)
        if counts_actions(self.stage):
            self.done.write(own.serial, acted)
        if self.stage.game.turn.is_open_ended:
            self.left.write(0, acted & (own.serial >= limits.ACTIONS))
        else:
            self.left.write((self.left.read() - acted).max(0))

    def _end_actions_if_done(self) -> None:
        """Look ahead, so that no pass is spent on finding that a fighter has nothing left to do."""
        here = self.scope.when(self._is_at(Point.ACT))
        again = self._next_action(here)
        goes_on = may_have_a_weapon(again) if self.stage.game.turn.budget else again.mask
        goes_on |= again.mask & is_under_way(again)
        is_over = here.mask > goes_on
        end_routines(again.but(mask=is_over))
        self._move_on(is_over)
        self.done.write(0, is_over)
        self.left.write(0, is_over)
        forget_budget(self.scope.when(is_over))

    def go_ahead(self, scope: Scope, uses: list[Use]) -> Scope:
        """A weapon with many targets holds up all the fights beside it. If few have one, their fights go together."""
        slow = [use for use in uses if use.has_many_targets and not use.is_part]  # a routine is paid for already
        share = self._share_carrying({use.name for use in slow})
        longest = max((passes for most, passes in WAITS.items() if share <= most), default=0)
        if not slow or not longest or self.stage.watch.stops:
            return scope
        wants = any_of(use.mask for use in slow) > scope.is_free
        is_time = Variable(scope.graph, 0, (0, 1))
        with scope.graph.provided(self.waited.read() >= longest):
            is_time.write(1)  # in every fight that isn't skipped, and so in all those beside the one
        self.waits = wants > is_time.read()
        self.waited.write(self.waits * (self.waited.read() + 1).min(longest))
        return scope.when(~self.waits)

    def _share_carrying(self, weapons: set[str]) -> float:
        """The share of a round's fighters who have any of some weapons. A slot counts by the kinds that it may hold."""
        game = self.stage.game
        carriers = {kind for kind in game.matchup.named if weapons.intersection(game.kit(game.fighters[kind]))}
        shares = (len(carriers & fighter.sheets.keys()) / len(fighter.sheets) for fighter in self.stage.fighters)
        return sum(shares) / self.stage.turns

    def stop_acting(self, mask: Value) -> None:
        self.left.write(0, mask)

    def _next_turn(self, place: Value) -> None:
        """Go on to the next place in the initiative that anyone still has, or to the round's end."""
        stage = self.stage
        here = self._is_at(Point.NEXT_TURN)
        none = stage.turns + 1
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
