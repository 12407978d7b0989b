"""Odds that draw themselves in a notebook."""

from collections.abc import Iterable
from typing import Any

from trepsim.questions import odds as question
from trepsim.words.keys import settings


class Odds(question.Odds):
    def _repr_html_(self) -> str:
        import matplotlib
        from matplotlib.figure import Figure

        from trepsim.show.blocks import tag
        from trepsim.show.charts import THEME, finished

        lines = self.lines()
        with matplotlib.rc_context(THEME):
            drawing = Figure()
            x, y = self._draw_means(drawing) if self.each[0].settings else self._draw_chances(drawing)
            drawing.axes[0].legend()
            chart = finished(drawing, " ".join(lines[: len(self.formulas)]), x, y)
        return (chart + tag("pre", "\n".join(lines), style="max-height: 24em; overflow: auto"))._repr_html_()

    def _draw_chances(self, drawing: Any) -> tuple[str, str]:
        for axes, title in zip(drawing.subplots(2, sharex=True), ("Exactly", "At least"), strict=True):
            axes.set_title(title)
            for roll in self.each:
                chances = roll.distribution if title == "Exactly" else roll.at_least
                axes.plot(list(chances), [100 * float(chance) for chance in chances.values()], ".-", label=roll.formula)
            axes.set_ylim(0)
        return "Value", "Chance (%)"

    def _draw_means(self, drawing: Any) -> tuple[str, str]:
        """Across the last axis, with a line for each formula and setting of the others."""
        *others, across = self.each[0].settings
        are_tests = self.tests == self.formulas
        scale = 100 if are_tests else 1
        is_numeric = all(isinstance(roll.settings[across], int) for roll in self.each)
        lines: dict[str, dict[Any, float]] = {}
        for roll in self.each:
            name = f"{roll.formula} {settings({key: roll.settings[key] for key in others})}"
            place = roll.settings[across] if is_numeric else str(roll.settings[across])
            lines.setdefault(name, {})[place] = scale * float(roll.mean)
        axes = drawing.subplots()
        for name, means in lines.items():
            axes.plot(list(means), list(means.values()), ".-", label=name)
        return across, "Chance (%)" if are_tests else "Mean"


def odds(formula: str | int, /, *others: str | int, **rolls: str | int | Iterable[str | int]) -> Odds:
    """Every value of each formula, with its exact chance.

    Each keyword names a number or a roll, made once. One with several, as in `AC=range(10, 26)`, is an axis.
    """
    return Odds(question.odds_of([formula, *others], rolls))
