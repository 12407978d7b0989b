"""Odds that draw themselves in a notebook."""

from collections.abc import Iterable
from typing import Any

from trepsim.questions import odds as study
from trepsim.words.answer import settings


class Odds(study.Odds):
    def _repr_html_(self) -> str:
        import matplotlib
        from matplotlib.figure import Figure

        from trepsim.show.blocks import tag
        from trepsim.show.figures import THEME, finished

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
        axes, (*others, across) = drawing.subplots(), self.each[0].settings
        scale, lines = 100 if self.tests == self.formulas else 1, dict[str, dict[Any, float]]()
        is_numeric = all(isinstance(roll.settings[across], int) for roll in self.each)
        for roll in self.each:
            name, place = (
                f"{roll.formula} {settings({key: roll.settings[key] for key in others})}",
                roll.settings[across],
            )
            lines.setdefault(name, {})[place if is_numeric else str(place)] = scale * float(roll.mean)
        for name, points in lines.items():
            axes.plot(list(points), list(points.values()), ".-", label=name)
        return across, "Chance (%)" if self.tests == self.formulas else "Mean"


def odds(formula: str | int, /, *others: str | int, **rolls: str | int | Iterable[str | int]) -> Odds:
    """Every value of each formula, with its exact chance.

    Each keyword names a number or a roll, made once. One with several, as in `AC=range(10, 26)`, is an axis.
    """
    return Odds(study.odds_of([formula, *others], rolls))
