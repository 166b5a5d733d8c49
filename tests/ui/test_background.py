"""Long work never holds the window up. The fits here last until the test lets them end."""

import threading
import time

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from boundary_gui.engine.fitting import Fitter
from boundary_gui.engine.progress import report
from boundary_gui.ui.state.worker import Worker


@pytest.fixture
def endless(monkeypatch):
    """Makes a fit of 3 pieces go on until it is cancelled."""
    started, stopped, fit = threading.Event(), threading.Event(), Fitter.fit

    def slow(fitter, settings):
        try:
            while settings.pieces == 3:
                report(0.5, [np.array([(0, 9.0), (90, 9.0)])])
                started.set()
                time.sleep(0.005)
        finally:
            stopped.set() if settings.pieces == 3 else None
        return fit(fitter, settings)

    monkeypatch.setattr(Fitter, "fit", slow)

    def begin(user):
        user.open_scene()
        user.type(user.space.fit.pieces.box, "3")
        user.wait(started.is_set)
        return stopped

    return begin


def test_a_new_setting_cancels_the_fit_under_way(user, endless):
    stopped = endless(user)
    user.enter(user.space.fit.pieces.box, "5")
    assert stopped.is_set()
    assert user.fit.chosen.size == 5


def test_quitting_cancels_the_fit_under_way(user, endless):
    stopped = endless(user)
    user.answer(user.pressing("Discard"))
    assert user.window.close()
    assert stopped.wait(30)


def test_a_long_fit_shows_its_pilot_and_progress_and_can_be_cancelled(user, endless):
    stopped = endless(user)
    user.wait(user.window.status.work.isVisible)
    assert user.window.status.progress.value() == 500
    assert user.window.layers.rough
    assert user.space.fit.summary.text() == "Fitting…"
    user.press("Cancel")
    assert stopped.wait(30)
    assert "cancelled" in user.told
    assert not user.window.layers.outline.curves


def test_a_stale_fit_is_never_shown_even_if_it_finishes(user):
    user.open_scene()
    shown, gate = [], threading.Event()
    user.session.fitted.connect(lambda: shown.append(user.session.fit.chosen.size))
    user.type(user.space.fit.pieces.box, "4")
    user.session.worker.submit(gate.set, bool, bool)
    assert gate.wait(30)  # the fit is done, and its answer is waiting in the event queue
    user.session.configure("Partition size", pieces=8)
    user.settle()
    assert shown == [8]


def test_the_picture_follows_a_noise_slider_while_the_fit_lags(user, endless):
    endless(user)
    user.window.do.add_noise.trigger()
    slider = user.space.noise.levels[0].slider
    QTest.mousePress(slider, Qt.MouseButton.LeftButton, pos=QPoint(slider.width() // 2, 9))
    QTest.mouseMove(slider, QPoint(0, 9))
    user.wait(lambda: not user.session.scene.data.values[~user.session.document.drawing].any())
    assert slider.isSliderDown()
    assert user.session.pending


def test_a_patient_job_gives_way_and_is_done_afterwards(user):
    worker, done, began, urgent = Worker(user.window), [], threading.Event(), threading.Event()

    def slow():
        began.set()
        while not urgent.wait(0.001):
            report()
        return "patient"

    worker.submit(slow, done.append, done.append, patient=True)
    assert began.wait(30)
    worker.submit(lambda: urgent.set() or "urgent", done.append, done.append)
    user.settle()
    assert done == ["urgent", "patient"]
