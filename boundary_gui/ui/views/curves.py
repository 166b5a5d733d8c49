"""Views of the fitted curves themselves."""

from __future__ import annotations

from ...engine.geometry.curves import length
from ...engine.measures.profile import profile
from ...engine.result import Fit
from ...files.plot import Plot, Series
from ...files.table import Table, measurement_table
from ..canvas.layers import Layers
from ..state.session import Session
from .base import View


class _InUnits(View):
    def __init__(self, session: Session, layers: Layers) -> None:
        super().__init__(session, layers)
        self.units = session.units
        session.changed.connect(self._follow_units)

    def _follow_units(self) -> None:
        if self.units != self.session.units:
            self.outdate()


class ProfileView(_InUnits):
    title, about = "Profile", "The selected curve, or the longest, unrolled with its band"

    def __init__(self, session: Session, layers: Layers) -> None:
        super().__init__(session, layers)
        layers.look_changed.connect(self.outdate)

    def draw(self, fit: Fit) -> None:
        if not fit.found:
            self.say("There is no boundary to show.")
            return
        self.units, scene = self.session.units, self.session.scene
        among = self.layers.look.selected or range(len(fit.curves))
        number = max(among, key=lambda k: length(fit.curves[k].xy))
        line, unit = profile(fit.curves[number], self.units), f" ({self.units.unit})" * bool(self.units.unit)
        name = f"curve {number + 1}" + ", with its 95% band" * (line.low is not None)
        series = Series(name, line.along, line.value, line.low, line.high)
        plot = Plot(
            "", f"distance along the curve{unit}", _NAMES.get(line.quantity, line.quantity) + unit, (series,)
        )
        self.chart.display(plot, downwards=bool(line.quantity == "y" and scene and scene.raster))
        self.pages.setCurrentWidget(self.chart)


_NAMES = {"x": "position in x", "y": "position in y"}


class Measurements(_InUnits):
    title, about = "Measurements", "Sizes with 95% intervals. Select a row to light up its curve."

    def __init__(self, session: Session, layers: Layers) -> None:
        super().__init__(session, layers)
        self._curves: list[tuple[int, ...]] = []
        self._current = False  # whether the rows are of the present fit
        self._syncing = False
        self.grid.marked.connect(self._light_up)
        layers.look_changed.connect(self._follow_selection)

    def draw(self, fit: Fit) -> None:
        self._current = False
        units = self.units = self.session.units
        self.ask(lambda _, fit: measurement_table(fit, units), self._list)

    def _list(self, table: Table) -> None:
        self._current = True
        self._curves = [tuple(int(number) - 1 for number in row["curves"].split()) for row in table.rows]
        self.grid.display(table, measured=True)
        self.pages.setCurrentWidget(self.grid)
        self._follow_selection()

    def _lit(self) -> tuple[int, ...]:
        return tuple(sorted({curve for row in self.grid.marked_rows for curve in self._curves[row]}))

    def _light_up(self) -> None:
        if self._current and self.session.fit and not self._syncing:
            self.layers.adjust(selected=self._lit())

    def _follow_selection(self) -> None:
        selected = set(self.layers.look.selected)
        if selected != set(self._lit()):
            rows = [row for row, curves in enumerate(self._curves) if selected & set(curves)]
            self._syncing = True
            self.grid.mark(sorted(rows, key=lambda row: len(self._curves[row]))[:1])
            self._syncing = False
