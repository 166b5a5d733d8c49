"""Taking a dragged slider's edits no faster than they can be fitted."""

from __future__ import annotations

from PySide6.QtCore import QObject, Qt, QTimer

from .history import Change, History
from .live_fit import LiveFit

# Under a dragged slider, fits follow one another for SPRINT ms; then the tabs get up to GLIDE ms to catch up.
SPRINT, GLIDE = 150, 30


class Pacer(QObject):
    def __init__(self, history: History, live: LiveFit) -> None:
        super().__init__(history)
        self.history, self.live = history, live
        self.gesture: object = None  # set while a slider is held
        self._next: tuple[str, Change, object] | None = None  # its latest edit, not yet made
        self._new_data = False  # whether that edit changes the data
        self._sprint = QTimer(self, singleShot=True, interval=SPRINT)
        self._glide = QTimer(self, singleShot=True, interval=GLIDE)
        self._glide.timeout.connect(self.proceed)
        live.worker.busy_changed.connect(self.proceed, Qt.ConnectionType.QueuedConnection)

    def request(self, text: str, change: Change, gesture: object, new_data: bool) -> None:
        self._next, self._new_data = (text, change, gesture or self.gesture), new_data
        self.proceed()

    def note_fit(self) -> None:
        if not self._sprint.isActive():
            self._sprint.start()
            self._glide.start()

    def proceed(self) -> None:
        # Cancelling at every move of a slider would let no fit finish until the hand stopped.
        # But a slider that changes the data should not hold the picture back for a slow fit.
        live = self.live
        overtakes = self._new_data and live.lagging and live.shows(self.history.document)
        waits = (live.pending and not overtakes) or (live.worker.busy and self._glide.isActive())
        if self.gesture is None or not waits:
            self.flush()

    def flush(self) -> None:
        edit, self._next = self._next, None
        if edit:
            self.history.record(*edit)

    def drop(self) -> None:
        self._next = None
