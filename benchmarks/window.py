"""How quickly the window answers on a large image: python benchmarks/window.py [--side N] [--rounds N].

It drives a real window with mouse events. With no display, set QT_QPA_PLATFORM=offscreen.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import tifffile
from PySide6.QtCore import QEvent, QEventLoop, QObject, QPoint, QPointF, QSettings, QStandardPaths, Qt, QTimer
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from boundary_gui.engine import simulation
from boundary_gui.ui import app

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
MOUSE_PERIOD = 8  # ms between the moves of an ordinary mouse
GESTURE = 2.0  # seconds
STOP_AT_FIRST_PAINT = """
import os
from PySide6.QtCore import QEvent, QObject, QStandardPaths, QTimer
from PySide6.QtWidgets import QApplication
QStandardPaths.setTestModeEnabled(True)
class Stop(QObject):
    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.Paint:
            QTimer.singleShot(0, lambda: os._exit(0))
        return False
{}
window.installEventFilter(Stop(window))
QApplication.exec()
"""
STARTS = (
    "import boundary_gui.cli; from boundary_gui.ui import app; window = app.start()",
    "import pyqtgraph as pg; pg.mkQApp(); plot = pg.PlotWidget(); plot.show(); window = plot.viewport()",
)


def say(name, value, unit, aim=""):
    print(f"{name:58}{value:8.3g} {unit:10}{aim}", flush=True)


def first_paint(cache):
    # Both start from compiled modules, as an installed program does; the first round compiles them.
    times, env = [[], []], os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": cache}
    for _ in range(10):
        for code, spent in zip(STARTS, times):
            start = time.perf_counter()
            subprocess.run([sys.executable, "-c", STOP_AT_FIRST_PAINT.format(code)], check=True, env=env)
            spent.append(time.perf_counter() - start)
    ours, empty = (statistics.median(spent[1:]) for spent in times)
    say("First paint", ours, "s")
    say("  over that of an empty pyqtgraph window", ours / empty, "times", "at most 1.5")


class Probe(QObject):
    """Runs the event loop, and counts the picture's frames, the fits and the longest stall."""

    def __init__(self, window):
        super().__init__(window)
        self.window, self.frames, self.fits, self.stall = window, 0, 0, 0.0
        window.canvas.installEventFilter(self)
        window.session.fitted.connect(self.count_fit)

    def eventFilter(self, watched, event):
        self.frames += event.type() == QEvent.Type.Paint
        return False

    def count_fit(self):
        self.fits += 1

    def run(self, until, each=lambda seconds: None):
        self.frames, self.fits, self.stall = 0, 0, 0.0
        start = last = time.perf_counter()
        loop, timer = QEventLoop(), QTimer(interval=MOUSE_PERIOD, timerType=Qt.TimerType.PreciseTimer)

        def tick():
            nonlocal last
            now = time.perf_counter()
            self.stall, last = max(self.stall, now - last), now
            loop.quit() if until(now - start) else each(now - start)

        timer.timeout.connect(tick)
        timer.start()
        loop.exec()
        timer.stop()
        return time.perf_counter() - start

    def settle(self):
        return self.run(lambda _: not self.window.busy)

    def drag(self, widget, path):
        """Drag along `path(t)` for t from 0 to 1. Returns the frames and the fits shown in a second."""
        QTest.mousePress(widget, LEFT, PLAIN, path(0))
        spent = self.run(lambda t: t > GESTURE, lambda t: QTest.mouseMove(widget, path(t / GESTURE)))
        rates = self.frames / spent, self.fits / spent
        self.run(lambda _: QTest.mouseRelease(widget, LEFT, PLAIN, path(1)) or True)
        self.settle()
        return rates


def opening(probe, path):
    window, seen = probe.window, {}

    def note(seconds):
        for name, there in (("picture", window.session.scene), ("pilot", window.layers.rough)):
            if there:
                seen.setdefault(name, seconds)
        if window.session.fit:
            seen.setdefault("fit", seconds)

    window.filing.open(path)
    seen.setdefault("fit", probe.run(lambda _: not window.busy, note))
    for name, seconds in seen.items():
        say(f"From opening the file to its {name}", seconds, "s")
    say("  longest stall of the event loop", 1000 * probe.stall, "ms", "under 100")
    return seen["fit"] - seen["picture"]


def cancelling(probe, duration):
    session, waits = probe.window.session, []
    for share in np.linspace(0.05, 0.9, 10):
        session.configure("Seed", seed=session.settings.seed + 1)
        probe.run(lambda seconds, share=share: seconds > share * duration)
        session.cancel()
        session.worker.submit(lambda: None, bool, bool)  # runs once the fit has let go of the thread
        waits.append(probe.settle())
    say("Longest wait for a cancelled fit to stop, of 10", 1000 * max(waits), "ms", "under 250")
    session.retry()
    probe.settle()


def gestures(probe):
    window, canvas = probe.window, probe.window.canvas
    for name, dial in (
        ("partition size", window.space.fit.pieces),
        ("penalty constant", window.space.fit.constant),
    ):
        slider = dial.slider
        slider.setValue(100)
        probe.settle()

        def along(t, slider=slider):
            return QPoint(round(9 + (slider.width() - 18) * (0.1 + 0.7 * t)), slider.height() // 2)

        say(f"Dragging the {name}: new fits shown", probe.drag(slider, along)[1], "a second", "at least 30")
    window.do.auto.trigger()
    probe.settle()
    centre = canvas.rect().center()

    def circle(t):
        return centre + QPoint(round(150 * np.cos(9 * t)), round(150 * np.sin(9 * t)))

    def wheel(seconds):
        turn = QPoint(0, 15 if seconds < GESTURE / 2 else -15)
        at, phase = QPointF(centre), Qt.ScrollPhase.NoScrollPhase
        QApplication.sendEvent(
            canvas, QWheelEvent(at, at, QPoint(), turn, Qt.MouseButton.NoButton, PLAIN, phase, False)
        )

    spent = probe.run(lambda seconds: seconds > GESTURE, wheel)
    say("Zooming", probe.frames / spent, "frames/s", "at least 30")
    canvas.show_whole()
    canvas.zoom(2.5)
    say("Panning", probe.drag(canvas, circle)[0], "frames/s", "at least 30")
    canvas.show_whole()
    window.space.choose_tool("Brush")
    say("Painting", probe.drag(canvas, circle)[0], "frames/s", "at least 30")


def resident_megabytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def memory(probe, path, rounds):
    window, sizes = probe.window, []
    for _ in range(rounds):
        window.session.history.setClean()
        window.filing.open(path)
        probe.run(lambda _: window.session.fit and not window.filing.reader.busy)
        window.do.close.trigger()
        probe.run(lambda seconds: seconds > 0.1 and not window.busy)
        sizes.append(resident_megabytes())
    tenth = max(rounds // 10, 1)
    for name, part in (("second", sizes[tenth : 2 * tenth]), ("last", sizes[-tenth:])):
        say(f"Memory in the {name} tenth of {rounds} open-fit-close rounds", statistics.median(part), "MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--side", type=int, default=4096)
    parser.add_argument("--shape", choices=simulation.SHAPES, default="wave")
    parser.add_argument("--rounds", type=int, default=200, help="of open, fit and close; needs Linux")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        first_paint(folder)
        QStandardPaths.setTestModeEnabled(True)
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        path, truth = Path(folder, "scene.tif"), simulation.region(options.shape, (options.side,) * 2)
        tifffile.imwrite(path, simulation.noisy(truth, (0.3, 0.7)), compression="lzw")
        window = app.start()
        window.resize(1366, 740)
        probe = Probe(window)
        probe.run(lambda seconds: seconds > 0.5 and not window.busy)
        print(
            f"A binary {options.shape} of {options.side} x {options.side} pixels, in a window of 1366 x 740"
        )
        cancelling(probe, opening(probe, path))
        gestures(probe)
        if options.rounds > 1 and sys.platform == "linux":
            memory(probe, path, options.rounds)
        window.session.history.setClean()
        window.close()


if __name__ == "__main__":
    main()
