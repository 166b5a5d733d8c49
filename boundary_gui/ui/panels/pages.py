"""The strip of a series' frames."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractListModel, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QWheelEvent
from PySide6.QtWidgets import QListView, QSizePolicy, QStyledItemDelegate, QStyleOptionViewItem

from ...engine.base import InputError
from ...files.batch.frames import frames_of
from ...files.document import Document
from ...files.readers import read
from ..canvas.overlay import FIT
from ..state.scene import build
from ..state.session import Session
from ..state.worker import Worker
from ..widgets import theme
from ..widgets.controls import icon_button, label, plain
from ..widgets.layout import row
from ..widgets.lines import Polylines
from ..widgets.numbers import NumberBox
from ..widgets.raster import GREYS
from ..widgets.sheet import ROOT, Index
from ..widgets.viewport import Viewport
from .base import Panel

CELL, INSET, BADGE, SCROLL_BAR = QSize(68, 52), 3, 15, 12  # screen pixels
DETAIL = 2  # pixels of a thumbnail to one of the screen, for dense screens


class _Frames(QAbstractListModel):
    def __init__(self, strip: Strip) -> None:
        super().__init__(strip)
        self.strip, self.names = strip, list[str]()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.names)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        flag = self.strip.flag(index.row() + 1)
        text = self.names[index.row()] + f": {flag}" * bool(flag)
        return {Qt.ItemDataRole.ToolTipRole: plain(text), Qt.ItemDataRole.AccessibleTextRole: text}.get(
            Qt.ItemDataRole(role)
        )


class _Cell(QStyledItemDelegate):
    def __init__(self, strip: Strip) -> None:
        super().__init__(strip)
        self.strip = strip

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return CELL

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        painter.save()
        self.strip.draw(painter, QRectF(self.strip.visualRect(index).topLeft(), CELL), index.row() + 1)
        painter.restore()


class Strip(QListView):
    """A thumbnail of each frame with its curves. Only those in sight are read."""

    def __init__(self, session: Session) -> None:
        super().__init__(flow=QListView.Flow.LeftToRight, uniformItemSizes=True)
        self.setAccessibleName("Frames")
        self.session, self._reader, self._frames = session, Worker(self), _Frames(self)
        self._pictures: dict[int, QImage] = {}  # null if the frame has none
        self._basis: tuple[Any, ...] = ()
        self._shown = 0
        self.setModel(self._frames)
        self.setItemDelegate(_Cell(self))
        self.setFixedHeight(CELL.height() + SCROLL_BAR)
        self.setFrameShape(QListView.Shape.NoFrame)
        self.setStyleSheet("QListView { background: transparent }")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSelectionMode(QListView.SelectionMode.NoSelection)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        for signal in (self.pressed, self.entered):  # the second comes only while the button is held
            signal.connect(lambda index: session.turn(index.row() + 1))
        session.series.changed.connect(self.viewport().update)

    def refresh(self) -> None:
        document = self.session.document
        if self._basis != (basis := (self.session.opening, document.frames, document.reading.channel)):
            self._reader.cancel()
            self._basis, self._pictures, self._shown = basis, {}, 0
            self._frames.beginResetModel()
            self._frames.names = [
                f"{each.path.name}, page {each.page}" if each.pages > 1 else each.path.name
                for each in frames_of(document)
            ]
            self._frames.endResetModel()
        if self._shown != document.frame and self.isVisible():
            self._shown = document.frame
            self.scrollTo(self._frames.index(document.frame - 1))
        self.viewport().update()

    def flag(self, frame: int) -> str:
        series = self.session.series
        return (
            series.results.trend.flags.get(frame, "") if series.results.trend and not series.outdated else ""
        )

    def draw(self, painter: QPainter, cell: QRectF, frame: int) -> None:
        area, colours, series = (
            cell.adjusted(INSET, INSET, -INSET, -INSET),
            theme.current(),
            self.session.series,
        )
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        painter.fillRect(area, QColor(colours.canvas))
        if frame in self._pictures:
            painter.drawImage(area, self._pictures[frame])
        elif not self._reader.busy:  # its answer repaints the strip, which then asks for the next
            take = partial(self._take, frame)
            self._reader.submit(
                partial(_picture, self.session.document.on_page(frame)), take, lambda _: take(QImage())
            )
        outcome = None if series.outdated else series.results.outcomes.get(frame)
        if outcome and outcome.shape and outcome.sketch:
            lines = Polylines.of([np.array(line) for line in outcome.sketch])
            lines.draw(painter, _view(outcome.shape, area), area, FIT.colour, 1)
        font = painter.font()
        font.setPixelSize(BADGE - 4)
        painter.setFont(font)
        width = painter.fontMetrics().horizontalAdvance(str(frame)) + 6
        badges = [
            (QRectF(area.left(), area.bottom() - BADGE, width, BADGE), str(frame), "#b0000000", "white")
        ]
        if self.flag(frame):
            badges.append(
                (QRectF(area.right() - BADGE, area.top(), BADGE, BADGE), "!", theme.YELLOW, "black")
            )
        for box, text, ground, ink in badges:
            painter.fillRect(box, QColor(ground))
            painter.setPen(QColor(ink))
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
        if frame == self.session.document.frame:
            painter.setPen(QPen(QColor(colours.accent), INSET))
            painter.drawRect(area.adjusted(-1, -1, 1, 1))

    def wheelEvent(self, event: QWheelEvent) -> None:
        bar, turned = self.horizontalScrollBar(), event.angleDelta()
        bar.setValue(bar.value() - turned.x() - turned.y())

    def _take(self, frame: int, picture: QImage) -> None:
        self._pictures[frame] = picture
        self.viewport().update()


def _view(shape: tuple[int, ...], area: QRectF) -> Viewport:
    return Viewport.showing((0, 0, shape[1], shape[0]), area, square=True, y_up=False)


def _picture(document: Document) -> QImage:
    scene = build(Document(read(str(document.source), document.reading)), None)
    if not scene.raster:
        raise InputError("Points have no picture.")
    image = QImage((CELL - QSize(2 * INSET, 2 * INSET)) * DETAIL, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(0)
    with QPainter(image) as painter:
        area = QRectF(image.rect())
        scene.raster.draw(painter, _view(scene.raster.shape, area), area, GREYS, scene.span)
    return image


class PageBar(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.strip, self.page, self.total = (
            Strip(session),
            NumberBox("Frame", whole=True),
            label(style="faint"),
        )
        self.page.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * 7))
        back = icon_button("Previous frame (Page Up)", lambda: self.step(-1), "previous")
        on = icon_button("Next frame (Page Down)", lambda: self.step(1), "next")
        self.setLayout(line := row(self.strip, back, self.page, self.total, on, spacing=4))
        line.setContentsMargins(4, 3, 4, 0)
        line.setStretchFactor(self.strip, 1)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.page.entered.connect(session.turn)

    def refresh(self) -> None:
        document = self.session.document
        self.setVisible(document.frames > 1)
        self.page.limits = (1, document.frames)
        self.page.display(document.frame)
        self.total.setText(f"of {document.frames}")
        self.strip.refresh()

    def step(self, by: int) -> None:
        """A frame that could not be read is stepped over the next time."""
        frame = self.session.document.frame + by
        self.session.turn(frame + by if frame == self.session.unreadable else frame)
