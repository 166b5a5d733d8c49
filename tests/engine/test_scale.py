"""Large and crowded images give what small ones do."""

import threading
import tracemalloc
from functools import partial

import numpy as np
import pytest

import boundary_gui
from boundary_gui.engine import progress
from boundary_gui.engine.solvers import spline
from boundary_gui.files.batch import pool


def dots(count):
    y, x = np.indices((10 * count, 10 * count)) + 0.5
    return np.random.default_rng(0).normal(15 * (np.hypot(x % 10 - 5, y % 10 - 5) < 3))


def test_memory_grows_no_faster_than_the_number_of_curves():
    peaks = []
    for count in (6, 20, 40):  # the first only loads the code
        image = dots(count)
        tracemalloc.start()
        assert len(boundary_gui.fit(image).curves) == count**2
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 4.5 * peaks[1]


def test_splines_that_are_solved_in_parts_are_those_solved_at_once(monkeypatch):
    whole = boundary_gui.fit(dots(6))
    monkeypatch.setattr(spline, "PART", 100)
    areas = [sorted(c.area_error for c in fit.curves) for fit in (whole, boundary_gui.fit(dots(6)))]
    assert areas[0] == pytest.approx(areas[1], rel=1e-3)


def test_specks_beside_a_large_object_are_kept_in_a_large_image():
    y, x = np.ogrid[:2400, :2400]
    truth = (np.hypot(x - 800, y - 800) < 500) | ((x > 1700) & (x % 200 < 4) & (y % 800 // 4 == 50))
    fit = boundary_gui.fit(np.random.default_rng(0).normal(10 * truth).astype(np.float32))
    assert len(fit.curves) == 1 + 3 * 3


def test_work_on_other_threads_can_be_cancelled():
    def watcher(done, preview):
        raise progress.Cancelled

    assert progress.in_parallel(abs, [-1, -2, -3]) == [1, 2, 3]
    with progress.watching(watcher), pytest.raises(progress.Cancelled):
        progress.in_parallel(abs, [-1, -2, -3])


def test_threads_can_report_to_a_batch_at_the_same_moment(monkeypatch):
    monkeypatch.setattr(progress, "THREADS", 2)
    both = threading.Barrier(2, timeout=30)

    def watcher(done, preview):
        if threading.current_thread() is not threading.main_thread():
            both.wait()

    with progress.watching(watcher):
        assert list(pool.run_all(partial(progress.in_parallel, abs), [[-1, -2]])) == [([-1, -2], [1, 2])]
