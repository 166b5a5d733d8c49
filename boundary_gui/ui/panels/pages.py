"""The bar that steps through a stack."""

from __future__ import annotations

from PySide6.QtGui import QAction

from ..state.history import BROWSING
from ..state.paging import count_pages, turn
from ..state.session import Session
from ..widgets.controls import button, icon_button, label
from ..widgets.dial import Dial
from ..widgets.layout import row
from ..widgets.numbers import NumberBox
from .base import Panel


class PageBar(Panel):
    def __init__(self, session: Session, batch: QAction) -> None:
        super().__init__(session)
        self.page, self.total = Dial("Page", NumberBox(whole=True)), label(style="faint")
        back = icon_button("Previous page (Page Up)", lambda: self.step(-1), "previous")
        on = icon_button("Next page (Page Down)", lambda: self.step(1), "next")
        self.all = button("Fit every page…", batch.trigger, tip="Apply these settings to the whole stack")
        self.setLayout(line := row(label("Page"), back, on, self.page, self.total, self.all, margin=4))
        line.setContentsMargins(10, 3, 8, 3)
        line.setStretchFactor(self.page, 1)
        self.page.moved.connect(lambda page: turn(session, page))
        self.page.slider.sliderPressed.connect(lambda: session.hold(BROWSING))
        self.page.slider.sliderReleased.connect(session.release)

    def refresh(self) -> None:
        pages = count_pages(self.session)
        self.setVisible(pages > 1)
        self.page.box.limits = (1, pages)
        self.page.display(self.session.document.reading.page, (1, pages))
        self.total.setText(f"of {pages}")

    def step(self, by: int) -> None:
        turn(self.session, self.session.document.reading.page + by)
