"""The table of the models that competed."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ...engine.registry import FAMILIES, is_automatic
from ...engine.result import Candidate, Fit
from ...files.table import Table
from ..canvas.layers import Layers
from ..state import choices
from ..state.session import Session
from ..widgets.layout import holding, row
from ..widgets.sheet import Sheet
from .base import View

SCORES = ("Classifier", "Held-out error", "Vote")
COLUMNS = (
    "Model",
    "Size",
    "Degree",
    "Dimension",
    "Contrast",
    "Penalty",
    "Held-out",
    "Leave-one-out",
    "Score",
    " ",
)
SCROLL_BAR = 12  # screen pixels


class Candidates(View):
    title, about = "Candidates", "The models that competed. Click one to see it."

    def __init__(self, session: Session, layers: Layers) -> None:
        super().__init__(session, layers)
        self.listed: Sequence[Candidate] = ()
        self._picked: choices.Changes | None = None
        self._data = session.scene
        session.opened.connect(self._forget)
        self._curve: tuple[int, ...] = ()
        self.classifiers = Sheet(
            "The classifiers that your marks taught, and their errors on held-out strokes"
        )
        self.classifiers.setToolTip(
            "The mean squared error of each probability, on strokes that were held out. A coin has 0.25."
        )
        self.pages.removeWidget(self.grid)
        self.pages.addWidget(tables := holding(row(self.classifiers, self.grid, spacing=12)))
        self.tables = tables
        self.grid.show()
        self.grid.picked.connect(self._pick)
        layers.look_changed.connect(self._follow_selection)

    def draw(self, fit: Fit) -> None:
        lesson = fit.learned.lesson
        self.classifiers.setVisible(lesson is not None)
        if lesson:
            ranked = sorted(lesson.classifiers, key=lambda each: (each.phases, -each.weight, each.error))
            scores = [
                dict(
                    zip(SCORES, (each.name, round(each.error, 4), f"{each.weight:.0%}")),
                    Phases="{} and {}".format(*each.phases),
                )
                for each in ranked
            ]
            self.classifiers.display(Table(("Phases",) * (len(lesson.phases) > 2) + SCORES, scores))
            self.classifiers.setFixedWidth(self.classifiers.horizontalHeader().length() + SCROLL_BAR)
        self.pages.setCurrentWidget(self.tables)
        # The list stays while the user clicks through it, though each such fit has only one candidate.
        if self._picked and self._picked == choices.model(fit.settings) and self._data is self.session.scene:
            return
        self._picked, self._data = None, self.session.scene
        source = fit.curves[self._curve[0]] if self._curve and fit.curves[self._curve[0]].candidates else fit
        self.listed = sorted(
            source.candidates, key=lambda candidate: np.nan_to_num(candidate.score, nan=np.inf)
        )
        rows = [_row(candidate, candidate is source.chosen) for candidate in self.listed]
        self.grid.display(
            Table.of(rows, COLUMNS), [k for k, c in enumerate(self.listed) if c is source.chosen]
        )
        if not (rows or lesson):
            self.say(fit.summary)

    def _forget(self) -> None:
        self.listed, self._picked, self._data = (), None, None

    def _pick(self, place: int) -> None:
        scene, picked = self.session.scene, self.listed[place]
        if is_automatic(self.session.settings) and scene and scene.raster and picked.xy is not None:
            # Beside Auto's, whose other curves stay as they are.
            self.layers.adjust(rival=picked, overlay=True)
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
        "Held-out" if np.isfinite(candidate.trained) else "Leave-one-out": candidate.held_out,
        "Score": candidate.score,
        "Degree": candidate.degree or np.nan,
    }
    words = {
        "Model": family.label,
        "Size": choices.extent(candidate),
        " ": "chosen" if chosen else "",
    }
    return {**words, **{name: value for name, value in numbers.items() if np.isfinite(value)}}
