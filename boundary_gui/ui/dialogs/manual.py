"""The pages under docs/, shown with no network."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices, QImage, QTextCursor, QTextDocument, QTextFrameFormat, QTextTable
from PySide6.QtWidgets import QDialog, QListWidget, QTextBrowser, QWidget

from ..widgets import theme
from ..widgets.layout import dress, row, rule

FIRST = ("first-fit.md", "window.md")
PICTURE_WIDTH = 700


def pages() -> dict[Path, str]:
    """Each page with its title. A wheel holds them in the package, and a checkout beside it."""
    package = Path(__file__).resolve().parents[2]
    folder = package / "docs" if (package / "docs").is_dir() else package.parent / "docs"
    titles = {path: path.read_text("utf-8").partition("\n")[0].strip("# ") for path in folder.glob("*.md")}
    return dict(sorted(titles.items(), key=lambda item: (item[0].name not in FIRST, item[1])))


class _Browser(QTextBrowser):
    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        if kind != QTextDocument.ResourceType.ImageResource.value:
            return super().loadResource(kind, name)
        image, ratio = QImage(self.source().resolved(QUrl(name)).toLocalFile()), self.devicePixelRatioF()
        if not image.isNull():
            width = round(min(image.width(), PICTURE_WIDTH) * ratio)
            image = image.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
            image.setDevicePixelRatio(ratio)
        return image

    def typeset(self) -> None:
        """Give Qt's cramped rendering of Markdown room to breathe."""
        document = self.document()
        document.setDocumentMargin(20)
        block = document.begin()
        while block.isValid():
            cursor, style = QTextCursor(block), block.blockFormat()
            if style.headingLevel():
                style.setTopMargin(18)
                style.setBottomMargin(8)
            elif style.nonBreakableLines():
                style.setBackground(theme.colour(theme.current().window))
                style.setNonBreakableLines(False)
            cursor.setBlockFormat(style)
            block = block.next()
        for frame in document.rootFrame().childFrames():
            if isinstance(frame, QTextTable):
                grid = frame.format()
                grid.setBorderCollapse(True)
                grid.setBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
                grid.setBorderBrush(theme.colour(theme.current().line))
                grid.setCellPadding(5)
                grid.setTopMargin(6)
                grid.setBottomMargin(6)
                frame.setFormat(grid)


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Boundary manual")
        self.pages = pages()
        self.contents = dress(QListWidget(), accessibleName="Contents", wordWrap=True)
        self.contents.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * 30))
        self.contents.addItems(list(self.pages.values()))
        self.page = dress(_Browser(openLinks=False), accessibleName="Page")
        self.setLayout(row(self.contents, rule(Qt.Orientation.Vertical), self.page, spacing=0))
        self.resize(PICTURE_WIDTH + self.contents.width() + 70, 640)
        self.contents.currentRowChanged.connect(self._turn)
        self.page.anchorClicked.connect(self._follow)
        self.contents.setCurrentRow(0)

    def _turn(self, place: int) -> None:
        self.page.setSource(QUrl.fromLocalFile(list(self.pages)[place]))
        self.page.typeset()

    def _follow(self, link: QUrl) -> None:
        target = self.page.source().resolved(link)
        if not target.isLocalFile():
            QDesktopServices.openUrl(target)
        elif (path := Path(target.toLocalFile())) in self.pages:
            self.contents.setCurrentRow(list(self.pages).index(path))
            self._scroll_to(target.fragment())

    def _scroll_to(self, anchor: str) -> None:
        document = self.page.document()
        block = document.begin()
        while anchor and block.isValid():
            if block.blockFormat().headingLevel() and _letters(block.text()) == _letters(anchor):
                top = document.documentLayout().blockBoundingRect(block).top()
                self.page.verticalScrollBar().setValue(round(top))
            block = block.next()


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))
