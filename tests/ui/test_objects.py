"""Counting objects with the mouse."""

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QUrl

import boundary_gui

Y, X = np.indices((80, 140)) + 0.5
PAIR = (np.hypot(X - 45, Y - 40) < 24) | (np.hypot(X - 88, Y - 40) < 24)
IMAGE = np.random.default_rng(0).normal(60 + 100 * PAIR, 10).astype(np.uint8)


def drop(user, path):
    content = QMimeData()
    content.setUrls([QUrl.fromLocalFile(str(path))])
    user.window.filing.accept(content)
    user.wait(lambda: user.session.settings.start is not None)


def test_objects_are_joined_and_cut_and_the_project_keeps_that(user):
    user.open(user.write(IMAGE))
    user.choose(user.space.fit.geometry_choice, "objects")
    assert user.fit.labels.max() == 2
    user.press("Delete curve")
    user.drag((66.5, 40))
    assert len(user.fit.objects) == 1
    user.drag((100, 5), (100, 75))
    user.focus()
    labels = user.fit.labels
    assert labels[40, 45] == labels[40, 90] != labels[40, 105] != 0
    assert np.array_equal(boundary_gui.fit(boundary_gui.load_project(user.save())).labels, labels)


@pytest.mark.parametrize("name", ["mask.png", "rois.zip"])
def test_dropped_outlines_are_where_the_fit_starts(user, name):
    left = np.hypot(X - 46, Y - 40) < 22
    boundary_gui.export(user.folder / name, left, boundary_gui.fit(left))
    disc = np.hypot(X - 45, Y - 40) < 24
    user.open(user.write(IMAGE - 100 * (PAIR & (X > 70)).astype(np.uint8)))
    if name == "mask.png":
        user.answer(user.pressing("Start from it"))
    drop(user, user.folder / name)
    assert np.mean(user.fit.mask != disc) < 0.01
