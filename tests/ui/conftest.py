"""A real window, and a user who works it with the mouse and the keyboard."""

import gc
import threading
import time

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QEvent, QPoint, QPointF, QSettings, Qt, QTimer
from PySide6.QtGui import QKeySequence, QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QLineEdit

from boundary_gui.engine import simulation
from boundary_gui.ui import app
from boundary_gui.ui.shell.window import Window
from boundary_gui.ui.state import recovery

LEFT, NO_BUTTON = Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton
PLAIN, SHIFT = Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.ShiftModifier


class User:
    def __init__(self, folder):
        self.folder, self.window = folder, Window()
        self.session, self.space, self.canvas = self.window.session, self.window.space, self.window.canvas
        self.replies = []
        QTimer(self.window, interval=5, timeout=self._watch_for_dialogs).start()
        self.window.resize(1366, 730)
        self.window.show()
        self.focus()

    @property
    def fit(self):
        self.settle()
        return self.session.fit

    @property
    def told(self):
        self.settle()
        return self.window.notice.text.text() if self.window.notice.isVisible() else ""

    def focus(self):
        self.window.activateWindow()
        assert QTest.qWaitForWindowActive(self.window)

    def wait(self, condition):
        deadline = time.monotonic() + 60
        while QApplication.processEvents() or not condition():
            assert time.monotonic() < deadline
            time.sleep(0.004)

    def settle(self):
        self.wait(lambda: not self.window.busy)

    def write(self, values, name="scene.png"):
        Image.fromarray(values.astype(np.uint8) * (255 if values.max() == 1 else 1)).save(self.folder / name)
        return self.folder / name

    def open(self, path):
        self.answer(self.name_file(path))
        self.key("Ctrl+O")
        self.settle()

    def open_scene(self, shape="wave", size=(60, 90), levels=(0.15, 0.85)):
        truth = simulation.region(shape, size) if isinstance(shape, str) else shape
        self.open(self.write(simulation.noisy(truth, levels)))
        return truth

    def answer(self, *replies):
        """Have each reply deal with one of the next modal dialogs."""
        self.replies += replies

    def _watch_for_dialogs(self):
        dialog = QApplication.activeModalWidget()
        if (
            dialog
            and not dialog.property("answered")
            and self.window.findChildren(type(dialog)).count(dialog)
        ):
            dialog.setProperty("answered", True)
            QTimer.singleShot(0, lambda: self._reply_to(dialog))  # so that this timer can see a nested one

    def _reply_to(self, dialog):
        try:
            assert self.replies, f"Nothing should have asked: {dialog.windowTitle()}"
            self.replies.pop(0)(dialog)
        finally:
            if dialog.isVisible():  # or a failed test would hang
                dialog.reject()

    def name_file(self, path):
        def reply(dialog):
            dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
            dialog.accept()

        return reply

    def pressing(self, text):
        return lambda dialog: self.press(text, dialog)

    def press(self, text, within=None):
        buttons = (within or self.window).findChildren(QAbstractButton)
        (button,) = (
            b for b in buttons if b.isVisible() and text in (b.text().replace("&", ""), b.accessibleName())
        )
        QTest.mouseClick(button, LEFT, pos=QPoint(8, button.height() // 2))

    def key(self, keys):
        self.focus()
        QTest.keySequence(QApplication.focusWidget() or self.window, QKeySequence(keys))

    def type(self, box, text):
        box.setFocus()
        box.selectAll()
        QTest.keyClick(box, Qt.Key.Key_Backspace)
        QTest.keyClicks(box, text)
        QTest.keyClick(box, Qt.Key.Key_Return)

    def enter(self, box, text):
        self.type(box, text)
        self.canvas.setFocus()
        self.settle()

    def choose(self, choice, value):
        choice.showPopup()
        view = choice.view()
        view.setCurrentIndex(view.model().index(list(choice.options).index(value), 0))
        QTest.keyClick(view, Qt.Key.Key_Return)
        self.settle()

    def find(self, geometry):
        QTest.mouseClick(self.space.fit.sought.buttons[geometry], LEFT)
        self.settle()

    def drag(self, *places, shift=False):
        """Press, move and release at places of the data. One place makes a click."""
        kinds = [QEvent.Type.MouseButtonPress, *[QEvent.Type.MouseMove] * (len(places) - 1)]
        for kind, place in [*zip(kinds, places), (QEvent.Type.MouseButtonRelease, places[-1])]:
            at = QPointF(*self.canvas.view.to_screen(np.array(place, float)))
            button = NO_BUTTON if kind == QEvent.Type.MouseMove else LEFT
            held = NO_BUTTON if kind == QEvent.Type.MouseButtonRelease else LEFT
            event = QMouseEvent(
                kind, at, self.canvas.mapToGlobal(at), button, held, SHIFT if shift else PLAIN
            )
            QApplication.sendEvent(self.canvas, event)
            self.canvas.repaint()
        self.settle()

    def slide(self, dial, *shares):
        """Drag a slider's handle through these shares of its length. Returns the fit shown at each."""
        slider, fits = dial.slider, []

        def at(share):
            return QPoint(round(9 + share * (slider.width() - 18)), slider.height() // 2)

        QTest.mousePress(slider, LEFT, PLAIN, at(slider.value() / slider.maximum()))
        assert slider.isSliderDown()
        for share in shares:
            QTest.mouseMove(slider, at(share))
            fits.append(self.fit)
        QTest.mouseRelease(slider, LEFT, PLAIN, at(shares[-1]))
        self.settle()
        return fits

    def tab(self, title):
        bar, view = self.space.tabs.tabBar(), self.space.views[title]
        if title in self.space.further and not self.space.further[title].isChecked():
            self.space.further[title].trigger()
        QTest.mouseClick(bar, LEFT, PLAIN, bar.tabRect(self.space.tabs.indexOf(view)).center())
        self.settle()
        return view

    def click_row(self, grid, row):
        grid.scrollTo(index := grid.model().index(row, 0))
        QTest.mouseClick(grid.viewport(), LEFT, PLAIN, grid.visualRect(index).center())
        self.settle()

    def export(self, kind, name):
        self.answer(*[self.pressing("OK")] * kind.startswith("figure"))
        self.answer(self.name_file(self.folder / name))
        self.window.do.exports[kind].trigger()
        self.settle()
        return self.folder / name

    def save(self, name="work.boundary"):
        self.answer(self.name_file(self.folder / name))
        self.key("Ctrl+Shift+S")
        self.settle()
        return self.folder / name

    def colour_at(self, x, y):
        column, row = self.canvas.view.to_screen(np.array([x, y])).astype(int)
        return self.canvas.grab().toImage().pixelColor(column, row)

    def leave(self):
        self.session.history.setClean()
        assert self.window.close()
        assert not self.replies
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@pytest.fixture(scope="session")
def application(qapp):
    qapp.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    return app.application()


@pytest.fixture
def users(application, tmp_path, monkeypatch):
    """Opens windows that share one empty home, and checks that they leave no thread behind."""
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "settings"))
    for module in (app, recovery):
        monkeypatch.setattr(module, "data_folder", lambda: tmp_path / "data")
    made = []
    gc.disable()
    yield lambda: made.append(User(tmp_path)) or made[-1]
    for each in made:
        each.leave()
    made.clear()
    threads = [thread for thread in threading.enumerate() if thread.name == "boundary-worker"]
    for thread in threads:
        thread.join(30)
    gc.collect(0)
    gc.enable()
    assert not any(thread.is_alive() for thread in threads)


@pytest.fixture
def user(users):
    return users()
