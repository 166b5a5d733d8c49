"""A simulated scene, repeated over sample sizes or margins, to compare the rules with the theory."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QCheckBox, QWidget

from ...engine import study
from ...engine.registry import FAMILIES, RULES, refusal
from ...engine.simulation import SHAPES
from ...files.study import study_plot, study_table
from ..widgets.controls import Dropdown, Form, label
from ..widgets.layout import column, dress
from ..widgets.numbers import NumberBox
from .report import Report

REPEATS, SEEDS = (1, 10_000), (0, 2**31)


class StudyDialog(Report):
    stem = "study"
    promise = "Each rule's risk will appear here, beside the best model in hindsight and the theory."

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Study")
        usual = study.Study()
        self.shape = Dropdown({name: name.capitalize() for name in SHAPES})
        self.points = Dropdown({False: "An image", True: "Labelled points"})
        self.vary = Dropdown({"size": "The sample size", "margin": "The margin"})
        self.family = Dropdown()
        self.repeats, self.seed = (
            NumberBox(whole=True, limits=REPEATS),
            NumberBox(whole=True, limits=SEEDS),
        )
        self.repeats.display(usual.repeats)
        self.seed.display(usual.seed)
        self.rules = {
            name: dress(QCheckBox(rule.label), toolTip=rule.formula) for name, rule in RULES.items()
        }
        for name in usual.rules:
            self.rules[name].setChecked(True)
        form = Form(
            ("Shape", self.shape),
            ("Seen as", self.points),
            ("Vary", self.vary),
            ("Model", self.family),
            ("Repeats", self.repeats),
            ("Seed", self.seed),
        )
        self.arrange(
            [
                label("Scene", "heading"),
                form,
                label("Rules", "heading"),
                column(*self.rules.values(), spacing=3),
            ]
        )
        for choice in (self.shape, self.family):
            choice.chosen.connect(self._offer_pairs)
        self._offer_pairs()

    def work(self) -> Callable[[], study.Outcome]:
        plan = study.Study(
            shape=self.shape.value,
            vary=self.vary.value,
            family=self.family.value,
            rules=tuple(name for name, box in self.rules.items() if box.isChecked() and not box.isHidden()),
            points=self.points.value,
            repeats=self.repeats.value,
            seed=self.seed.value,
        )
        return partial(study.run, plan)

    def present(self, result: study.Outcome) -> None:
        self.chart.display(study_plot(result))
        self.table = study_table(result)
        self.grid.display(self.table)
        self.state.clear()

    def _offer_pairs(self) -> None:
        geometry, before = SHAPES[self.shape.value].geometry, self.family.options and self.family.value
        names = [name for name in FAMILIES if not refusal(name, geometry=geometry)]
        self.family.offer(
            {name: FAMILIES[name].label for name in names}, {n: FAMILIES[n].formula for n in names}
        )
        self.family.display(before if before in names else names[0])
        for name, box in self.rules.items():
            box.setVisible(not refusal(self.family.value, name, geometry))
