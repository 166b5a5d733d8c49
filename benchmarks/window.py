"""How quickly the window answers to the hand: python -m benchmarks window [PART ...] [--side N] [--rounds N].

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
CELL = 24  # pixels along the side of each object's square, in a crowd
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
        self.watched = window.canvas
        for widget in (window.canvas, window.space.fit.pieces.slider, window.space.fit.constant.slider):
            widget.installEventFilter(self)
        window.session.fitted.connect(self.count_fit)

    def eventFilter(self, watched, event):
        self.frames += watched is self.watched and event.type() == QEvent.Type.Paint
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
        """Drag along `path(t)` for t from 0 to 1. Returns its frames and the fits shown in a second."""
        self.watched = widget
        QTest.mousePress(widget, LEFT, PLAIN, path(0))
        spent = self.run(lambda t: t > GESTURE, lambda t: QTest.mouseMove(widget, path(t / GESTURE)))
        rates = self.frames / spent, self.fits / spent
        self.run(lambda _: QTest.mouseRelease(widget, LEFT, PLAIN, path(1)) or True)
        self.settle()
        self.watched = self.window.canvas
        return rates


def opening(probe, path):
    window, seen = probe.window, {}

    def note(seconds):
        for name, there in (
            ("picture", window.session.scene),
            ("first curves", window.layers.rough or window.session.fit),
        ):
            if there:
                seen.setdefault(name, seconds)
        if window.session.fit:
            seen.setdefault("fit", seconds)

    window.session.history.setClean()
    window.do.close.trigger()
    window.filing.open(path)
    seen["table and plots"] = probe.run(lambda seconds: note(seconds) or not window.busy)
    for name, seconds in seen.items():
        say(f"From opening the file to its {name}", seconds, "s", "under 1" * (name == "first curves"))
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
    say("Longest wait for a cancelled fit to stop, of 10", 1000 * max(waits), "ms", "under 100")
    session.retry()
    probe.settle()


def sliding(probe):
    window = probe.window
    for name, dial in (("size", window.space.fit.pieces), ("constant", window.space.fit.constant)):
        slider = dial.slider
        slider.setValue(100)
        probe.settle()

        def along(t, slider=slider):
            return QPoint(round(9 + (slider.width() - 18) * (0.1 + 0.7 * t)), slider.height() // 2)

        frames, fits = probe.drag(slider, along)
        say(f"Dragging the {name}: the handle", frames, "frames/s", "at least 30")
        say("  new fits shown", fits, "a second", "at least 30")
    window.do.auto.trigger()
    probe.settle()


def looking(probe):
    canvas = probe.window.canvas
    centre = canvas.rect().center()

    def wheel(seconds):
        turn = QPoint(0, 15 if seconds < GESTURE / 2 else -15)
        at, phase = QPointF(centre), Qt.ScrollPhase.NoScrollPhase
        QApplication.sendEvent(
            canvas, QWheelEvent(at, at, QPoint(), turn, Qt.MouseButton.NoButton, PLAIN, phase, False)
        )

    spent = probe.run(lambda seconds: seconds > GESTURE, wheel)
    say("Zooming", probe.frames / spent, "frames/s", "at least 30")
    for zoom in (1, 3, 8):
        canvas.show_whole()
        canvas.zoom(zoom)
        say(
            f"Panning at {zoom} times the whole",
            probe.drag(canvas, circle(canvas))[0],
            "frames/s",
            "at least 30",
        )
    canvas.show_whole()


def circle(canvas):
    return lambda t: canvas.rect().center() + QPoint(round(150 * np.cos(9 * t)), round(150 * np.sin(9 * t)))


def selecting(probe):
    canvas, grid = probe.window.canvas, probe.window.space.views["Measurements"].grid
    for name, act in (
        ("on the picture", lambda t: QTest.mouseClick(canvas, LEFT, PLAIN, circle(canvas)(t))),
        ("in the table", lambda t: QTest.keyClick(grid, Qt.Key.Key_Down)),
    ):
        spent = probe.run(lambda t: t > GESTURE, act)
        say(f"Selecting {name}", probe.frames / spent, "frames/s", "at least 30")


def large(probe, folder, options):
    print(f"A binary {options.shape} of {options.side} x {options.side} pixels")
    path, truth = folder / "large.tif", simulation.region(options.shape, (options.side,) * 2)
    tifffile.imwrite(path, simulation.noisy(truth, (0.3, 0.7)), compression="lzw")
    cancelling(probe, opening(probe, path))
    sliding(probe)
    looking(probe)
    canvas = probe.window.canvas
    probe.window.space.choose_tool("Brush")
    say("Painting", probe.drag(canvas, circle(canvas))[0], "frames/s", "at least 30")
    if options.rounds > 1 and sys.platform == "linux":
        memory(probe, path, options.rounds)


def crowd(probe, folder, options):
    across = round(options.objects**0.5)
    print(f"{across**2} discs in Gaussian noise, {across * CELL} pixels a side")
    radii = np.random.default_rng(0).uniform(0.22, 0.38, (across, across)).repeat(CELL, 0).repeat(CELL, 1)
    truth = np.hypot(*(np.indices(radii.shape) + 0.5) / CELL % 1 - 0.5) < radii
    tifffile.imwrite(path := folder / "crowd.tif", simulation.noisy(truth, (0, 4), "gaussian"))
    duration = opening(probe, path)
    looking(probe)
    selecting(probe)
    if not options.no_refits:
        cancelling(probe, duration)
        sliding(probe)


def marks(probe, folder, options):
    window, side = probe.window, 1024
    print(f"Marks on a texture of {side} x {side} pixels")
    noise = simulation.noisy(np.zeros((side, side), bool), (0, 0), "gaussian")
    grain = simulation.noisy(np.zeros((side, side), bool), (0, 0), "correlated")
    tifffile.imwrite(
        path := folder / "marks.tif", np.where(simulation.region("star", grain.shape), noise, grain)
    )
    opening(probe, path)
    window.space.choose_tool("Mark")
    for count, (x, y, off) in enumerate([(0.5, 0.5, 0), (0.1, 0.1, 1), (0.45, 0.6, 0), (0.8, 0.9, 1)], 1):
        window.canvas.tool.other = off
        window.canvas.tool.act(side * np.array([(x, y), (x + 0.1, y)]))
        rough = probe.run(lambda _: window.layers.rough or not window.session.pending)
        final = rough + probe.run(lambda _: not window.session.pending)
        say(f"From stroke {count} to its first curves", rough, "s")
        say("  to its fit", final, "s")
        probe.settle()


PARTS = {"large": large, "crowd": crowd, "marks": marks}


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
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"start, {', '.join(PARTS)}; by default all")
    parser.add_argument("--side", type=int, default=4096)
    parser.add_argument("--shape", choices=simulation.SHAPES, default="wave")
    parser.add_argument("--rounds", type=int, default=200, help="of open, fit and close; needs Linux")
    parser.add_argument("--objects", type=int, default=3000)
    parser.add_argument("--no-refits", action="store_true", help="leave out a crowd's sliders and cancelling")
    options = parser.parse_args()
    parts = options.parts or ["start", *PARTS]
    with tempfile.TemporaryDirectory() as folder:
        if "start" in parts:
            first_paint(folder)
        QStandardPaths.setTestModeEnabled(True)
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        window = app.start()
        window.resize(1366, 740)
        probe = Probe(window)
        probe.run(lambda seconds: seconds > 0.5 and not window.busy)
        for name in parts:
            if name != "start":
                PARTS[name](probe, Path(folder), options)
        window.session.history.setClean()
        window.close()


if __name__ == "__main__":
    main()
