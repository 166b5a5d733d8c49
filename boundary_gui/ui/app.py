"""Starting the window."""

from __future__ import annotations

import gc
import sys
import time
import traceback
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QEvent, QObject, QTimer, QUrl
from PySide6.QtGui import QDesktopServices, QFileOpenEvent
from PySide6.QtWidgets import QApplication

from .shell.window import Window
from .state.recovery import data_folder
from .state.worker import Worker
from .widgets import icons

# Each call into Qt must win the interpreter back from a worker; at Python's 5 ms a repaint takes a second.
SWITCH_INTERVAL = 2e-4  # seconds
COLLECT_EVERY = 1000  # ms
FIRST_PAINT = 100  # ms left to the first paint before the slow imports begin
COLLECTIONS = 3  # of one generation, before the next older is collected too
LONGEST_DETAIL = 200  # characters of an error that the notice shows


def application() -> QApplication:
    app = QApplication.instance() or QApplication(sys.argv[:1])
    assert isinstance(app, QApplication)
    app.setApplicationName("Boundary")
    app.setOrganizationName("boundary-gui")
    app.setDesktopFileName("boundary-gui")
    app.setStyle("Fusion")
    app.setWindowIcon(icons.application())
    sys.setswitchinterval(SWITCH_INTERVAL)
    return app


def start(path: str | None = None) -> Window:
    """A window that is showing, in an application whose event loop is still to be run."""
    gc.disable()  # a collection on a worker's thread could destroy Qt's objects there
    app, window = application(), Window()
    sys.excepthook = partial(report, window)
    collector = QTimer(window)
    collector.timeout.connect(collect)
    collector.start(COLLECT_EVERY)
    if sys.platform == "darwin":
        app.installEventFilter(_Finder(window))
    window.closed.connect(partial(app.exit, 0))
    window.show()
    window.offer_recovery()
    if path:
        window.filing.open(Path(path))
    QTimer.singleShot(
        FIRST_PAINT, window, partial(Worker(window).submit, _warm_up, lambda _: gc.freeze(), bool)
    )
    return window


def run(path: str | None) -> int:
    window = start(path)
    status = QApplication.exec()
    window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    return status


def collect() -> None:
    """What Python's own collector would do by now."""
    young, middle, old = gc.get_count()
    if young > gc.get_threshold()[0]:
        gc.collect(2 if old >= COLLECTIONS else 1 if middle >= COLLECTIONS else 0)


def report(
    window: Window, kind: type[BaseException], error: BaseException, trace: TracebackType | None
) -> None:
    """Log and show an unexpected exception, and keep a spare copy of the work."""
    if isinstance(error, KeyboardInterrupt):
        window.close()
        return
    text, log = "".join(traceback.format_exception(kind, error, trace)), data_folder() / "errors.log"
    if sys.stderr:
        sys.stderr.write(text)
    with suppress(OSError):
        log.parent.mkdir(parents=True, exist_ok=True)
        with log.open("a", encoding="utf-8", errors="replace") as stream:
            stream.write(f"{time.strftime('%Y-%m-%d %H:%M:%S')}\n{text}\n")
    window.session.give_up()
    window.recovery.soon()
    show_log = partial(QDesktopServices.openUrl, QUrl.fromLocalFile(log))
    detail = " ".join(str(error).split())[:LONGEST_DETAIL]
    window.notice.say(
        f"Something went wrong ({kind.__name__}: {detail}). Your work is safe.", {"Show the log": show_log}
    )


def _warm_up() -> None:
    """Import what the first fit and the first plot need, while the user is still choosing."""
    from ..engine import explain  # noqa: F401
    from .widgets import graph  # noqa: F401


class _Finder(QObject):
    """macOS passes a double-clicked file as an event, not as an argument."""

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self.filing = window.filing

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):
            self.filing.open(Path(event.file()))
        return False
