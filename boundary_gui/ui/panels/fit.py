"""What to find, the model, the rule and the two sliders, which are always in sight."""

from __future__ import annotations

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction

from ...engine import registry
from ...engine.registry import ALL, AUTOMATIC, FAMILIES, RULES, refusal
from ..state import choices
from ..state.session import Session
from ..widgets.controls import Dropdown, Form, button, label
from ..widgets.dial import Dial
from ..widgets.layout import row
from ..widgets.numbers import NumberBox
from ..widgets.picker import Picker
from .base import Panel

GEOMETRIES = {
    "auto": ("Any", "Find whatever the data show"),
    "horizon": ("Front", "Find one curve across the picture, either way round"),
    "layers": ("Layers", "Find all the fronts that cross the picture, and never each other"),
    "outline": ("Outline", "Find one closed curve"),
    "regions": ("Regions", "Find any number of regions, with holes"),
    "objects": ("Objects", "Find regions, and tell apart those that touch"),
}
SUMMARY_LINES, SUMMARY_PADDING = 3, 14


def return_to_auto(session: Session) -> None:
    if choices.model(session.settings) != AUTOMATIC:
        session.configure("Auto", **AUTOMATIC)


class FitPanel(Panel):
    def __init__(self, session: Session, auto: QAction, pin: QAction) -> None:
        super().__init__(session)
        self.sought = Picker(GEOMETRIES)
        self.auto = button("Auto", auto.trigger, "auto", auto.toolTip())
        self.auto.setCheckable(True)
        self.auto.clicked.connect(self.refresh)
        self.pin = button("Pin", pin.trigger, "pin", pin.toolTip())
        self.family, self.rule = Dropdown(), Dropdown()
        self.pieces = Dial("Partition size", NumberBox(whole=True, optional=True), log=True, compact=False)
        self.constant = Dial("Penalty constant", NumberBox(optional=True), log=True, compact=False)
        self.summary = label(style="summary", wrap=True)
        self.summary.setAccessibleName("What was chosen")
        self.summary.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.summary.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.doubt = label(style="doubt", wrap=True)
        self.doubt.setAccessibleName("Doubt")
        form = Form(("Model", self.family), ("Rule", self.rule))
        heading = row(label("Fit", "heading"), None, self.auto, self.pin)
        parts = self.sought, heading, form, self.pieces, self.constant, self.summary, self.doubt
        self.arrange("What to find", (), *parts)

        change, steer = session.configure, session.steer
        self.sought.chosen.connect(lambda v: change("What to find", **choices.geometry(session.settings, v)))
        self.family.chosen.connect(lambda v: change("Model", **choices.family(session.settings, v)))
        self.rule.chosen.connect(lambda v: steer("Rule", **choices.rule(v)))
        self.pieces.moved.connect(lambda v: steer("Partition size", **choices.size(v)))
        self.constant.moved.connect(
            lambda v: steer("Penalty constant", **choices.constant(session.settings, v))
        )
        self.glide(self.pieces, self.constant)

    def refresh(self) -> None:
        session, settings, fit = self.session, self.session.settings, self.session.fit
        self.auto.setChecked(registry.is_automatic(settings))
        self.pin.setEnabled(fit.found if fit else session.pending)
        self.sought.display(settings.geometry)
        for name in ("layers", "objects"):
            self.sought.buttons[name].setVisible(not session.scene or bool(session.scene.raster))
        self._offer_pairs()
        self._place_sliders()
        if fit or session.reason:
            self.summary.setText(fit.summary if fit else session.reason)
        elif session.lagging:
            self.summary.setText("Fitting…")
        if not session.pending or session.lagging:
            self.doubt.setText(fit.doubt if fit else "")
        self.doubt.setVisible(bool(self.doubt.text()))
        # Never shrinking under a dragged slider keeps the controls beneath from jumping.
        least = SUMMARY_LINES * self.fontMetrics().lineSpacing() + SUMMARY_PADDING
        self.summary.setMinimumHeight(max(self.summary.height(), least) if session.gesture else least)

    def _offer_pairs(self) -> None:
        settings, binary = self.session.settings, self.session.binary
        families = [name for name in FAMILIES if not refusal(name, "auto", settings.geometry)]
        if self.session.document.is_taught:
            families = [name for name in families if FAMILIES[name].chart == "tubes"]
        rules = [name for name in RULES if not refusal(settings.family, name, settings.geometry, binary)]
        for choice, table, names, now in (
            (self.family, {ALL: registry.EVERY, **FAMILIES}, [ALL, *families], settings.family),
            (self.rule, RULES, rules, settings.rule),
        ):
            offered = {name: each for name, each in table.items() if name in names or name == now}
            tips = {name: each.formula for name, each in offered.items()}
            choice.offer({"auto": "Auto"} | {name: each.label for name, each in offered.items()}, tips)
            choice.display(now)
            choice.setToolTip(tips.get(now, "Left to the data"))
        # A size or a constant on its own implies a family and a rule, which these boxes then name.
        manual, rule = not registry.is_automatic(settings), registry.rule_for(settings)
        implied = manual and settings.family == "auto"
        self.family.setItemText(0, f"Default: {FAMILIES[self.session.family].name}" if implied else "Auto")
        implied = manual and settings.rule == "auto"
        text = f"Default: {RULES[rule].label.lower()}" if rule else "None: the size is given"
        self.rule.setItemText(0, text if implied else "Auto")

    def _place_sliders(self) -> None:
        session, settings, fit = self.session, self.session.settings, self.session.fit
        name, explanation = session.family, session.explanation
        family = FAMILIES[name]
        self.pieces.caption.setText(f"Partition size ({family.noun})")
        self.pieces.setToolTip(f"{family.label}. {family.formula}")
        rule = settings.rule if settings.rule != "auto" and RULES[settings.rule].constant else "penalty"
        self.constant.setToolTip(f"K in: {RULES[rule].formula}. A greater K chooses a simpler curve.")
        size, constant = (explanation.chosen.size, explanation.constant) if explanation else (None, None)
        if fit and fit.chosen and fit.chosen.family == name:
            size = fit.chosen.size
        if fit and fit.constant is not None:
            constant = fit.constant
        self.pieces.display(settings.pieces, session.sizes, size)
        self.constant.display(settings.constant, choices.constant_span(explanation), constant)
