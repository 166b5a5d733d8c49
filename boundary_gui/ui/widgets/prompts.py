"""Short questions that wait for an answer."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QMessageBox, QWidget

from .controls import label
from .layout import Part, column, dress

Buttons = QDialogButtonBox.StandardButton
Answer = QMessageBox.StandardButton
MOST_NAMED = 8  # files in one question


def run_once(dialog: QDialog) -> int:
    answer = dialog.exec()
    dialog.deleteLater()
    return answer


def ask_form(parent: QWidget, title: str, *parts: Part, objection: Callable[[], str] = str) -> bool:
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
    return bool(run_once(dialog))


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
    return Answer(run_once(box))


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


def ask_to_start(parent: QWidget, name: str) -> bool | None:
    """Whether to start the fit from a mask, or to open the mask itself. None does neither."""
    text, advice = f"“{name}” looks like a mask of this image.", "Its outlines can be refined on the image."
    answers = Answer.Apply, Answer.Open, Answer.Cancel
    answer = _message(parent, "A mask", text, advice, *answers, Apply="Start from it", Open="Open it instead")
    return {Answer.Apply: True, Answer.Open: False}.get(answer)


def may_replace(parent: QWidget, name: str) -> bool:
    text, advice = f"“{name}” already exists. Replace it?", "What it holds now will be lost."
    return _message(parent, "Replace a file", text, advice, Answer.No, Answer.Yes) == Answer.Yes


def may_replace_all(parent: QWidget, paths: Sequence[Path]) -> bool:
    names = [path.name for path in paths[:MOST_NAMED]]
    names += [f"and {len(paths) - MOST_NAMED} more"] * (len(paths) > MOST_NAMED)
    text = f"Replace {'this file' if len(paths) == 1 else f'these {len(paths)} files'} in {paths[0].parent}?"
    return _message(parent, "Replace files", text, "\n".join(names), Answer.No, Answer.Yes) == Answer.Yes
