"""Asking which of a table's columns to read."""

from __future__ import annotations

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from ...files.readers import AmbiguousColumns
from ...files.table import Table
from .controls import Dropdown, Form, label
from .prompts import ask_form
from .sheet import Sheet


def ask_columns(parent: QWidget, error: AmbiguousColumns) -> tuple[str, str, str] | None:
    """Which columns hold x, y and the label: each by its heading, or by its number if that is shared."""
    names = [
        name if error.names.count(name) == 1 and name else str(k) for k, name in enumerate(error.names, 1)
    ]
    preview = Sheet("First rows")
    preview.display(Table(tuple(names), [dict(zip(names, cells)) for cells in error.rows]))
    preview.setMinimumWidth(460)
    preview.setFixedHeight(150)
    preview.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    roles = {role: Dropdown({name: name for name in names}) for role in ("x", "y", "Label")}
    for choice, place in zip(roles.values(), (0, 1, -1)):
        choice.display(names[place])

    def objection() -> str:
        return (
            ""
            if len({choice.value for choice in roles.values()}) == len(roles)
            else "Choose three different columns."
        )

    question = label("Which columns hold the coordinates, and which the label with two values?")
    if ask_form(parent, "Choose columns", question, preview, Form(*roles.items()), objection=objection):
        return roles["x"].value, roles["y"].value, roles["Label"].value
    return None
