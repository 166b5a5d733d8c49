"""Plots of the choice among models."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ...engine.base import Array
from ...engine.registry import FAMILIES, RULES, is_automatic
from ...engine.result import Candidate, Fit
from ...files.plots.lines import Plot, Series
from ..state import choices
from .base import View

if TYPE_CHECKING:
    from ...engine.explain import Explanation
    from ..widgets.graph import Graph

VALLEY = 25  # per cent of the sizes, those of least score, that the Size plot draws on an even scale
BELOW, ABOVE = 0.05, 1.5  # room under the slope's plot and over it, in shares of its reach


def _column(candidates: Sequence[Candidate], name: str) -> Array:
    return np.array([getattr(candidate, name) for candidate in candidates], float)


class _Explaining(View):
    explains = True
    listed: Sequence[Candidate] = ()

    def draw(self, fit: Fit) -> None:
        if explanation := self.session.explanation:
            chosen = explanation.chosen
            self.listed = [
                c for c in explanation.candidates if (c.degree, c.reach) == (chosen.degree, chosen.reach)
            ]
            family = FAMILIES[explanation.family]
            self.plot(explanation, f"{family.noun} ({family.name})")
            self.pages.setCurrentWidget(self.chart)
        else:
            self.say("Working…" if self.session.worker.busy else "There are no sizes to compare.")

    def plot(self, explanation: Explanation, noun: str) -> None:
        raise NotImplementedError

    def size_markers(self, explanation: Explanation) -> list[tuple[str, float]]:
        settings = self.session.settings
        return [("Auto" if is_automatic(settings) else "chosen", settings.pieces or explanation.chosen.size)]

    def pick_size(self, size: float) -> None:
        if self.listed:
            nearest = min(self.listed, key=lambda candidate: abs(np.log(candidate.size / size)))
            self.session.configure("Partition size", **choices.candidate(self.session.settings, nearest))


class Size(_Explaining):
    title, about = "Size", "Contrast, penalty and their sum against size"

    def prepare(self, chart: Graph) -> None:
        chart.clicked.connect(self.pick_size)
        chart.graph.setToolTip("Click to see that size. The scale is even near 0, and logarithmic above.")

    def plot(self, explanation: Explanation, noun: str) -> None:
        size, penalty, score = (_column(self.listed, name) for name in ("size", "penalty", "score"))
        penalty = np.nan_to_num(penalty)
        loss = score - penalty
        loss -= loss.min()
        name = "held-out " * RULES[explanation.rule].splits + explanation.loss
        series = [Series(f"{name}, less its least", size, loss)]
        if penalty.any():
            series += [Series("penalty", size, penalty), Series("sum", size, loss + penalty)]
        total = loss + penalty
        knee = float(np.percentile(total[total > 0], VALLEY)) / 2 if total.any() else 1
        plot = Plot("", noun, f"{explanation.loss} − least", tuple(series), log_x=True)
        span = -BELOW * knee, ABOVE * max(float(total.max()), knee)
        self.chart.display(plot, self.size_markers(explanation), y_span=span, knee=knee)


class HeldOut(_Explaining):
    title, about = "Held-out", "Training and held-out error against size"
    rules = tuple(name for name, rule in RULES.items() if rule.splits)

    def prepare(self, chart: Graph) -> None:
        chart.clicked.connect(self.pick_size)

    def draw(self, fit: Fit) -> None:
        explanation = self.session.explanation
        if not self.session.holds_out:
            self.say("This fit holds no data out. Choose the rule Hold-out or V-fold to see one that does.")
        elif explanation and not RULES[explanation.rule].splits:
            self.say("This model entered the contest at one size. Choose it as the model to compare them.")
        else:
            super().draw(fit)

    def plot(self, explanation: Explanation, noun: str) -> None:
        size, trained, held = (_column(self.listed, name) for name in ("size", "trained", "held_out"))
        series = Series("training", size, trained), Series("held-out", size, held)
        self.chart.display(
            Plot("", noun, explanation.loss, series, log_x=True), self.size_markers(explanation)
        )


class Constant(_Explaining):
    title, about = "Constant", "The chosen size against the penalty constant"

    def prepare(self, chart: Graph) -> None:
        chart.grabbed.connect(self.session.hold)
        chart.dropped.connect(self.session.release)
        for signal in (chart.dragged, chart.clicked):
            signal.connect(self._set)
        chart.graph.setToolTip("Drag the orange line, or click, to set the constant")

    def _set(self, value: float) -> None:
        changes = choices.constant(self.session.settings, float(f"{value:.3g}")) | {"rule": "auto"}
        self.session.steer("Penalty constant", **changes)

    def plot(self, explanation: Explanation, noun: str) -> None:
        least, most = choices.constant_span(explanation)
        edges = np.clip([*explanation.constants, np.inf], least, most)
        steps = Series("", np.repeat(edges, 2)[1:-1], np.repeat(explanation.sizes, 2))
        plot = Plot("", "penalty constant K", noun, (steps,), log_x=True)
        jump = [("jump", explanation.jump)] if explanation.jump > 0 else []
        self.chart.display(plot, jump, handle=max(explanation.constant, least), note=explanation.notes[0])


class Slope(_Explaining):
    title, about = "Slope", "Contrast against the penalty's shape, with the fitted slope"
    rules = ("slope",)

    def plot(self, explanation: Explanation, noun: str) -> None:
        ordered = sorted(explanation.candidates, key=lambda candidate: candidate.shape)
        shape, contrast = _column(ordered, "shape"), _column(ordered, "contrast")
        read, chosen = np.array([0, explanation.largest]), explanation.chosen
        line = explanation.intercept - explanation.slope * read
        series = [Series(noun, shape, contrast)]
        if np.isfinite(explanation.slope):
            series.append(Series(f"slope −{explanation.slope:.3g}", read, line, dashed=True))
        # A line shows only on an even scale, which the smallest models would flatten.
        low = float(np.nanmin([line[1], contrast.min()]))
        reach = float(np.nanmax([line[0], np.median(contrast), chosen.contrast])) - low or 1
        plot = Plot("", "the penalty's shape: the penalty at K = 1", "contrast", tuple(series))
        span = low - BELOW * reach, low + ABOVE * reach
        self.chart.display(plot, [("in view", chosen.shape)], y_span=span, note=explanation.notes[1])
