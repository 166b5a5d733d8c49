"""The rest of the settings. Each row appears only when it applies."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from ...engine import registry
from ...engine.registry import FAMILIES, RULES
from ...engine.settings import Settings
from ..state.session import Session
from ..widgets.controls import Choice, Form, icon_button, label
from ..widgets.layout import holding, row
from ..widgets.numbers import NumberBox
from .base import Panel


def _counted(count: int, one: str, many: str) -> str:
    return f"{count} {one if count == 1 else many}" if count else ""


# What the user has done to steer the fit, by the field that holds it.
STEERING: dict[str, Callable[[Settings], str]] = {
    "trace": lambda s: _counted(
        len(s.trace), "trace: only its edge is fitted", "traces: only their edges are fitted"
    ),
    "mend": lambda s: _counted(len(s.mend), "stretch mended", "stretches mended"),
    "delete": lambda s: _counted(len(s.delete), "curve deleted", "curves deleted"),
    "exclude": lambda s: "" if s.exclude is None else "Part of the picture is ignored",
    "force": lambda s: "A boundary is forced" if s.force else "",
}


class OptionsPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.levels = [NumberBox(name, optional=True) for name in ("Low level", "High level")]
        self.side = Choice(tip="The side that outlines, measurements and exports are of")
        self.degree = Choice(tip="The degree of each piece, or the order of a net's differences")
        self.boxes = {
            "holdout_share": ("Held out", NumberBox(), "The share of the data that scores the candidates"),
            "folds": ("Folds", NumberBox(whole=True), "V: the number of parts, each held out in turn"),
            "seed": ("Seed", NumberBox(whole=True), "Fixes every random split"),
            "cut": ("Cut at", NumberBox(), "The probability at which the boundary is drawn"),
        }
        pair = holding(row(self.levels[0], label("to", "faint"), self.levels[1]))
        pair.setToolTip("The mean on each side, in the data's units. Empty a box to estimate them.")
        rows: list[tuple[str, QWidget]] = [("Levels", pair), ("Object", self.side), ("Degree", self.degree)]
        self.form = Form(*rows, *((name, box) for name, box, _ in self.boxes.values()))
        self.steering = {field: label(style="faint") for field in STEERING}
        lines = [
            holding(row(text, None, icon_button(f"Clear {field}", partial(self._clear, field), "close")))
            for field, text in self.steering.items()
        ]
        self.arrange("", (), self.form, *lines)

        for box in self.levels:
            box.entered.connect(self._set_level)
        self.side.chosen.connect(partial(self._set, "Object", "side"))
        self.degree.chosen.connect(lambda value: session.configure("Degree", degree=value, reach=None))
        for field, (name, box, tip) in self.boxes.items():
            box.setToolTip(tip)
            box.entered.connect(partial(self._set, name, field))
        self._estimated: tuple[float, float] | None = None

    def refresh(self) -> None:
        session, settings, fit = self.session, self.session.settings, self.session.fit
        points = bool(session.scene and not session.scene.raster)
        if fit or not session.scene:
            self._estimated = fit.levels if fit else None
            sides = (
                {"dark": "Class 0", "bright": "Class 1"}
                if points
                else {"dark": "Dark side", "bright": "Bright side"}
            )
            self.side.offer({"auto": "Auto"} | sides)
            if fit and fit.found and settings.side == "auto":
                self.side.setItemText(0, f"Auto: {sides[fit.side(fit.bright)].lower()}")
            else:
                self.side.setItemText(0, "Auto")
        for place, box in enumerate(self.levels):
            box.display(
                settings.levels and settings.levels[place], self._estimated and self._estimated[place]
            )
        self.side.display(settings.side)
        degrees = FAMILIES[settings.family].degrees if settings.family != "auto" else ()
        self.degree.offer({None: "Auto"} | {degree: str(degree) for degree in degrees})
        self.degree.display(settings.degree)
        self.form.setRowVisible(self.degree, bool(degrees))
        rule = None if registry.is_automatic(settings) else registry.rule_for(settings)
        splits = bool(rule and RULES[rule].splits)
        applies = {
            "holdout_share": splits and rule != "vfold",
            "folds": rule == "vfold",
            "seed": splits or rule == "rademacher" or settings.family == "network" or points,
            "cut": points,
        }
        for field, (_, box, _) in self.boxes.items():
            box.display(getattr(settings, field))
            self.form.setRowVisible(box, applies[field])
        for field, text in self.steering.items():
            text.setText(STEERING[field](settings))
            if line := text.parentWidget():
                line.setVisible(bool(text.text()))

    def _set(self, name: str, field: str, value: Any) -> None:
        self.session.configure(name, **{field: value})

    def _clear(self, field: str) -> None:
        self._set(f"Clear {field}", field, getattr(Settings(), field))

    def _set_level(self, value: float | None) -> None:
        if value is None:
            self._set("Levels", "levels", None)
            return
        typed = [box.value for box in self.levels]
        low, high = (guess if each is None else each for each, guess in zip(typed, self._estimated or (0, 1)))
        if low < high or None not in typed:  # a level beyond the other's estimate waits for the other
            self._set("Levels", "levels", (low, high))
