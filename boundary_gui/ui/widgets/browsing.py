"""Choosing files and folders. Every save and export takes its name from `ask_target`."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QFileDialog, QWidget

from .prompts import may_replace, run_once

BROWSER_SIZE = (760, 480)


def _browse(dialog: QFileDialog) -> Path | None:
    if not run_once(dialog):
        return None
    path = Path(dialog.selectedFiles()[0])
    QSettings().setValue("folder", str(path.parent))
    return path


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


def ask_file(parent: QWidget, title: str, kinds: dict[str, Sequence[str]]) -> Path | None:
    dialog = _dialog(parent, title, kinds | {"All files": [""]})
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    return _browse(dialog)


def ask_folder(parent: QWidget, title: str) -> Path | None:
    dialog = _dialog(parent, title, {})
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    return _browse(dialog)


def ask_target(parent: QWidget, title: str, stem: str, suffixes: Sequence[str]) -> Path | None:
    """Where to write: a name with one of the suffixes, of no file that the user has not agreed to replace.

    A file dialog confirms only the name that was typed. So the suffix is added here, with its own question.
    """
    name = stem + suffixes[0]
    while True:
        dialog = _dialog(parent, title, {" or ".join(suffixes): suffixes})
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.selectFile(name)
        typed = _browse(dialog)
        if typed is None or typed.suffix.lower() in suffixes:
            return typed
        name = typed.name.removesuffix(".") + suffixes[0]
        if not os.path.lexists(path := typed.parent / name) or may_replace(parent, name):
            return path
