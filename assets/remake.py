"""Remakes the screenshots and the installers' icons from the running program: python assets/remake.py."""

import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import tifffile
from PIL import Image
from PySide6.QtCore import QSettings, QSize, QStandardPaths
from PySide6.QtWidgets import QApplication

from boundary_gui.engine import simulation
from boundary_gui.ui import app
from boundary_gui.ui.state.examples import EXAMPLES
from boundary_gui.ui.widgets import icons, theme

ASSETS = Path(__file__).parent
MANUAL = ASSETS.parent / "docs" / "images"
SIZE = (1180, 730)


def stop(*error):
    """The window would carry on, and its pictures would show the error."""
    sys.__excepthook__(*error)
    os._exit(1)


def settle(window):
    end = time.monotonic() + 0.3
    while window.busy or time.monotonic() < end:
        QApplication.processEvents()
        time.sleep(0.01)
        end = time.monotonic() + 0.3 if window.busy else end


def shoot(window, path):
    settle(window)
    window.grab().save(str(path))
    # A palette makes a picture of noise a third of the size.
    Image.open(path).convert("RGB").quantize(
        256, Image.Quantize.MAXCOVERAGE, 2, dither=Image.Dither.NONE
    ).save(path)


def show(window, title):
    window.session.history.setClean()
    window.show_example(next(example for example in EXAMPLES if example.title == title))
    window.notice.hide()
    window.canvas.leave_room()
    settle(window)


def write_stack(path, frames=40):
    """A gap that closes, in photon noise."""
    y, x = np.ogrid[:160, :240]
    widths = 20 + 130 * np.exp(-np.arange(frames) / 14)
    gaps = [np.abs(x - 120 - 8 * np.sin(y / 23)) > width / 2 for width in widths]
    pages = [simulation.noisy(gap, (2, 4), "photons", seed) for seed, gap in enumerate(gaps)]
    details = {"unit": "um", "axes": "TYX", "finterval": 60}
    tifffile.imwrite(path, np.array(pages), imagej=True, resolution=(2, 2), metadata=details)


def main(folder):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    QStandardPaths.setTestModeEnabled(True)
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(folder))
    window = app.start()
    sys.excepthook = stop
    window.resize(*SIZE)
    theme.apply(theme.LIGHT)
    session = window.session
    shutil.copy(theme.IMAGES / "icon.svg", ASSETS)
    icons.application().pixmap(QSize(512, 512), 1).save(str(ASSETS / "icon.png"))

    shoot(window, MANUAL / "welcome.png")
    show(window, "A noisy horizon")
    shoot(window, ASSETS / "screenshot.png")
    session.steer("Partition size", pieces=5)
    shoot(window, MANUAL / "sliders.png")
    show(window, "One layer of many")
    x = np.linspace(2, 382, 40)
    window.canvas.tool.act(np.column_stack([x, 133 + 9 * np.sin(x / 45 + 2) + 4 * np.sin(x / 13)]))
    shoot(window, MANUAL / "trace.png")
    show(window, "Cells and holes")
    window.space.views["Measurements"].grid.selectRow(1)
    shoot(window, MANUAL / "measurements.png")

    write_stack(folder / "gap.tif")
    window.filing.open(folder / "gap.tif")
    settle(window)
    session.turn(6)
    shoot(window, MANUAL / "series.png")
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
