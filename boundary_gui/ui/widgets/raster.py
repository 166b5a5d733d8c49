"""Images of any size and type, drawn in a time that depends only on the screen."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QImage, QPainter

from ...engine.base import Array, Frame
from ...engine.progress import report
from .viewport import Viewport

DENSEST = 1.5  # samples to a screen pixel; bilinear drawing would skip some of any more than 2
SHARP = 3  # screen pixels to a sample, from which samples are drawn as plain squares
CHUNK = 1 << 22  # pixels averaged between chances to cancel
TAIL = 0.005  # share of the pixels that may clip at each end, so that hot pixels do not set the range
SHADES = 255  # entries of a colour table, after the clear one
COARSEST = 16  # samples along the longer side of the last level
SAMPLED = 256  # rows and columns, about, from which the range is judged


def ramp(*stops: QColor) -> list[int]:
    """A colour table through the stops. Entry 0 is clear, for missing values."""
    at = np.linspace(0, len(stops) - 1, SHADES)
    channels = np.array([(c.blue(), c.green(), c.red(), c.alpha()) for c in stops]).T
    table = np.stack([np.interp(at, range(len(stops)), channel) for channel in channels], axis=1)
    return [0, *(table.round().astype(np.int64) << (0, 8, 16, 24)).sum(axis=1).tolist()]


GREYS = ramp(QColor("black"), QColor("white"))
TWO_TONE = ramp(QColor("#2b303a"), QColor("#c6ccd5"))  # pure black-and-white noise would outshout the curve


@dataclass(frozen=True, eq=False)
class Pyramid:
    """An image that tiles a frame, then its means over blocks of 2, 4, 8... pixels a side.

    A third axis, if it has one, holds red, green and blue.
    """

    levels: tuple[Array, ...]
    frame: Frame

    @staticmethod
    def of(values: Array, frame: Frame) -> Pyramid:
        levels = [values]
        while max(levels[-1].shape[:2]) > COARSEST:
            levels.append(_halved(levels[-1]))
        return Pyramid(tuple(levels), frame)

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.levels[0].shape[:2])

    def draw(
        self, painter: QPainter, view: Viewport, area: QRectF, table: list[int], span: tuple[float, float]
    ) -> None:
        """Draw what falls in `area`, with the values of `span` at the ends of the table or the colours."""
        grid = view.of_grid(self.frame, self.shape)
        zoom = np.abs(grid.scale).max() * painter.device().devicePixelRatioF()
        level = int(np.clip(np.ceil(-np.log2(zoom * DENSEST)), 0, len(self.levels) - 1))
        grid = Viewport(grid.scale * 2**level, grid.offset)
        x0, y0, x1, y1 = (max(int(each), 0) for each in grid.frame(area))
        part = self.levels[level][y0 : y1 + 2, x0 : x1 + 2]
        if not part.size:
            return
        image = _image(_indices(part, *span), table)
        painter.save()
        painter.setClipRect(view.rect(self.frame) & area)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, bool(zoom < SHARP))
        painter.setTransform(grid.transform, True)
        painter.drawImage(QPointF(x0, y0), image)
        painter.restore()


def usual_span(values: Array, extremes: tuple[float, float]) -> tuple[float, float]:
    """The values to show as black and as white."""
    rows, columns = (size // SAMPLED | 1 for size in values.shape[:2])
    some = values[::rows, ::columns].astype(float)
    some = np.sort(some[np.isfinite(some)])  # numpy's percentile would delay the first paint by an import
    tail = int(TAIL * some.size)
    low, high = some[[tail, -1 - tail]].tolist() if some.size else (0, 0)
    if low == high:
        low, high = extremes
    return (low, high) if low < high else (low - 1 - abs(low), high + 1 + abs(high))


def _halved(values: Array) -> Array:
    rows, columns, *colours = values.shape
    result = np.empty(((rows + 1) // 2, (columns + 1) // 2, *colours), np.result_type(values, np.float32))
    step = max(CHUNK // columns // 2, 1)
    for start in range(0, len(result), step):
        report()
        part = values[2 * start : 2 * (start + step)]
        if len(part) % 2 or columns % 2:
            part = np.pad(part, ((0, len(part) % 2), (0, columns % 2), (0, 0))[: part.ndim], "edge")
        with np.errstate(invalid="ignore", over="ignore"):
            pairs = np.add(part[::2], part[1::2], dtype=result.dtype)
            result[start : start + step] = (pairs[:, ::2] + pairs[:, 1::2]) / 4
    return result


def _image(indices: Array, table: list[int]) -> QImage:
    rows, columns = indices.shape[:2]
    if indices.ndim == 2:
        image = QImage(indices.data, columns, rows, columns, QImage.Format.Format_Indexed8)
        image.setColorTable(table)
    else:
        pixels = np.dstack([indices, np.where(indices[..., 0], np.uint8(255), np.uint8(0))])
        image = QImage(pixels.data, columns, rows, 4 * columns, QImage.Format.Format_RGBA8888)
    return image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)


def _indices(values: Array, low: float, high: float) -> Array:
    with np.errstate(invalid="ignore", over="ignore"):
        scaled = np.subtract(values, low, dtype=np.result_type(values, np.float32), order="C")
        scaled *= (SHADES - 1) / (high - low)
    scaled += 1.5  # past the clear entry, and to the nearest
    np.clip(scaled, 1, SHADES, out=scaled)
    scaled[np.isnan(scaled)] = 0
    return np.asarray(scaled.astype(np.uint8))
