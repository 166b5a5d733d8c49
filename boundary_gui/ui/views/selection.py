"""Views of the choice among models."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ...engine.base import Array
from ...engine.registry import FAMILIES, RULES, is_automatic
from ...engine.result import Candidate, Fit
from ...files.plot import Plot, Series
from ...files.table import Table
from .. import choices
from ..canvas.layers import Layers
from ..session import Session
from .base import View

if TYPE_CHECKING:
    from ...engine.explain import Explanation
    from ..chart import Chart

HEADROOM = 2.5  # times the least sum: enough to see the valley, where the whole range would flatten it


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
        name = "penalty's choice" if is_automatic(settings) else "chosen"
        return [(name, settings.pieces or explanation.chosen.size), ("hold-out", explanation.holdout.size)]

    def pick_size(self, size: float) -> None:
        if self.listed:
            nearest = min(self.listed, key=lambda candidate: abs(np.log(candidate.size / size)))
            settings = self.session.settings
            changes = choices.candidate(settings, nearest) | {"family": settings.family}
            self.session.configure("Partition size", **changes)


class Size(_Explaining):
    title, about = "Size", "Contrast, penalty and their sum against size"

    def prepare(self, chart: Chart) -> None:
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
        top = float(max(HEADROOM * (loss + penalty).min(), 1.2 * np.median(loss))) or 1
        plot = Plot(
            "", f"{noun} ({FAMILIES[explanation.family].label.lower()})", "loss", tuple(series), log_x=True
        )
        self.chart.display(plot, self.size_markers(explanation), y_span=(-0.03 * top, top))


class HeldOut(_Explaining):
    title, about = "Held-out", "Training and held-out error against size"
    rules = tuple(name for name, rule in RULES.items() if rule.splits)

    def prepare(self, chart: Chart) -> None:
        chart.clicked.connect(self.pick_size)

    def plot(self, explanation: Explanation, noun: str) -> None:
        size, trained, held = (_column(self.listed, name) for name in ("size", "trained", "held_out"))
        low, best = float(np.nanmin([trained, held])), float(np.nanmin(held))
        reach = max(best - low, float(np.nanpercentile(held, 80)) - best) or 1
        plot = Plot(
            "", noun, "error", (Series("training", size, trained), Series("held-out", size, held)), log_x=True
        )
        self.chart.display(
            plot, self.size_markers(explanation), y_span=(low - 0.05 * reach, best + 1.5 * reach)
        )


class Constant(_Explaining):
    title, about = "Constant", "The chosen size against the penalty constant"

    def prepare(self, chart: Chart) -> None:
        chart.grabbed.connect(self.session.hold)
        chart.dropped.connect(self.session.release)
        for signal in (chart.dragged, chart.clicked):
            signal.connect(self._set)
        chart.graph.setToolTip("Drag the orange line, or click, to set the constant")

    def _set(self, value: float) -> None:
        changes = choices.constant(self.session.settings, float(f"{value:.3g}")) | {"rule": "auto"}
        self.session.configure("Penalty constant", **changes)

    def plot(self, explanation: Explanation, noun: str) -> None:
        least, most = choices.constant_span(explanation)
        edges = np.clip([*explanation.constants, np.inf], least, most)
        steps = Series("", np.repeat(edges, 2)[1:-1], np.repeat(explanation.sizes, 2))
        plot = Plot("", "the penalty constant K", noun, (steps,), log_x=True, log_y=True)
        jump = [("jump", explanation.jump)] if explanation.jump > 0 else []
        self.chart.display(plot, jump, handle=max(explanation.constant, least), note=explanation.note)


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
        self.chart.display(plot, y_span=(low - 0.05 * reach, low + 1.6 * reach), note=explanation.note)


class Candidates(View):
    title, about = "Candidates", "The models that competed. Click one to see it."

    def __init__(self, session: Session, layers: Layers) -> None:
        super().__init__(session, layers)
        self.listed: Sequence[Candidate] = ()
        self._picked: choices.Changes | None = None
        self._data = session.scene
        session.opened.connect(self._forget)
        self._curve: tuple[int, ...] = ()
        self.grid.picked.connect(self._pick)
        layers.look_changed.connect(self._follow_selection)

    def draw(self, fit: Fit) -> None:
        # The list stays while the user clicks through it, though each such fit has only one candidate.
        if self._picked and self._picked == choices.model(fit.settings) and self._data is self.session.scene:
            self.pages.setCurrentWidget(self.grid)
            return
        self._picked, self._data = None, self.session.scene
        source = fit.curves[self._curve[0]] if self._curve and fit.curves[self._curve[0]].candidates else fit
        self.listed = sorted(
            source.candidates, key=lambda candidate: np.nan_to_num(candidate.score, nan=np.inf)
        )
        rows = [_row(candidate, candidate is source.chosen) for candidate in self.listed]
        order = (
            "Model",
            "Curve",
            "Size",
            "Degree",
            "Dimension",
            "Contrast",
            "Penalty",
            "Held-out",
            "Score",
            " ",
        )
        self.grid.display(Table.of(rows, order), [k for k, c in enumerate(self.listed) if c is source.chosen])
        self.pages.setCurrentWidget(self.grid)
        if not rows:
            self.say(fit.summary)

    def _forget(self) -> None:
        self.listed, self._picked, self._data = (), None, None

    def _pick(self, row: int) -> None:
        scene, picked = self.session.scene, self.listed[row]
        if is_automatic(self.session.settings) and scene and scene.raster and picked.xy is not None:
            self.layers.adjust(
                rival=picked, overlay=True
            )  # no size given by hand repeats one of Auto's curves
            return
        self._picked = choices.candidate(self.session.settings, picked)
        self.session.configure("Show a candidate", **self._picked)

    def _follow_selection(self) -> None:
        if self._curve != self.layers.look.selected[:1]:
            self._curve = self.layers.look.selected[:1]
            self.outdate()


def _row(candidate: Candidate, chosen: bool) -> dict[str, object]:
    family = FAMILIES[candidate.family]
    numbers = {
        "Dimension": round(float(candidate.dimension), 1),
        "Contrast": candidate.contrast,
        "Penalty": candidate.penalty,
        "Held-out": candidate.held_out,
        "Score": candidate.score,
        "Degree": candidate.degree or np.nan,
    }
    words = {
        "Model": family.label,
        "Curve" if candidate.note else "Size": choices.extent(candidate),
        " ": "chosen" if chosen else "",
    }
    return {**words, **{name: value for name, value in numbers.items() if np.isfinite(value)}}
