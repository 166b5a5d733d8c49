"""What the panels have in common."""

from __future__ import annotations

from PySide6.QtWidgets import QWidget

from ..state.session import Session
from ..widgets.controls import label
from ..widgets.dial import Dial
from ..widgets.layout import Part, column, row


class Panel(QWidget):
    """A titled group of controls that holds no state: `refresh` sets them all from the session."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        for signal in (session.changed, session.shown, session.fitted, session.explained, session.lagged):
            signal.connect(self.refresh)

    def arrange(self, title: str, beside: tuple[Part, ...], *parts: Part) -> None:
        self.setAccessibleName(title)
        heading = [row(label(title, "heading"), None, *beside)] if title else []
        self.setLayout(layout := column(*heading, *parts))
        layout.setContentsMargins(12, 8 if title else 0, 12, 6)

    def glide(self, *dials: Dial) -> None:
        """Make each drag of these sliders one step of the history."""
        for dial in dials:
            dial.slider.sliderPressed.connect(self.session.hold)
            dial.slider.sliderReleased.connect(self.session.release)
            dial.slider.sliderReleased.connect(self.refresh)

    def refresh(self) -> None:
        raise NotImplementedError
