"""Short questions that wait for an answer."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QFileDialog, QMessageBox, QWidget

from ...engine import simulation
from ...engine.simulation import SHAPES, Noise
from ...files.document import Document
from ...files.readers import AmbiguousColumns
from ...files.table import Table
from ..examples import POINTS, POINTS_NOISE, POINTS_SIZE, SIZE, blank
from ..grid import Grid
from ..widgets import Choice, Form, NumberBox, Part, column, dress, holding, label, row

UNITS = ("px", "nm", "µm", "mm", "cm", "m", "km")
LENGTHS = (1e-20, 1e20)
SIDES = (8, 8192)  # pixels along a side of a new drawing
Buttons = QDialogButtonBox.StandardButton
Answer = QMessageBox.StandardButton
BROWSER_SIZE = (760, 480)


def unit_box() -> QComboBox:
    box = dress(QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert), accessibleName="Unit")
    box.setCompleter(None)  # type: ignore[arg-type]  # it would turn "m" into "mm"
    box.addItems(UNITS)
    box.setFixedWidth(box.fontMetrics().horizontalAdvance("mm") + 38)
    return box


def _run(dialog: QDialog) -> int:
    answer = dialog.exec()
    dialog.deleteLater()
    return answer


def _ask(parent: QWidget, title: str, *parts: Part, objection: Callable[[], str] = str) -> bool:
    """Show the parts until the user cancels, or accepts with no objection."""
    dialog, buttons = dress(QDialog(parent), windowTitle=title), QDialogButtonBox(Buttons.Ok | Buttons.Cancel)
    complaint = label(style="heading", wrap=True)
    complaint.hide()

    def accept() -> None:
        buttons.setFocus()  # which makes a box take what was typed
        complaint.setText(objection())
        complaint.show()
        if not complaint.text():
            dialog.accept()

    dialog.setLayout(column(*parts, complaint, buttons, margin=16, spacing=12))
    buttons.accepted.connect(accept)
    buttons.rejected.connect(dialog.reject)
    return bool(_run(dialog))


def ask_length(parent: QWidget, pixels: float, unit: str) -> tuple[float, str] | None:
    length, units = NumberBox("Length", limits=LENGTHS), unit_box()
    length.setPlaceholderText("length")
    units.setCurrentText("µm" if unit == "px" else unit)
    parts = label(f"The line is {pixels:.1f} pixels long. How long is it really?"), row(length, units)
    if _ask(parent, "Set scale", *parts, objection=lambda: "" if length.value else "Type the length."):
        return length.value, units.currentText().strip() or "px"
    return None


def ask_columns(parent: QWidget, error: AmbiguousColumns) -> tuple[str, str, str] | None:
    """Which columns hold x, y and the label: each by its heading, or by its number if that is shared."""
    names = [
        name if error.names.count(name) == 1 and name else str(k) for k, name in enumerate(error.names, 1)
    ]
    preview = Grid("First rows")
    preview.display(Table(tuple(names), [dict(zip(names, cells)) for cells in error.rows]))
    preview.setMinimumWidth(460)
    preview.setFixedHeight(150)
    preview.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    roles = {role: Choice({name: name for name in names}) for role in ("x", "y", "Label")}
    for choice, place in zip(roles.values(), (0, 1, -1)):
        choice.display(names[place])

    def objection() -> str:
        return (
            ""
            if len({choice.value for choice in roles.values()}) == len(roles)
            else "Choose three different columns."
        )

    question = label("Which columns hold the coordinates, and which the label with two values?")
    if _ask(parent, "Choose columns", question, preview, Form(*roles.items()), objection=objection):
        return roles["x"].value, roles["y"].value, roles["Label"].value
    return None


def ask_scene(parent: QWidget) -> Document | None:
    shape = Choice({None: "Nothing: I will draw"} | {name: name.capitalize() for name in SHAPES})
    shape.display("wave")
    kind = Choice({None: "An image", POINTS: "Labelled points"})
    width, height = (NumberBox(name, whole=True, limits=SIDES) for name in ("Width", "Height"))
    width.display(SIZE[1])
    height.display(SIZE[0])
    size = holding(row(width, label("×", "faint"), height, label("pixels", "faint")))
    kind.chosen.connect(lambda count: size.setEnabled(count is None))
    if not _ask(parent, "Simulate", Form(("Shape", shape), ("Seen as", kind), ("Size", size))):
        return None
    pixels = POINTS_SIZE if kind.value else (height.value, width.value)
    drawing = blank(pixels) if shape.value is None else simulation.region(shape.value, pixels)
    return Document(drawing=drawing, noise=POINTS_NOISE if kind.value else Noise(), count=kind.value)


def _message(
    parent: QWidget, title: str, text: str, advice: str, *answers: Answer, **captions: str
) -> Answer:
    """The button that the user pressed. Enter presses the first, and `captions` renames any."""
    box = dress(QMessageBox(parent, textFormat=Qt.TextFormat.PlainText), windowTitle=title)
    box.setText(text)
    box.setInformativeText(advice)
    for answer in answers:
        box.addButton(answer)
    for name, caption in captions.items():
        box.button(getattr(Answer, name)).setText(caption)
    box.setDefaultButton(answers[0])
    return Answer(_run(box))


def ask_to_save(parent: QWidget, name: str) -> bool | None:
    """Whether to save the work first, or None to stay with it."""
    text, advice = f"Save your work on “{name}”?", "If you discard it, your changes are lost."
    answer = _message(parent, "Unsaved work", text, advice, Answer.Save, Answer.Discard, Answer.Cancel)
    return {Answer.Save: True, Answer.Discard: False}.get(answer)


def ask_to_keep_both(parent: QWidget, name: str) -> bool | None:
    """Whether to save under another name, or over a project that changed on the disk. None does neither."""
    answer = _message(
        parent,
        "The project has changed",
        f"Another window or program has saved “{name}” since this window opened or saved it.",
        "If you replace it, that work is lost.",
        *(Answer.Save, Answer.Discard, Answer.Cancel),
        Save="Save as…",
        Discard="Replace",
    )
    return {Answer.Save: True, Answer.Discard: False}.get(answer)


def _may_replace(parent: QWidget, name: str) -> bool:
    text, advice = f"“{name}” already exists. Replace it?", "What it holds now will be lost."
    return _message(parent, "Replace a file", text, advice, Answer.No, Answer.Yes) == Answer.Yes


def _browse(dialog: QFileDialog) -> list[Path]:
    if not _run(dialog):
        return []
    paths = [Path(name) for name in dialog.selectedFiles()]
    QSettings().setValue("folder", str(paths[0].parent))
    return paths


def _dialog(parent: QWidget, title: str, kinds: dict[str, Sequence[str]]) -> QFileDialog:
    dialog = QFileDialog(parent, title, str(QSettings().value("folder", str(Path.home()))))
    dialog.resize(*BROWSER_SIZE)
    dialog.setOption(QFileDialog.Option.HideNameFilterDetails)
    dialog.setNameFilters([f"{name} ({_patterns(suffixes)})" for name, suffixes in kinds.items()])
    return dialog


def _patterns(suffixes: Sequence[str]) -> str:
    """GTK's filters tell capitals apart, and Windows' know no [jJ], so each spelling is listed."""
    spellings = (spell(suffix) for suffix in suffixes for spell in (str.lower, str.upper, str.title))
    return " ".join(f"*{suffix}" for suffix in dict.fromkeys(spellings))


def ask_files(parent: QWidget, title: str, kinds: dict[str, Sequence[str]], many: bool = False) -> list[Path]:
    dialog = _dialog(parent, title, kinds | {"All files": [""]})
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles if many else QFileDialog.FileMode.ExistingFile)
    return _browse(dialog)


def ask_folder(parent: QWidget, title: str) -> Path | None:
    dialog = _dialog(parent, title, {})
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    return next(iter(_browse(dialog)), None)


def ask_target(parent: QWidget, title: str, stem: str, suffixes: Sequence[str]) -> Path | None:
    """Where to write: a name with one of the suffixes, of no file that the user has not agreed to replace.

    A file dialog confirms only the name that was typed. So the suffix is added here, with its own question.
    """
    name = stem + suffixes[0]
    while True:
        dialog = _dialog(parent, title, {" or ".join(suffixes): suffixes})
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.selectFile(name)
        typed = next(iter(_browse(dialog)), None)
        if typed is None or typed.suffix.lower() in suffixes:
            return typed
        name = typed.name.removesuffix(".") + suffixes[0]
        if not os.path.lexists(path := typed.parent / name) or _may_replace(parent, name):
            return path
