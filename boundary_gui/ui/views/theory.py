"""Views that set the rules and the theory beside the data."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt

from ...engine.registry import FAMILIES, RULES
from ...engine.result import Fit
from ...files.table import Table
from ..canvas.layers import Layers
from ..state import choices
from ..state.scene import high_side
from ..state.session import Session
from ..widgets.controls import label
from .base import View

if TYPE_CHECKING:
    from ...engine.explain import Verdict
    from ...engine.fitting import Fitter


class Rules(View):
    title, about = "Rules", "Every rule side by side on these data. Click one to use it."

    def __init__(self, session: Session, layers: Layers) -> None:
        super().__init__(session, layers)
        self._rules: list[str] = []
        self.grid.picked.connect(self._pick)

    def _pick(self, row: int) -> None:
        self.session.configure("Rule", family=self.session.family, **choices.rule(self._rules[row]))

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
        in_use = [row for row, rule in enumerate(self._rules) if rule == self.session.settings.rule]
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
        self.pages.addWidget(self.text)

    def draw(self, fit: Fit) -> None:
        self.ask(_margin, self._tell)

    def _tell(self, text: str) -> None:
        self.text.setText(text)
        self.pages.setCurrentWidget(self.text)


def _margin(fitter: Fitter, fit: Fit) -> str:
    from ...engine.margin import margin

    return margin(fitter, fit.settings).text
