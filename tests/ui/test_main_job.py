"""From a drawing or a file to an exported boundary."""

import xml.etree.ElementTree as ET

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from boundary_gui.engine import registry, simulation
from boundary_gui.ui.state.examples import EXAMPLES


def height(x):
    return 120 + 50 * np.sin(x / 70)


def test_draw_a_horizon_add_noise_drag_both_sliders_and_export(user):
    user.press("Draw your own")
    user.settle()
    user.key("L")
    user.drag(*((x, height(x)) for x in range(0, 385, 8)))
    y, x = np.ogrid[:256, :384]
    drawn = y + 0.5 > height(x + 0.5)
    assert (user.session.document.drawing != drawn).mean() < 0.002

    user.slide(user.space.noise.levels[0], 0.2)
    user.slide(user.space.noise.levels[1], 0.8)
    values = user.session.scene.data.values
    assert (values[~drawn].mean(), values[drawn].mean()) == pytest.approx((0.2, 0.8), abs=0.02)

    coarse, fine = user.slide(user.space.fit.pieces, 0.1, 0.7)
    assert coarse.chosen.size < 4 < 30 < fine.chosen.size
    assert (coarse.mask != drawn).mean() > 5 * (fine.mask != drawn).mean()
    simple, rich = user.slide(user.space.fit.constant, 0.9, 0.25)
    assert simple.chosen.size < rich.chosen.size
    assert f"{(rich.mask != user.session.document.drawing).mean():.2%}" in user.space.noise.error.text()

    _, xs, ys = np.loadtxt(user.export("vertices", "out.csv"), delimiter=",", skiprows=1, usecols=(0, 1, 2)).T
    assert (xs.min(), xs.max()) == (0, 384)
    assert np.abs(ys - height(xs)).mean() < 4
    mask = np.array(Image.open(user.export("mask_png", "mask.png"))) == 255
    assert mask.shape == (256, 384)
    assert (mask != drawn).mean() < 0.015
    assert ET.parse(user.export("svg", "out.svg")).getroot().get("viewBox") == "0 0 384 256"


def test_a_slider_leaves_auto_in_one_step_and_one_click_returns(user):
    user.open_scene()
    automatic = user.fit
    user.slide(user.space.fit.pieces, 0.2, 0.3, 0.4)
    assert user.session.history.count() == 1
    assert not user.space.fit.auto.isChecked()
    assert np.array_equal(user.window.layers.auto.xy, automatic.curves[0].xy)
    assert len(user.window.layers.outline.breaks) >= user.fit.chosen.size - 1
    user.press("Auto")
    assert registry.is_automatic(user.fit.settings)
    assert not user.window.layers.auto
    assert user.space.fit.summary.text() == automatic.summary


def test_arrow_keys_step_the_size_by_one(user):
    user.open_scene()
    user.enter(user.space.fit.pieces.box, "3")
    QTest.keyClick(user.space.fit.pieces.slider, Qt.Key.Key_Right)
    assert user.fit.chosen.size == 4


def test_a_pin_stays_while_the_fit_changes(user):
    user.open_scene()
    user.enter(user.space.fit.pieces.box, "3")
    pinned = user.fit
    user.press("Pin")
    user.enter(user.space.fit.pieces.box, "9")
    (pin,) = user.session.document.pinned
    assert np.array_equal(pin.curves[0], pinned.curves[0].xy)
    user.press(f"Go back to {pin.name}")
    assert user.fit.chosen.size == 3
    user.press(f"Unpin {pin.name}")
    assert not user.session.document.pinned


def test_drop_paste_and_recent_files_all_open(user):
    values = simulation.region("disc", (30, 50)).astype(np.uint8) * 255
    content = QMimeData()
    content.setUrls([QUrl.fromLocalFile(user.write(values, "a&b.png"))])
    details = Qt.DropAction.CopyAction, content, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    QApplication.sendEvent(user.window, QDragEnterEvent(user.window.rect().center(), *details))
    QApplication.sendEvent(user.window, QDropEvent(QPointF(user.window.rect().center()), *details))
    assert np.array_equal(user.fit.mask, values > 0)

    turned = values.T.copy()
    QApplication.clipboard().setImage(QImage(turned.data, 30, 50, 30, QImage.Format.Format_Grayscale8).copy())
    user.key("Ctrl+V")
    assert np.array_equal(user.fit.mask, turned > 0)
    QApplication.clipboard().clear()
    user.key("Ctrl+V")
    assert "no picture" in user.told

    user.window.do.recent.aboutToShow.emit()
    user.window.do.recent.actions()[0].trigger()
    assert user.fit.shape == (30, 50)


@pytest.mark.parametrize(
    "example", [each for each in EXAMPLES if each.make().noise], ids=lambda each: each.title
)
def test_each_drawn_example_is_fitted_well_and_tells_its_lesson(user, example):
    user.press(example.title)
    assert user.told == example.lesson
    assert float(user.space.noise.error.text().partition("%")[0]) < 8
    assert not user.space.tabs.currentWidget().message.isVisible()


def test_the_view_is_exported_as_it_is_seen(user):
    user.open_scene()
    user.answer(user.name_file(user.folder / "view"))
    user.window.do.export_view.trigger()
    user.settle()
    picture = np.array(Image.open(user.folder / "view.png").convert("RGB")).astype(int)
    assert picture.shape[1] / picture.shape[0] == pytest.approx(1.5, abs=0.01)
    assert (picture[..., 0] - picture[..., 2] > 150).any(axis=0).mean() > 0.98  # the curve, in every column


@pytest.mark.parametrize("content", [b"", b"\0\1\2\3" * 9, b"\x89PNG\r\n\x1a\n\0\0", b"some words"])
def test_a_bad_file_gets_a_sentence_and_the_work_stays(user, content):
    user.open_scene()
    user.enter(user.space.fit.pieces.box, "4")
    before = user.session.document
    (user.folder / "bad.png").write_bytes(content)
    user.open(user.folder / "bad.png")
    assert "bad.png" in user.told
    assert user.session.document is before


def test_one_pixel_gets_a_sentence_and_the_work_stays(user):
    user.open_scene()
    before = user.session.document
    user.open(user.write(np.ones((1, 1)), "dot.png"))
    assert "pixel" in user.told
    assert user.session.document is before


@pytest.mark.parametrize(
    ("name", "text", "cause"), [("pieces", "500", "at most"), ("constant", "-1", "constant")]
)
def test_a_bad_setting_gets_a_sentence_and_is_taken_back(user, name, text, cause):
    user.open_scene()
    user.enter(user.space.fit.pieces.box, "4")
    user.key("K")
    user.enter(getattr(user.space.fit, name).box, text)
    assert cause in user.told
    assert user.fit.chosen.size == user.session.history.count() + 2 == 4
    assert (user.space.fit.pieces.box.text(), user.space.fit.constant.box.text()) == ("4", "")


def test_undo_works_from_a_number_box_and_a_click_on_the_groove_is_one_step(user):
    user.open_scene()
    user.type(user.space.fit.pieces.box, "4")
    slider = user.space.fit.pieces.slider
    user.key("Ctrl+Z")
    assert registry.is_automatic(user.fit.settings)
    QTest.mouseClick(slider, Qt.MouseButton.LeftButton, pos=QPoint(slider.width() - 2, 9))
    assert user.fit.chosen.size == 90
    assert user.session.history.count() == 1
    assert user.session.gesture is None
