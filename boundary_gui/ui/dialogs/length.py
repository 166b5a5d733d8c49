"""Asking for a length and its unit."""

from __future__ import annotations

from PySide6.QtWidgets import QComboBox, QWidget

from ..widgets.controls import label
from ..widgets.layout import dress, row
from ..widgets.numbers import NumberBox
from ..widgets.prompts import ask_form

UNITS = ("px", "nm", "µm", "mm", "cm", "m", "km")
LENGTHS = (1e-20, 1e20)


def unit_box() -> QComboBox:
    box = dress(QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert), accessibleName="Unit")
    box.setCompleter(None)  # type: ignore[arg-type]  # it would turn "m" into "mm"
    box.addItems(UNITS)
    box.setFixedWidth(box.fontMetrics().horizontalAdvance("mm") + 38)
    return box


def ask_length(parent: QWidget, pixels: float, unit: str) -> tuple[float, str] | None:
    length, units = NumberBox("Length", limits=LENGTHS), unit_box()
    length.setPlaceholderText("length")
    units.setCurrentText("µm" if unit == "px" else unit)
    parts = label(f"The line is {pixels:.1f} pixels long. How long is it really?"), row(length, units)
    if ask_form(parent, "Set scale", *parts, objection=lambda: "" if length.value else "Type the length."):
        return length.value, units.currentText().strip() or "px"
    return None
