"""Counting objects with the mouse."""

import shlex

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, Qt, QUrl
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import boundary_gui
from boundary_gui import cli
from boundary_gui.files.project import load_project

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
    user.find("objects")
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


def test_auto_offers_objects_where_some_touch(user):
    y, x = np.indices((160, 140)) + 0.5
    singles = (np.hypot(x % 35 - 17, y - 120) < 12) * 100
    lower = np.random.default_rng(1).normal(60 + singles[80:], 10).astype(np.uint8)
    user.open(user.write(np.vstack([IMAGE, lower])))
    assert len(user.fit.objects) == 5
    user.wait(lambda: user.space.readings.thumbnails[0].isVisible())
    QTest.mouseClick(user.space.readings.thumbnails[0], Qt.MouseButton.LeftButton)
    assert (user.session.settings.geometry, len(user.fit.objects)) == ("objects", 6)


def test_fronts_are_named_and_so_is_the_layer_between_them(user):
    user.open(
        user.write(np.random.default_rng(0).normal(60 + 50 * (Y > 25) + 50 * (Y > 55), 8).astype(np.uint8))
    )
    user.find("layers")
    user.focus()
    user.enter(user.space.options.names, "top, =bed")
    names = [row.values.get("name") for row in boundary_gui.measure(user.fit)]
    assert names == ["top to =bed", "top", "=bed", "top to =bed"]
    assert "'=bed" in user.export("measurements", "m.csv").read_text()
    assert user.tab("Measurements").grid.table.rows[0]["name"] == "top to =bed"
    assert user.window.layers.tags.fronts == ["top", "=bed"]
    assert load_project(user.save()).settings.names == ("top", "=bed")
    user.focus()
    user.enter(user.space.options.names, "top, middle, bed")
    assert user.space.options.misnamed.isVisible()
    assert not any("name" in row.values for row in boundary_gui.measure(user.fit))


def test_the_copied_command_writes_what_the_window_exports(user, monkeypatch):
    steps = 50 + 50 * np.digitize(Y, (20, 40, 60))
    user.open(user.write(np.random.default_rng(0).normal(steps, 8)))
    user.find("layers")
    user.focus()
    user.enter(user.space.options.names, "-a, $b, c")
    user.click_row(user.tab("Measurements").grid, 1)
    user.key("Ctrl+Shift+C")
    user.settle()
    monkeypatch.chdir(user.folder)
    assert cli.main(shlex.split(QApplication.clipboard().text())[1:]) == 0
    for kind in ("measurements", "totals", "thickness_csv", "thickness_png", "histogram_png"):
        name = kind.replace("_", ".") if "_" in kind else f"{kind}.csv"
        assert user.export(kind, name).read_bytes() == (user.folder / f"scene-{name}").read_bytes()
    assert "thickness_2_3" in (user.folder / "thickness.csv").read_text()
