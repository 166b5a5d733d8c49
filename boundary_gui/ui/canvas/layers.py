"""Everything that the canvas shows, kept in step with the session."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, QPointF, QRectF, Signal
from PySide6.QtGui import QColor, QPainter

from ...engine.base import Array, Frame
from ...engine.evidence.points import Points
from ...engine.measures.tags import Tags, tags
from ...engine.registry import automatic, is_automatic
from ...engine.result import Candidate, Fit
from ...files.style import Style as ExportStyle
from ..state.choices import ignored
from ..state.scene import Scene
from ..state.session import Session
from ..widgets import theme
from ..widgets.lines import Polylines
from ..widgets.raster import GREYS, TWO_TONE, Pyramid
from ..widgets.viewport import Viewport
from . import overlay, scatter
from .overlay import Outline, Style
from .shading import EXCLUDED, PAINT, Shade, margins, shade, tint
from .tags import draw_tags

KEY_INSET = 8  # screen pixels
OVERSCAN = 8  # screen pixels drawn beyond the edges, so that no wide line is seen to end
BAND = theme.colour(theme.ORANGE, 120)


@dataclass(frozen=True)
class Look:
    """How the user wants to see things. None of it changes the fit."""

    overlay: bool = True
    band: bool = True
    partition: bool = True
    truth: bool = True
    numbers: bool = True
    shading: str | None = None  # None: a classifier's probability, several phases, or else nothing
    span: tuple[float, float] | None = None  # the values shown as black and white; None leaves it to the data
    selected: tuple[int, ...] = ()  # curves of the fit
    rival: Candidate | None = None  # one of Auto's candidates, drawn beside its choice
    histogram_of: str | None = None
    between: tuple[int, int] | None = None  # the fronts whose thickness is plotted

    def over(self, style: ExportStyle) -> ExportStyle:
        """Plots are exported as they are on screen."""
        return replace(style, between=self.between, histogram_of=self.histogram_of or style.histogram_of)


class Layers(QObject):
    changed = Signal()
    look_changed = Signal()
    sought = Signal(object)  # the places of something that should be in view

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self.session, self.look = session, Look()
        self.visible: Frame = (0, 0, 1, 1)
        self.outline, self.shade = Outline(), Shade()
        self.auto = self.rough = Polylines.of([])
        self._own: list[tuple[Style, Polylines]] = []  # the document's strokes and pinned fits
        self.tags: Tags | None = None
        self.margins: Pyramid | None = None
        self._ignored = ""  # their kinds
        self._usual_shading = "none"
        self.phases: list[int] = []  # of the fit, if it has several
        session.lagged.connect(self._age)
        session.opened.connect(self._reset)
        session.changed.connect(self._follow_document)
        session.shown.connect(self._follow_scene)
        session.fitted.connect(self._follow_fit)
        session.released.connect(self._ask_tags)
        session.released.connect(self._follow_document)
        session.worker.progressed.connect(self._preview)

    @property
    def shading(self) -> str:
        stale = self.look.shading == "split" and not self.session.holds_out
        return (not stale and self.look.shading) or self._usual_shading

    @property
    def contents(self) -> set[str]:
        """What there is to export, in the words of `Exporter.needs`."""
        regions = len(self.tags.polygons) if self.tags else 0
        fronts = len(self.tags.fronts) if self.tags else 0
        has = {"regions": regions, "fronts": fronts, "layers": fronts > 1, "phases": self.phases}
        has["histogram"] = regions > 1 or (self.look.histogram_of and fronts > 1)
        has["scale"] = self.session.units.unit not in ("", "px") and not self.session.units.georeference
        return {"", *(name for name in has if has[name])}

    def region_at(self, place: Array) -> tuple[int, ...]:
        """The curves of the numbered region that holds a place."""
        import shapely

        if not (self.tags and self.tags.needed) or self.session.pending:
            return ()
        holding = np.flatnonzero(shapely.contains_xy(self.tags.polygons, *place))
        return self.tags.curves[holding[0]] if len(holding) else ()

    def seek(self) -> None:
        if lines := self.outline.curves.only(self.look.selected):
            self.sought.emit(lines.xy)

    def adjust(self, **changes: Any) -> None:
        old, self.look = self.look, replace(self.look, **changes)
        if self.look != old:
            if self.look.shading != old.shading:
                self.shade = Shade()
                self.reshade()
            self.look_changed.emit()
            if replace(self.look, selected=old.selected) != old:
                self.changed.emit()

    def reshade(self) -> None:
        scene, kind = self.session.scene, self.shading
        if scene and kind != "none":
            points = scene.data if isinstance(scene.data, Points) else None
            self.session.ask(partial(shade, kind, self.visible, points), partial(self._take_shade, kind))

    def draw(self, painter: QPainter, view: Viewport, area: QRectF, width: int) -> None:
        """Draw the data in `area`, and any axes and key beside it, on a canvas of this `width`."""
        scene, look = self.session.scene, self.look
        if not scene:
            return
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setClipRect(area)
        self.draw_image(painter, view, area)
        if look.overlay:
            for raster, table in self.shade.rasters:
                raster.draw(painter, view, area, table, (0, 1))
            if self.shade.held_out:
                scatter.draw_halos(painter, view, area, self.shade.held_out)
            for left_out in filter(None, (scene.excluded, self.margins)):
                left_out.draw(painter, view, area, EXCLUDED, (0, 1))
            for phase, marked in scene.marked.items():
                marked.draw(
                    painter, view, area, tint(overlay.phase_style(phase).colour.name(), PAINT), (0, 1)
                )
        if isinstance(scene.data, Points):
            scatter.draw_points(painter, view, area, scene.data)
        key = self._draw_curves(painter, view, area, scene) if look.overlay else []
        if look.overlay and look.numbers and self.tags and not self.session.lagging:
            draw_tags(painter, view, area, self.tags)
        if look.overlay and self.shading == "object":
            key += map(overlay.phase_style, self.phases)
        if look.overlay and self.margins:
            key.append(overlay.ignored(self._ignored))
        painter.setClipping(False)
        if not scene.raster:
            scatter.draw_axes(painter, view, area)
            key += overlay.CLASSES[::-1]
        if key and key != [overlay.FIT]:
            overlay.draw_key(
                painter, QPointF(width - KEY_INSET, area.bottom() - (KEY_INSET if scene.raster else 0)), key
            )

    def draw_selection(self, painter: QPainter, view: Viewport, area: QRectF) -> None:
        """Apart from the rest, which a new selection then leaves as it is drawn."""
        if self.look.overlay and self.look.selected:
            lines, style = self.outline.curves.only(self.look.selected), overlay.SELECTED
            painter.setClipRect(area)
            lines.draw(painter, view, _overscanned(area), style.colour, style.width)
            painter.setClipping(False)

    def draw_image(self, painter: QPainter, view: Viewport, area: QRectF) -> None:
        """Draw the image alone, or the ground for points."""
        scene = self.session.scene
        if scene and scene.raster:
            edged = view.rect(scene.frame).adjusted(-1, -1, 1, 1)
            painter.fillRect(edged & area, QColor(theme.current().line))
            table = TWO_TONE if scene.pair else GREYS
            scene.raster.draw(painter, view, area, table, self.look.span or scene.span)
        else:
            painter.fillRect(area, QColor(theme.current().base))

    def _draw_curves(self, painter: QPainter, view: Viewport, area: QRectF, scene: Scene) -> list[Style]:
        """Returns the styles that were used and have a name."""
        inside = view.rect(scene.frame) & area
        look, outline = self.look, self.outline
        wide = _overscanned(area)
        if look.band and not self.session.lagging:
            outline.band.fill(painter, view, wide, BAND)
        sets: list[tuple[Style, Polylines]] = [
            *([(overlay.TRUTH, scene.truth)] if look.truth else []),
            (overlay.AUTO, self.auto),
            *self._own,
            *([(overlay.ROUGH, self.rough)] if self.session.lagging else []),
            (overlay.OUTDATED if self.session.lagging else overlay.FIT, outline.curves),
            *overlay.rival(look.rival),
        ]
        partition = look.partition and not self.session.lagging
        if partition and outline.across is not None:
            outline.draw_partition(painter, view, inside)
        for style, lines in sets:
            lines.draw(painter, view, wide, style.colour, style.width, style.dashed)
        if partition and outline.across is None:
            outline.draw_partition(painter, view, inside)
        return [style for style, lines in reversed(sets) if lines and style.name]

    def _reset(self) -> None:
        self.outline, self.shade = Outline(), Shade()
        self.auto = self.rough = Polylines.of([])
        self.margins, self._usual_shading, self.phases = None, "none", []
        self.tags = None
        self.adjust(
            span=None, selected=(), rival=None, overlay=True, shading=None, histogram_of=None, between=None
        )

    def _follow_document(self) -> None:
        if self.session.gesture is None:
            self._own = overlay.strokes_and_pins(self.session.document)
            self.changed.emit()

    def _follow_scene(self) -> None:
        self.auto = Polylines.of([])
        self.changed.emit()

    def _follow_fit(self) -> None:
        fit = self.session.fit
        self.phases = sorted({region.phase for region in (fit and fit.partition) or () if region.phase})
        self._usual_shading = "probability" if fit and fit.mean else "object" if self.phases else "none"
        self.outline, self.rough = Outline.of(fit) if fit else Outline(), Polylines.of([])
        if not fit or self.shading == "none":
            self.shade = Shade()
        self.look = replace(self.look, selected=(), rival=None)
        self.reshade()
        self.tags = None
        self._ask_tags()
        self._ignored = ignored(fit) if fit else ""
        if self._ignored:
            self.session.ask(margins, self._take_margins)
        else:
            self.margins = None
        if fit and not is_automatic(fit.settings):
            self.session.ask(lambda fitter, _: fitter.fit(automatic(fit.settings)), self._take_auto)
        else:
            self.auto = Polylines.of([])
        self.look_changed.emit()
        self.changed.emit()

    def _ask_tags(self) -> None:
        """They need the regions, which would slow a dragged slider down."""
        if self.tags is None and self.session.gesture is None:
            self.session.ask(lambda _, fit: tags(fit), self._take_tags)

    def _take_auto(self, fit: Fit) -> None:
        old, self.auto = self.auto, Polylines.of([curve.xy for curve in fit.curves])
        if not old.equals(self.auto):
            self.changed.emit()

    def _take_tags(self, result: Tags) -> None:
        self.tags = result
        self.look_changed.emit()
        if result.needed:
            self.changed.emit()

    def _take_margins(self, result: Pyramid) -> None:
        self.margins = result
        self.changed.emit()

    def _take_shade(self, kind: str, result: Shade) -> None:
        if kind == self.shading:
            self.shade = result
            self.changed.emit()

    def _preview(self, done: float | None, curves: list[Array]) -> None:
        if curves and self.session.pending:
            self.rough = Polylines.of(curves)
            if self.session.lagging:
                self.changed.emit()

    def _age(self) -> None:
        self.shade = Shade()
        self.changed.emit()


def _overscanned(area: QRectF) -> QRectF:
    return area.adjusted(-OVERSCAN, -OVERSCAN, OVERSCAN, OVERSCAN)
