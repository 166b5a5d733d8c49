"""A simulated scene, repeated over sample sizes or margins, to compare the rules with the theory."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QCheckBox, QGridLayout, QLabel, QLineEdit, QWidget

from ...engine import study
from ...engine.base import InputError
from ...engine.registry import FAMILIES, RULES, refusal
from ...engine.simulation import SHAPES
from ...files.plots.study import study_plot, study_table
from ..widgets.controls import Dropdown, Form, label
from ..widgets.layout import dress, holding, row
from ..widgets.numbers import NumberBox
from .report import Report

REPEATS, SEEDS, CHANCES = (1, 10_000), (0, 2**31), (0, 1)
FIRST = "margin"  # the study that shows hold-out adapting to what it is not told


class StudyDialog(Report):
    stem = "study"
    promise = (
        "Each rule's risk will appear here, beside the best model in hindsight and the theory.\n\n"
        "As the margin h grows, hold-out's risk should fall like 1/h, though it is not told h. "
        "The VC bound's should not."
    )

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Study")
        usual = study.Study()
        self.vary = Dropdown({"margin": "The margin", "size": "The sample size"})
        self.shape = Dropdown({name: name.capitalize() for name in SHAPES})
        self.soft = Dropdown({False: "Sharp", True: "Soft"}, "A soft edge passes smoothly through the cut")
        self.points = Dropdown({False: "An image", True: "Labelled points"})
        self.family, self.values = Dropdown(), QLineEdit()
        self.count = NumberBox(whole=True, limits=(study.SIDES[0] ** 2, study.SIDES[1] ** 2))
        self.levels = [NumberBox(name, limits=CHANCES) for name in ("Low level", "High level")]
        self.repeats = NumberBox(whole=True, limits=REPEATS)
        self.seed = NumberBox(whole=True, limits=SEEDS)
        numbers = round(usual.side**2), *usual.levels, usual.repeats, usual.seed
        for box, number in zip((self.count, *self.levels, self.repeats, self.seed), numbers):
            box.display(number)
        self.rules = {
            name: dress(QCheckBox(rule.label), toolTip=rule.formula) for name, rule in RULES.items()
        }
        self.pair = holding(row(self.levels[0], label("to"), self.levels[1]))
        self.form = Form(
            ("Vary", self.vary),
            ("Values", self.values),
            ("Size n", self.count),
            ("Levels", self.pair),
            ("Shape", self.shape),
            ("Edge", self.soft),
            ("Seen as", self.points),
            ("Model", self.family),
            ("Repeats", self.repeats),
            ("Seed", self.seed),
        )
        rules = QGridLayout()
        rules.setVerticalSpacing(3)
        for place, check in enumerate(self.rules.values()):
            rules.addWidget(check, *divmod(place, 2))
        self.arrange([label("Scene", "heading"), self.form, label("Rules", "heading"), rules])
        for choice in (self.shape, self.family):
            choice.chosen.connect(self._offer_pairs)
        self.points.chosen.connect(self._offer_values)
        self.vary.chosen.connect(self._offer_usual)
        self.vary.display(FIRST)
        self._offer_usual()

    def work(self) -> Callable[[], study.Outcome]:
        try:
            values = tuple(float(word.rstrip(",;").replace(",", ".")) for word in self.values.text().split())
        except ValueError:
            raise InputError("The values must be numbers with spaces between them.") from None
        plan = study.Study(
            shape=self.shape.value,
            vary=self.vary.value,
            values=values,
            family=self.family.value,
            rules=tuple(name for name, box in self.rules.items() if box.isChecked() and box.isEnabled()),
            levels=(self.levels[0].value, self.levels[1].value),
            side=self.count.value**0.5,
            points=self.points.value,
            repeats=self.repeats.value,
            seed=self.seed.value,
            soft=self.soft.value,
        )
        return partial(study.run, plan)

    def present(self, result: study.Outcome) -> None:
        self.chart.display(study_plot(result))
        self.table = study_table(result)
        self.grid.display(self.table)
        self.state.clear()

    def _offer_usual(self) -> None:
        usual = study.Study(vary=self.vary.value).filled()
        self.shape.display(usual.shape)
        self.points.display(usual.points)
        self._offer_pairs(family=usual.family)
        for name, box in self.rules.items():
            box.setChecked(name in (usual.rules or ()))
        self.form.setRowVisible(self.count, usual.vary == "margin")
        self.form.setRowVisible(self.pair, usual.vary == "size")
        self._offer_values()

    def _offer_values(self) -> None:
        usual = study.Study(vary=self.vary.value, points=self.points.value).filled()
        name = "Margins" if usual.vary == "margin" else "Sizes n" if usual.points else "Sides"
        caption = self.form.labelForField(self.values)
        if isinstance(caption, QLabel) and caption.text() != name:
            caption.setText(name)
            self.values.setText(" ".join(f"{value:g}" for value in usual.values))

    def _offer_pairs(self, *_: object, family: str | None = None) -> None:
        geometry, wanted = SHAPES[self.shape.value].geometry, family or self.family.value
        names = [name for name in FAMILIES if not refusal(name, geometry=geometry)]
        self.family.offer(
            {name: FAMILIES[name].label for name in names}, {n: FAMILIES[n].formula for n in names}
        )
        self.family.display(wanted if wanted in names else names[0])
        for name, box in self.rules.items():
            box.setEnabled(not refusal(self.family.value, name, geometry))
