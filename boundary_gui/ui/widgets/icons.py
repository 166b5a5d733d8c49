"""One set of line icons on a 24-unit grid, drawn in the theme's colours."""

from __future__ import annotations

from PySide6.QtCore import QByteArray, QObject, Qt
from PySide6.QtGui import QAction, QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QAbstractButton

from . import theme

SIZE = 20
_BOX = "M6 4h12a2 2 0 0 1 2 2v12a2 2 0 0 1-2 2H6a2 2 0 0 1-2-2V6a2 2 0 0 1 2-2z"


def _ring(x: float, y: float, radius: float) -> str:
    return f"M{x - radius} {y}a{radius} {radius} 0 1 0 {2 * radius} 0a{radius} {radius} 0 1 0 {-2 * radius} 0"


PATHS = {
    "pan": "M12 3v18M3 12h18M9.5 5.5 12 3l2.5 2.5M9.5 18.5 12 21l2.5-2.5M5.5 9.5 3 12l2.5 2.5"
    "M18.5 9.5 21 12l-2.5 2.5",
    "brush": "M20.5 3.5C17 5 12 10 10 13l2 2c3-2 7-8 8.5-11.5zM9 14.5c-4 0-3 4-5.5 5.5 4 1.5 8 0 7.5-3.5",
    "eraser": "M9 20l-5.5-5.5L14 4l7 7-9 9zM8.5 9.5l7 7M12 20h8",
    "ellipse": "M3 12a9 7 0 1 0 18 0a9 7 0 1 0-18 0",
    "polygon": "M10 3.5 20.5 8l-2 12-9-3.5L3.5 12z",
    "horizon": _BOX + "M4 14c4-7 6-2 8-1s5 2 8-3",
    "layers": _BOX + "M4 9.5c5-3 9 3 16 0M4 15c5-3 9 3 16 0",
    "outline": "M4 12c0-6 4-8 8-7.5s9 2 8 8-5 4-8 6.5S4 18 4 12z",
    "regions": "M3 9c0-6 8-7 10-3s-2 4-3 7-7 2-7-4z" + _ring(17, 17, 3.8) + _ring(19, 7, 1.5),
    "objects": "M12 8.3a5.7 5.7 0 1 0 0 7.4a5.7 5.7 0 1 0 0-7.4v7.4",
    "pen": "M3 11c4-7 6-3 9-1s6 1 9-4M4 20l4-6M10 20l3.5-5M16 20l4-6",
    "point": _ring(7, 8, 3) + "M14 13l6 6M20 13l-6 6",
    "exclude": _BOX + "M4 13l9-9M5 19 19 5M11 20l9-9",
    "crop": "M7 3v14h14M3 7h14v14",
    "mark": "M3 20c3-5 7-2 9-8s5-6 9-8M4 9l4-4M16 20l4-4M16 16l4 4",
    "trace": "M3 20C6 9 10 19 13 12M13 12l1-4 5-5 3 3-5 5z",
    "mend": "M2.5 17h4M17.5 17h4M6.5 17c3 0 2-10 5.5-10s2.5 10 5.5 10M10.5 17h.1M13.5 17h.1",
    "delete": "M4 7h16M9.5 7V4h5v3M6 7l1 13h10l1-13M10 11v5M14 11v5",
    "scale": "M3 8h18v8H3zM7.5 8v3M12 8v4.5M16.5 8v3",
    "open": "M3 19V5h6l2 3h8v3M3 19l3-8h16l-3 8z",
    "save": "M4 4h13l3 3v13H4zM8 4v5h7V4M8 20v-6h8v6",
    "undo": "M8 5 4 9l4 4M4 9h11a5 5 0 0 1 0 10h-5",
    "redo": "M16 5l4 4-4 4M20 9H9a5 5 0 0 0 0 10h5",
    "overlay": "M2 12c5-9 15-9 20 0-5 9-15 9-20 0z" + _ring(12, 12, 2.8),
    "whole": "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
    "pin": "M8 3.5h8M9.5 3.5v6L6 15h12l-3.5-5.5v-6M12 15v6",
    "noise": _BOX + _ring(8.5, 8.5, 0.5) + _ring(12, 12, 0.5) + _ring(15.5, 15.5, 0.5),
    "auto": "M10 6l2 5.5 5.5 2-5.5 2-2 5.5-2-5.5-5.5-2 5.5-2zM18.5 3v5M16 5.5h5",
    "close": "M7 7l10 10M17 7 7 17",
    "previous": "M14.5 6l-6 6 6 6",
    "next": "M9.5 6l6 6-6 6",
}


def icon(name: str) -> QIcon:
    result, colours = QIcon(), theme.current()
    for mode, stroke in ((QIcon.Mode.Normal, colours.text), (QIcon.Mode.Disabled, colours.disabled)):
        svg = QSvgRenderer(
            QByteArray(
                f'<svg viewBox="0 0 24 24"><path d="{PATHS[name]}" fill="none" stroke="{stroke}" '
                'stroke-width="1.7" stroke-linecap="round" stroke-linejoin="round"/></svg>'.encode()
            )
        )
        for scale in (1, 2):
            pixmap = QPixmap(SIZE * scale, SIZE * scale)
            pixmap.fill(Qt.GlobalColor.transparent)
            with QPainter(pixmap) as painter:
                svg.render(painter)
            result.addPixmap(pixmap, mode)
    return result


def assign(owner: QAction | QAbstractButton, name: str) -> None:
    """Give `owner` an icon that `refresh` will keep in step with the theme."""
    owner.setProperty("icon_name", name)
    owner.setIcon(icon(name))


def refresh(root: QObject) -> None:
    for child in root.findChildren(QObject):
        if isinstance(child, QAction | QAbstractButton) and (name := child.property("icon_name")):
            child.setIcon(icon(name))


def application() -> QIcon:
    return QIcon(str(theme.IMAGES / "icon.svg"))
