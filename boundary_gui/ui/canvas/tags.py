"""The numbers and names that are written on the picture."""

from __future__ import annotations

from functools import lru_cache

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QImage, QPainter

from ...engine.base import Array
from ...engine.measures.tags import Tags
from ..widgets.viewport import Viewport, pair

MOST_TAGS = 600  # of the largest things in view; zooming in shows the rest
KEPT_TAGS = 8 * MOST_TAGS  # as images, since Qt is slow to set text
TAG_SIZE = 0.85  # of the window's letters
TAG_MARGIN, TAG_GROUND = 2, QColor(0, 0, 0, 150)
WIDEST_TAG = 160  # screen pixels


def draw_tags(painter: QPainter, view: Viewport, area: QRectF, tags: Tags) -> None:
    """The number of each thing in view that is large enough to carry it."""
    if not tags.needed:
        return
    font, ratio = painter.font(), painter.device().devicePixelRatioF()
    font.setPointSizeF(font.pointSizeF() * TAG_SIZE)
    screen, described = view.to_screen(tags.xy), font.toString()
    inside = ((screen >= (area.left(), area.top())) & (screen <= (area.right(), area.bottom()))).all(axis=1)
    least = QFontMetrics(font).horizontalAdvance(str(len(tags.texts)).zfill(2)) + 2 * TAG_MARGIN
    roomy = tags.room * np.sqrt(abs(view.scale.prod())) >= least
    for k in np.flatnonzero(inside & roomy)[:MOST_TAGS].tolist():
        image, middle = _tag(tags.texts[k], described, ratio)
        inset = middle if k < len(tags.polygons) else middle * (0, 2)  # a front's stands beside it
        painter.drawImage(QPointF(*(screen[k] - inset).round()), image)


@lru_cache(KEPT_TAGS)
def _tag(text: str, described: str, ratio: float) -> tuple[QImage, Array]:
    """White on a dark plate, which reads on any ground; and its middle."""
    (font := QFont()).fromString(described)
    metrics = QFontMetrics(font)
    text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, WIDEST_TAG)
    box = QRectF(0, 0, metrics.horizontalAdvance(text) + 2 * TAG_MARGIN, metrics.height())
    image = QImage((box.size() * ratio).toSize(), QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(ratio)
    image.fill(0)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(TAG_GROUND)
        painter.drawRoundedRect(box, TAG_MARGIN, TAG_MARGIN)
        painter.setPen(QColor("white"))
        painter.setFont(font)
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
    return image, pair(box.center())
