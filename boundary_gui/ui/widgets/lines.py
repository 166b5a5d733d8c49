"""Curves of any length, thinned to what the screen can show."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen

from ...engine.base import TINY, Array
from .viewport import Viewport

GRAIN = 2.0  # screen pixels: of the vertices that stay within one such cell, only the first is drawn
LONGEST = 4500  # screen pixels of line: more, drawn wide, would hide the picture and take Qt over 10 ms
HAIRS = ((0.9, 0.9), (-0.3, -0.3), (0.4, -0.3), (-0.3, 0.4))  # so shifted, they look like a shadowed line
CASING = QColor(0, 0, 0, 190)
CASING_WIDTH = 1.6  # screen pixels more than the line within it
LONGEST_SMOOTH = 9 * LONGEST  # of hairlines that are antialiased, and drawn bold
LONGEST_FILLED = 3 * LONGEST  # among more curves no band could be made out, and Qt would crawl
MOST_FILLED = 400  # rings; more that are worth a band are longer than that together
CELLS_DOWN = 1 << 16  # more than any screen has, so that each cell gets its own number


@dataclass(frozen=True, eq=False)
class Polylines:
    xy: Array  # every curve's vertices, end to end
    owner: Array  # the curve of each vertex
    _coarser: dict[tuple[float, ...], Polylines] = field(default_factory=dict)  # by the size of their cells

    @staticmethod
    def of(curves: Sequence[Array]) -> Polylines:
        owner = np.repeat(np.arange(len(curves)), [len(xy) for xy in curves])
        return Polylines(np.concatenate([np.empty((0, 2)), *curves]), owner)

    def __bool__(self) -> bool:
        return len(self.xy) > 0

    def only(self, curves: Sequence[int]) -> Polylines:
        wanted = np.isin(self.owner[self._starts], curves)
        return self._where(wanted)

    def near(self, view: Viewport, area: QRectF) -> Polylines:
        """The curves that may cross an area of the screen, with about a vertex to each `GRAIN` of it."""
        cell = 2 ** np.floor(np.log2(GRAIN / np.abs(view.scale)))
        if (key := tuple(cell)) not in self._coarser:
            cells, keep = np.floor(self.xy / cell) @ (1, 1j), np.ones(len(self.xy), bool)
            keep[1:-1] = (cells[1:-1] != cells[:-2]) | (self.owner[:-2] != self.owner[2:])
            self._coarser[key] = Polylines(self.xy[keep], self.owner[keep])
        (low, high), frame = self._boxes, view.frame(area)
        return self._coarser[key]._where(np.all((low <= frame[2:]) & (high >= frame[:2]), axis=1))

    @cached_property
    def _starts(self) -> Array:
        return np.flatnonzero(np.diff(self.owner, prepend=-1))

    @cached_property
    def _boxes(self) -> tuple[Array, Array]:
        return np.minimum.reduceat(self.xy, self._starts), np.maximum.reduceat(self.xy, self._starts)

    def _where(self, wanted: Array) -> Polylines:
        """With a flag for each curve."""
        if wanted.all():
            return self
        kept = np.flatnonzero(wanted.repeat(np.diff(self._starts, append=len(self.xy))))
        return Polylines(self.xy[kept], self.owner[kept])

    def equals(self, other: Polylines) -> bool:
        return np.array_equal(self.xy, other.xy)

    def path(self, view: Viewport, area: QRectF, cut: bool = True) -> tuple[QPainterPath, float]:
        """The path on the screen, and its length. If not `cut`, it keeps its rings whole, for filling."""
        from pyqtgraph import arrayToQPath

        x, y = (self.xy[:, axis] * view.scale[axis] + view.offset[axis] for axis in (0, 1))
        side = np.zeros(len(x), np.uint8)
        for bit, out in enumerate((x < area.left(), x > area.right(), y < area.top(), y > area.bottom())):
            side |= out.view(np.uint8) << bit
        cell = np.floor(x * (1 / GRAIN)) * CELLS_DOWN + np.floor(y * (1 / GRAIN))
        np.copyto(cell, side + 0.5, where=side > 0)  # each part beyond the edges is one cell
        keep = np.ones(len(x), bool)
        keep[1:-1] = (
            (cell[1:-1] != cell[:-2]) | (side[1:-1] != side[2:]) | (self.owner[:-2] != self.owner[2:])
        )
        x, y, side, owner = x[keep], y[keep], side[keep], self.owner[keep]
        joined = owner[1:] == owner[:-1]
        seen = joined & ((side[1:] & side[:-1]) == 0)
        length = float(np.minimum(np.hypot(np.diff(x), np.diff(y)), area.width())[seen].sum())
        if not seen.any() and cut:
            return QPainterPath(), 0
        return arrayToQPath(x, y, np.append(seen if cut else joined, False), finiteCheck=False), length

    def draw(
        self,
        painter: QPainter,
        view: Viewport,
        area: QRectF,
        colour: QColor,
        width: float,
        dashed: bool = False,
    ) -> None:
        if not self:
            return
        path, length = self.near(view, area).path(view, area)
        if length < LONGEST:
            stroke(painter, path, colour, width, dashed)
        else:  # hairlines take Qt's fast route
            painter.save()
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, length < LONGEST_SMOOTH)
            inks = (CASING, colour, colour, colour) if length < LONGEST_SMOOTH else (CASING, colour)
            for shift, ink in zip(HAIRS, inks):
                painter.strokePath(path.translated(*shift), QPen(ink, 0))
            painter.restore()

    def fill(self, painter: QPainter, view: Viewport, area: QRectF, colour: QColor) -> None:
        if not self or len((lines := self.near(view, area))._starts) > MOST_FILLED:
            return
        path, length = lines.path(view, area, cut=False)
        if length < LONGEST_FILLED:
            path.setFillRule(Qt.FillRule.WindingFill)
            painter.fillPath(path, colour)

    def nearest(self, view: Viewport, screen: Array, reach: float) -> int | None:
        """The curve nearest to a point of the screen, if it is within `reach` screen pixels."""
        if not self or not (
            lines := self.near(view, QRectF(QPointF(*screen - reach), QPointF(*screen + reach)))
        ):
            return None
        ends = view.to_screen(lines.xy)
        start, step = ends[:-1], np.diff(ends, axis=0) * (lines.owner[1:] == lines.owner[:-1])[:, None]
        share = ((screen - start) * step).sum(axis=1) / ((step**2).sum(axis=1) + TINY)
        feet = start + np.clip(share, 0, 1)[:, None] * step
        distance = np.hypot(*(feet - screen).T)
        return int(lines.owner[distance.argmin()]) if distance.min(initial=np.inf) <= reach else None


def stroke(painter: QPainter, path: QPainterPath, colour: QColor, width: float, dashed: bool = False) -> None:
    """Draw a line in a dark casing, so that it shows on black, on white and on noise."""
    casing = QColor(CASING)
    casing.setAlphaF(CASING.alphaF() * colour.alphaF())
    painter.strokePath(path, QPen(casing, width + CASING_WIDTH, c=Qt.PenCapStyle.FlatCap))
    style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    painter.strokePath(path, QPen(colour, width, style, Qt.PenCapStyle.FlatCap))
