"""Views that set the rules and the theory beside the data."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy, QWidget

from ...engine.registry import FAMILIES, RULES
from ...engine.result import Fit
from ...files.plots.lines import Plot, Series
from ...files.table import Table
from ..canvas.layers import Layers
from ..state import choices
from ..state.scene import high_side
from ..state.session import Session
from ..widgets.controls import label
from ..widgets.layout import holding, row
from .base import View

if TYPE_CHECKING:
    from ...engine.explain import Verdict
    from ...engine.fitting import Fitter
    from ...engine.margin import MarginEstimate


class Rules(View):
    title, about = "Rules", "Every rule side by side on these data. Click one to use it."

    def __init__(self, session: Session, layers: Layers) -> None:
        super().__init__(session, layers)
        self._rules: list[str] = []
        self.grid.picked.connect(self._pick)

    def _pick(self, place: int) -> None:
        self.session.configure("Rule", family=self.session.family, **choices.rule(self._rules[place]))

    def draw(self, fit: Fit) -> None:
        document = self.session.document

        def question(fitter: Fitter, fit: Fit) -> tuple[str, list[Verdict]]:
            from ...engine.explain import compare

            truth = None if document.drawing is None else high_side(document)
            return fitter.family(fit.settings), compare(fitter, fit.settings, truth)

        self.ask(question, self._list)

    def _list(self, answer: tuple[str, list[Verdict]]) -> None:
        family, verdicts = FAMILIES[answer[0]], answer[1]
        self._rules = [verdict.rule for verdict in verdicts]
        rows = [
            {"Rule": RULES[v.rule].label, "Model": family.label, "Size": f"{v.size} {family.noun}"}
            | {"Dimension": round(v.dimension, 1), "Held-out error": v.held_out}
            | ({} if v.true_error is None else {"True error": f"{v.true_error:.2%}"})
            for v in verdicts
        ]
        order = ("Rule", "Model", "Size", "Dimension", "Held-out error", "True error")
        in_use = [k for k, rule in enumerate(self._rules) if rule == self.session.settings.rule]
        self.grid.display(Table.of(rows, order), in_use)
        self.pages.setCurrentWidget(self.grid)


class MarginView(View):
    title, about = "Margin", "The margin, and the rate that it implies"

    def __init__(self, session: Session, layers: Layers) -> None:
        super().__init__(session, layers)
        self.text = label(wrap=True)
        self.text.setMargin(14)
        self.text.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    @cached_property
    def page(self) -> QWidget:
        """The words, beside the plot that they are read from."""
        self.pages.removeWidget(self.chart)
        self.pages.addWidget(page := holding(line := row(self.text, self.chart, spacing=0)))
        for part in (self.text, self.chart):
            line.setStretchFactor(part, 1)
        return page

    def draw(self, fit: Fit) -> None:
        self.ask(_margin, self._tell)

    def _tell(self, found: MarginEstimate) -> None:
        self.text.setText(found.text)
        self.pages.setCurrentWidget(self.page)
        self.chart.setVisible(found.rise is not None)
        if rise := found.rise:
            ends = np.array([0, 1])
            h, low, high = (np.full(2, value) for value in (found.h, *found.interval))
            series = Series("tenths, with 95% bars", *rise, bars=True), Series("h", ends, h, low, high)
            self.chart.display(Plot("", f"share of the points, {found.ranking}", "mean of |2P − 1|", series))


def _margin(fitter: Fitter, fit: Fit) -> MarginEstimate:
    from ...engine.margin import margin

    return margin(fitter, fit.settings)
