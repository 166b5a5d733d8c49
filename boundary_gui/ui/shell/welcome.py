"""The empty window: open, draw, or pick an example."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QAction, QImage, QPainter, QPainterPath, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QLabel, QPushButton, QScrollArea

from ...engine.evidence.points import Points
from ..canvas.scatter import draw_points
from ..state.examples import JOBS, TEXTBOOK, Example
from ..state.filing import recent
from ..state.scene import UNIT_SQUARE, with_data
from ..widgets import icons, theme
from ..widgets.controls import button, label, plain
from ..widgets.layout import clear, column, holding, row
from ..widgets.raster import GREYS, TWO_TONE, Pyramid, usual_span
from ..widgets.viewport import Viewport

THUMBNAIL = QSize(168, 112)
MOST_RECENT = 5  # files, which fill one line
THUMBNAIL_POINTS, THUMBNAIL_MARK = 600, 3.5  # how many are drawn, and how wide


class Card(QPushButton):
    def __init__(self, example: Example, show: Callable[[Example], object]) -> None:
        super().__init__()
        self.clicked.connect(lambda: show(example))
        self.setObjectName("card")
        self.setAccessibleName(example.title)
        self.setToolTip(example.lesson)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.example = example
        self._thumbnail: QImage | None = None
        self.setLayout(
            lines := column(label(example.title, "heading"), label(example.blurb, "faint"), spacing=1)
        )
        lines.setContentsMargins(10, THUMBNAIL.height() + 8, 4, 8)
        self.setFixedSize(THUMBNAIL.width() + 2, lines.sizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self._thumbnail is None:
            self._thumbnail = _thumbnail(self.example, self.devicePixelRatioF())
        corners = QPainterPath()
        corners.addRoundedRect(QRectF(self.rect()).adjusted(1, 1, -1, -1), 7, 7)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setClipPath(corners)
            painter.drawImage(1, 1, self._thumbnail)


def _thumbnail(example: Example, ratio: float) -> QImage:
    image = QImage(THUMBNAIL * ratio, QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(ratio)
    image.fill(theme.colour("#808896", 30))
    area, sample = QRectF(0, 0, THUMBNAIL.width(), THUMBNAIL.height()), with_data(example.make(), None).sample
    view = Viewport.showing(UNIT_SQUARE, area, square=False, y_up=isinstance(sample, Points))
    with QPainter(image) as painter:
        if isinstance(sample, Points):
            few = Points(*(each[:THUMBNAIL_POINTS] for each in (sample.x, sample.y, sample.label)))
            draw_points(painter, view, area, few, THUMBNAIL_MARK)
        else:
            table = TWO_TONE if sample.max() == 1 else GREYS
            Pyramid.of(sample, UNIT_SQUARE).draw(painter, view, area, table, usual_span(sample, (0, 1)))
    return image


class Welcome(QScrollArea):
    def __init__(
        self,
        open_file: QAction,
        draw: QAction,
        show: Callable[[Example], object],
        reopen: Callable[[Path], object],
    ) -> None:
        super().__init__(widgetResizable=True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._reopen, self._recent = reopen, row()
        logo = QLabel(pixmap=icons.application().pixmap(QSize(60, 60), self.devicePixelRatioF()))
        self.open, self.draw = (
            button("Open a file…", open_file.trigger),
            button("Draw your own", draw.trigger),
        )
        self.open.setObjectName("primary")
        for each in (self.open, self.draw):
            each.setMinimumSize(130, 34)
        title = column(
            label("Boundary", "title"), label("Find the boundary in a noisy image", "faint"), spacing=0
        )
        self.recent = holding(row(label("Recent", "heading"), self._recent, None, spacing=12))
        shelves = (
            column(
                label(heading, "heading"),
                row(*(Card(each, show) for each in examples), spacing=12),
                spacing=8,
            )
            for heading, examples in (("Try a job", JOBS), ("See how it works", TEXTBOOK))
        )
        hint = label("You can also drop an image or a table of points here, or paste a picture.", "faint")
        hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        head = row(logo, title, None, self.open, self.draw, spacing=12)
        page = column(head, self.recent, *shelves, hint, spacing=20)
        self.setWidget(holding(column(None, row(None, page, None), None, margin=12)))

    def showEvent(self, event: QShowEvent) -> None:
        clear(self._recent)
        for path in map(Path, recent()[:MOST_RECENT]):
            name = self.fontMetrics().elidedText(path.name, Qt.TextElideMode.ElideMiddle, THUMBNAIL.width())
            self._recent.addWidget(
                button(name.replace("&", "&&"), partial(self._reopen, path), tip=plain(str(path)))
            )
        self.recent.setVisible(self._recent.count() > 0)
