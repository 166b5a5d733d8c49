"""The fits that are kept on the picture."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from itertools import cycle

from PySide6.QtWidgets import QLabel

from ...engine.result import Fit
from ...files.document import Document, Edits, Pin
from ..state import choices
from ..state.session import Session
from ..state.worker import Worker
from ..widgets import theme
from ..widgets.controls import Elided, icon_button, plain
from ..widgets.layout import clear, column, dress, holding, row
from .base import Panel


def pin(session: Session, worker: Worker) -> None:
    """Pin the present fit. If it is still under way, `worker` makes it, whatever the user changes next."""
    opening = session.opening

    def add(result: tuple[Document, Fit]) -> None:
        document, fit = result
        if fit.found and session.opening is opening:
            curves = tuple(curve.xy for curve in fit.curves)
            own = fit.settings if document.is_taught else replace(fit.settings, like=document.settings.like)
            new = Pin(choices.describe(fit), curves, fit.summary, own, document.frame)
            session.edit("Pin", pinned=(*session.document.pinned, new))

    if session.fit:
        add((session.document, session.fit))
    else:
        worker.submit(session.result(), add, lambda error: session.refused.emit(str(error)))


class PinsPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.list = column(spacing=0)
        self.arrange("Pinned", (), self.list)
        self._listed: tuple[Pin, ...] = ()

    def refresh(self) -> None:
        pinned = self.session.document.pinned
        self.setVisible(bool(pinned))
        if pinned == self._listed:
            return
        self._listed = pinned
        clear(self.list)
        for each, colour in zip(pinned, cycle(theme.PINS)):
            swatch, name = (
                dress(QLabel(), styleSheet=f"background: {colour}; border-radius: 2px"),
                Elided(each.name),
            )
            swatch.setFixedSize(16, 4)
            name.setToolTip(plain(each.summary))
            back = icon_button(f"Go back to {each.name}", partial(self._return_to, each), "undo")
            remove = icon_button(f"Unpin {each.name}", partial(self._remove, each), "close")
            self.list.addWidget(holding(line := row(swatch, name, back, remove)))
            line.setStretchFactor(name, 1)

    def _return_to(self, which: Pin) -> None:
        def restored(document: Document) -> Document:
            document = replace(document, traced_on=which.page)
            return document.edited(which.settings, document.edits | {which.page: Edits.of(which.settings)})

        self.session.change("Go back to a pinned fit", restored)

    def _remove(self, which: Pin) -> None:
        self.session.edit("Unpin", pinned=tuple(each for each in self._listed if each is not which))
