"""Remakes the screenshots and the installers' icons from the running program: python assets/remake.py."""

import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image
from PySide6.QtCore import QSettings, QSize
from PySide6.QtWidgets import QApplication

from boundary_gui.ui import app
from boundary_gui.ui.state import recovery
from boundary_gui.ui.state.examples import EXAMPLES
from boundary_gui.ui.widgets import icons, theme

ASSETS = Path(__file__).parent
MANUAL = ASSETS.parent / "docs" / "images"
SIZE = (1320, 730)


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


def main(folder):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    recovery.data_folder = lambda: folder  # or another run's spare copies would be offered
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
    show(window, "Touching nuclei")
    window.layers.adjust(histogram_of="area")
    window.space.views["Measurements"].grid.selectRow(1)
    shoot(window, MANUAL / "measurements.png")
    show(window, "Layers of a coating")
    shoot(window, MANUAL / "layers.png")
    show(window, "A scratch assay")
    session.turn(6)
    shoot(window, MANUAL / "series.png")
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
