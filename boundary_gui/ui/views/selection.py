"""Plots of the choice among models."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ...engine.base import Array
from ...engine.registry import FAMILIES, RULES, is_automatic
from ...engine.result import Candidate, Fit
from ...files.plot import Plot, Series
from ..state import choices
from .base import View

if TYPE_CHECKING:
    from ...engine.explain import Explanation
    from ..widgets.graph import Graph

HEADROOM = 2.5  # times the least sum: enough to see the valley, where the whole range would flatten it
MEDIAN_ROOM = 1.2  # times the median loss, which is in view however deep the valley
SHOWN = 80  # per cent of the held-out errors that set the reach of their plot
BELOW, ABOVE = 0.05, 1.5  # room under a plot's least value and over it, in shares of its reach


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
            self.plot(explanation, FAMILIES[explanation.family].noun)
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
        chart.graph.setToolTip("Click to see that size. The fitting loss is drawn less its least value.")

    def plot(self, explanation: Explanation, noun: str) -> None:
        size, penalty, score = (_column(self.listed, name) for name in ("size", "penalty", "score"))
        penalty = np.nan_to_num(penalty)
        loss = score - penalty
        loss -= loss.min()
        rule = RULES[explanation.rule]
        name = "held-out loss" if rule.splits else "error rate" if rule.binary else "contrast"
        series = [Series(name, size, loss)]
        if penalty.any():
            series += [Series("penalty", size, penalty), Series("sum", size, loss + penalty)]
        top = float(max(HEADROOM * (loss + penalty).min(), MEDIAN_ROOM * np.median(loss))) or 1
        plot = Plot("", f"{noun} ({FAMILIES[explanation.family].name})", "loss", tuple(series), log_x=True)
        self.chart.display(plot, self.size_markers(explanation), y_span=(-BELOW * top, top))


class HeldOut(_Explaining):
    title, about = "Held-out", "Training and held-out error against size"
    rules = tuple(name for name, rule in RULES.items() if rule.splits)

    def prepare(self, chart: Graph) -> None:
        chart.clicked.connect(self.pick_size)

    def draw(self, fit: Fit) -> None:
        explanation = self.session.explanation
        if explanation and not RULES[explanation.rule].splits:
            self.say("This fit holds no data out. Choose the rule Hold-out or V-fold to see one that does.")
        else:
            super().draw(fit)

    def plot(self, explanation: Explanation, noun: str) -> None:
        size, trained, held = (_column(self.listed, name) for name in ("size", "trained", "held_out"))
        low, best = float(np.nanmin([trained, held])), float(np.nanmin(held))
        reach = max(best - low, float(np.nanpercentile(held, SHOWN)) - best) or 1
        plot = Plot(
            "", noun, "error", (Series("training", size, trained), Series("held-out", size, held)), log_x=True
        )
        self.chart.display(
            plot, self.size_markers(explanation), y_span=(low - BELOW * reach, best + ABOVE * reach)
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
        plot = Plot("", "the penalty constant K", noun, (steps,), log_x=True, log_y=True)
        jump = [("jump", explanation.jump)] if explanation.jump > 0 else []
        self.chart.display(plot, jump, handle=max(explanation.constant, least), note=explanation.notes[0])


class Slope(_Explaining):
    title, about = "Slope", "Contrast against the penalty's shape, with the fitted slope"
    rules = ("slope",)

    def plot(self, explanation: Explanation, noun: str) -> None:
        ordered = sorted(explanation.candidates, key=lambda candidate: candidate.shape)
        shape, contrast = _column(ordered, "shape"), _column(ordered, "contrast")
        line = explanation.intercept - explanation.slope * shape
        series = [Series("models", shape, contrast)]
        if np.isfinite(explanation.slope):
            series.append(Series(f"slope {explanation.slope:.3g}", shape, line, dashed=True))
        low = float(contrast.min())
        reach = float(np.nanmax([line[0], np.median(contrast)])) - low or 1
        plot = Plot("", "the penalty's shape", "contrast", tuple(series))
        self.chart.display(plot, y_span=(low - BELOW * reach, low + ABOVE * reach), note=explanation.notes[1])
