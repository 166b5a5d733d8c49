"""Views of the fitted curves themselves."""

from __future__ import annotations

from ...engine.geometry.curves import length
from ...engine.measures.profile import profile
from ...engine.result import Fit
from ...files.plots.lines import Plot, Series
from ..canvas.layers import Layers
from ..state.session import Session
from .base import View


class InUnits(View):
    def __init__(self, session: Session, layers: Layers) -> None:
        super().__init__(session, layers)
        self.units = session.units
        session.changed.connect(self._follow_units)

    def _follow_units(self) -> None:
        if self.units != self.session.units:
            self.outdate()


class ProfileView(InUnits):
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
