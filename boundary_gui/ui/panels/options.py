"""The rest of the settings. Each row appears only when it applies."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QLabel, QLineEdit, QWidget

from ...engine import registry
from ...engine.registry import FAMILIES, RULES
from ...engine.settings import Settings
from ...files import command
from ...files.document import Document
from ..canvas.layers import Layers
from ..state import choices
from ..state.session import Session
from ..widgets.controls import Dropdown, Form, button, icon_button, label
from ..widgets.layout import dress, holding, row
from ..widgets.numbers import NumberBox
from .base import Panel


def _counted(count: int, one: str, many: str) -> str:
    return f"{count} {one if count == 1 else many}" if count else ""


ONLY_TRACED = "trace: only its edge is fitted", "traces: only their edges are fitted"
# What the user has done to steer the fit, by the field that holds it.
STEERING: dict[str, Callable[[Settings], str]] = {
    "trace": lambda s: _counted(
        len(s.trace), *(("trace added", "traces added") if s.trace_adds else ONLY_TRACED)
    ),
    "mend": lambda s: _counted(len(s.mend), "stretch mended", "stretches mended"),
    "split": lambda s: _counted(len(s.split), "cut across objects", "cuts across objects"),
    "start": lambda s: "" if s.start is None else "It starts from outlines made elsewhere",
    "delete": lambda s: _counted(len(s.delete), "curve deleted", "curves deleted"),
    "exclude": lambda s: "" if s.exclude is None else "Part of the picture is ignored",
    "reading": lambda s: "" if s.reading == "auto" else "Another reading was taken",
    "keep_margins": lambda s: "Margins are fitted too" if s.keep_margins else "",
    "marks": lambda s: "" if s.marks is None else "This image has your marks",
    "force": lambda s: "A boundary is forced" if s.force else "",
}


def _teachers(document: Document) -> str:
    """Where the lesson comes from, unless it is from the marks in view alone."""
    pages = document.marks.keys()
    if document.settings.like and (document.borrowed or not pages):
        return "Taught by marks made elsewhere"
    if pages <= {document.frame}:
        return ""
    return f"Taught by marks on {f'{len(pages)} pages' if len(pages) > 1 else f'page {min(pages)}'}"


def _line(text: QLabel, control: QWidget) -> QWidget:
    (line := row(text, control)).setStretchFactor(text, 1)
    return holding(line)


def _say(text: QLabel, words: str) -> None:
    text.setText(words)
    if line := text.parentWidget():
        line.setVisible(bool(words))


class OptionsPanel(Panel):
    def __init__(self, session: Session, layers: Layers) -> None:
        super().__init__(session)
        self.layers = layers
        self.names = dress(
            QLineEdit(), toolTip="A name for each front, from the top or the left, parted by commas"
        )
        self.misnamed = label(style="doubt", wrap=True)
        self.levels = [NumberBox(name, optional=True) for name in ("Low level", "High level")]
        self.side = Dropdown(tip="The side that outlines, measurements and exports are of")
        self.degree = Dropdown(tip="The degree of each piece, or the order of a net's differences")
        self.boxes = {
            "holdout_share": ("Held out", NumberBox(), "The share of the data that scores the candidates"),
            "folds": ("Folds", NumberBox(whole=True), "V: the number of parts, each held out in turn"),
            "seed": ("Seed", NumberBox(whole=True), "Fixes every random split"),
            "cut": ("Cut at", NumberBox(), "The probability at which the boundary is drawn"),
        }
        pair = holding(row(self.levels[0], label("to", "faint"), self.levels[1]))
        pair.setToolTip("The mean on each side, in the data's units. Empty a box to estimate them.")
        rows: list[tuple[str, QWidget]] = [("Levels", pair), ("Object", self.side), ("Degree", self.degree)]
        self.form = Form(*rows, *((name, box) for name, box, _ in self.boxes.values()), ("Names", self.names))
        self.steering = {field: label(style="faint") for field in STEERING}
        lines = [
            _line(text, icon_button(f"Clear {field.replace('_', ' ')}", partial(self._clear, field), "close"))
            for field, text in self.steering.items()
        ]
        self.ignored, self.lesson = label(style="faint", wrap=True), label(style="faint")
        keep = partial(self._set, "Keep margins", "keep_margins", True)
        self.arrange(
            "",
            (),
            _line(self.ignored, button("Keep", keep, tip="Fit these parts of the picture too")),
            self.form,
            self.misnamed,
            *lines,
            _line(self.lesson, icon_button("Forget what was taught", self._forget, "close")),
        )

        for box in self.levels:
            box.entered.connect(self._set_level)
        self.side.chosen.connect(partial(self._set, "Object", "side"))
        self.degree.chosen.connect(lambda value: session.configure("Degree", degree=value, reach=None))
        for field, (name, box, tip) in self.boxes.items():
            box.setToolTip(tip)
            box.entered.connect(partial(self._set, name, field))
        self.names.editingFinished.connect(self._set_names)
        layers.look_changed.connect(self._show_names)
        self._estimated: tuple[float, float] | None = None

    def refresh(self) -> None:
        session, settings, fit = self.session, self.session.settings, self.session.fit
        points = bool(session.scene and not session.scene.raster)
        if fit or not session.scene:
            self._estimated = fit.levels if fit and fit.origin.cue == "brightness" else None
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
        for place in (0, 1):  # marks say what the levels and the object are, and layers have many
            moot = session.document.is_taught or settings.geometry == "layers"
            self.form.setRowVisible(place, not moot or (place == 0 and settings.levels is not None))
        degrees = FAMILIES[settings.family].degrees if settings.family in FAMILIES else ()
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
            _say(text, STEERING[field](settings))
        _say(self.lesson, _teachers(session.document))
        if not (session.pending and session.scene):
            _say(self.ignored, f"Ignored: {choices.ignored(fit)}" if fit and fit.ignored else "")
        self._show_names()

    def _show_names(self) -> None:
        names, tags = self.session.settings.names, self.layers.tags
        if not self.names.isModified():
            self.names.setText(command.listed(names, ", "))
            self.names.setCursorPosition(0)
        if tags or (not self.session.fit and not self.session.pending):  # or else they are still to come
            count = len(tags.fronts) if tags else 0
            self.form.setRowVisible(self.names, count > 1 or bool(names))
            self.names.setPlaceholderText(", ".join(f"F{k + 1}" for k in range(count)))
            self.misnamed.setText(f"Give one name for each front: {count}, not {len(names)}.")
            self.misnamed.setVisible(len(names) not in (0, count))

    def _set_names(self) -> None:
        if self.names.isModified():
            self.names.setModified(False)
            self._set("Names", "names", tuple(map(str.strip, command.names(self.names.text()))))

    def _set(self, name: str, field: str, value: Any) -> None:
        self.session.configure(name, **{field: value})

    def _clear(self, field: str) -> None:
        changes = choices.traces([]) if field == "trace" else {field: getattr(Settings(), field)}
        self.session.configure(f"Clear {field.replace('_', ' ')}", **changes)

    def _forget(self) -> None:
        def untaught(old: Document) -> Document:
            edits = {page: replace(each, marks=None) for page, each in old.edits.items()}
            return old.edited(replace(old.recipe, like=None), old.edits if old.borrowed else edits)

        self.session.change("Forget what was taught", untaught)

    def _set_level(self, value: float | None) -> None:
        if value is None:
            self._set("Levels", "levels", None)
            return
        typed = [box.value for box in self.levels]
        low, high = (guess if each is None else each for each, guess in zip(typed, self._estimated or (0, 1)))
        if low < high or None not in typed:  # a level beyond the other's estimate waits for the other
            self._set("Levels", "levels", (low, high))
