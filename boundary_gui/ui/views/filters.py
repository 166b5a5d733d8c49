"""The controls that say which regions count."""

from __future__ import annotations

import math
from functools import partial

from PySide6.QtWidgets import QCheckBox, QWidget

from ...files.table import unit_of
from ..state.session import Session
from ..widgets.controls import label
from ..widgets.layout import dress, row
from ..widgets.numbers import NumberBox

AREAS = {"min_area": "Least area", "max_area": "Greatest area"}
BOX_WIDTH = 8  # digits
SWITCHES = {
    "drop_at_frame": ("Drop at frame", "Leave out the regions that the frame or a crop cuts"),
    "fill_holes": ("Fill holes", "Count all that a region encloses as part of it"),
}


class Filters(QWidget):
    """Areas are typed in real units, and kept in pixels."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.unit = session, label()
        self.areas = {
            field: NumberBox(name, optional=True, limits=(0, math.inf)) for field, name in AREAS.items()
        }
        for field, box in self.areas.items():
            box.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * BOX_WIDTH))
            box.setToolTip(f"{AREAS[field]} of a region that is kept")
            box.entered.connect(partial(self._set_area, field))
        self.switches = {
            field: dress(QCheckBox(name), toolTip=tip) for field, (name, tip) in SWITCHES.items()
        }
        for field, switch in self.switches.items():
            switch.clicked.connect(lambda on, field=field: session.configure("Filter", **{field: on}))
        least, greatest = self.areas.values()
        self.setLayout(row(label("Area"), least, label("to"), greatest, self.unit, *self.switches.values()))

    def refresh(self) -> None:
        settings = self.session.settings
        for field, box in self.areas.items():
            box.display((pixels := getattr(settings, field)) and pixels * self._pixel)
            box.setPlaceholderText("any")
        for field, switch in self.switches.items():
            switch.setChecked(getattr(settings, field))
        self.unit.setText(unit_of("area", self.session.units.unit))

    @property
    def _pixel(self) -> float:
        return self.session.units.x * self.session.units.y

    def _set_area(self, field: str, value: float | None) -> None:
        self.session.configure("Filter", **{field: value / self._pixel if value else None})
