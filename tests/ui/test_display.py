import numpy as np
import pytest
import tifffile
from PySide6.QtCore import QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from boundary_gui.engine import simulation
from boundary_gui.ui.widgets.lines import Polylines
from boundary_gui.ui.widgets.viewport import Viewport

DISC = simulation.region("disc", (40, 60))


@pytest.mark.parametrize("pair", [(0, 1), (1, 2), (0, 255), (-1, 1), (1000, 3000)])
def test_a_mask_is_visible_whatever_its_two_values(user, pair):
    tifffile.imwrite(user.folder / "mask.tif", np.where(DISC, pair[1], pair[0]).astype(np.int16))
    user.open(user.folder / "mask.tif")
    assert user.colour_at(30, 20).lightness() - user.colour_at(2, 2).lightness() > 128
    assert np.array_equal(user.fit.mask, DISC)


def test_a_hot_pixel_does_not_set_the_brightness_but_the_user_can(user):
    values = (1000 + 20 * simulation.noisy(DISC, (0, 20), "gaussian")).astype(np.uint16)
    values[5, 5] = 65535
    tifffile.imwrite(user.folder / "hot.tif", values)
    user.open(user.folder / "hot.tif")
    assert user.colour_at(30.5, 20.5).lightness() > 190
    user.enter(user.space.picture.ends[1].box, "3000")
    assert user.colour_at(30.5, 20.5).lightness() < 80
    assert user.session.history.count() == 0


def test_zoomed_out_a_binary_image_is_averaged(user):
    stripes = np.tile(np.arange(3000) % 2, (2000, 1))
    user.window.filing.open(user.write(stripes))
    user.wait(lambda: user.session.scene)
    user.session.cancel()
    shades = [user.colour_at(x, 1000).lightness() for x in range(100, 2900, 311)]
    assert 100 < min(shades) <= max(shades) < 150


def test_one_key_hides_the_overlay(user):
    user.open(user.write(np.broadcast_to(np.arange(40)[:, None] >= 20, (40, 60))))
    assert user.colour_at(30, 20).saturation() > 150
    user.key("H")
    assert user.colour_at(30, 20).saturation() < 80


@pytest.mark.parametrize("kind", ["object", "probability", "split"])
def test_each_shading_colours_the_picture(user, kind):
    user.open_scene("disc")
    user.choose(user.space.fit.rule, "holdout")
    user.settle()
    places = [(x + 0.5, 30.5) for x in range(38, 52)]
    assert max(user.colour_at(*place).hsvSaturation() for place in places) < 80
    before = [user.colour_at(*place) for place in places]
    user.choose(user.space.shading, kind)
    changed = sum(user.colour_at(*place) != old for place, old in zip(places, before))
    assert 0 < changed < 14 if kind == "split" else changed == 14


def test_the_band_is_drawn_round_an_automatic_curve(user):
    user.open_scene(levels=(0.3, 0.7))
    curve = user.fit.curves[0]
    middle = len(curve.xy) // 2
    place = (curve.xy[middle] + 3 * curve.band[0, middle]) / 4
    user.canvas.show_frame((*(place - 4), *(place + 4)))
    banded = user.colour_at(*place)
    user.window.do.band.trigger()
    assert banded.red() - banded.blue() > 60 > user.colour_at(*place).red() - user.colour_at(*place).blue()


def test_the_wheel_zooms_about_the_cursor_and_a_drag_pans(user):
    user.open_scene()
    canvas, at, plain = user.canvas, QPointF(400, 150), Qt.KeyboardModifier.NoModifier
    before = canvas.view
    wheel = QWheelEvent(
        at, at, QPoint(), QPoint(0, 240), Qt.MouseButton.NoButton, plain, Qt.ScrollPhase.NoScrollPhase, False
    )
    QApplication.sendEvent(canvas, wheel)
    assert canvas.view.scale[0] > 1.5 * before.scale[0]
    assert canvas.view.to_place(np.array([400, 150])) == pytest.approx(before.to_place(np.array([400, 150])))
    QTest.mousePress(canvas, Qt.MouseButton.LeftButton, plain, QPoint(400, 150))
    QTest.mouseMove(canvas, QPoint(430, 190))
    QTest.mouseRelease(canvas, Qt.MouseButton.LeftButton, plain, QPoint(430, 190))
    assert canvas.view.to_place(np.array([430, 190])) == pytest.approx(before.to_place(np.array([400, 150])))
    user.key("Ctrl+0")
    assert canvas.view.offset == pytest.approx(before.offset)


def test_the_status_bar_gives_the_pixel_under_the_cursor(user):
    user.open(user.write(np.arange(200).reshape(10, 20)))
    user.drag((7.5, 3.5), (7.5, 3.5))
    assert user.window.status.place.text().split() == ["x", "7", "y", "3", "value", "67"]


def test_thinning_a_ring_keeps_what_it_encloses_on_the_screen():
    turn = np.linspace(0, 2 * np.pi, 20_001)
    ring, area = Polylines.of([np.stack([np.cos(turn), np.sin(turn)], axis=1)]), QRectF(0, 0, 400, 300)
    rng = np.random.default_rng(0)
    for _ in range(20):
        view = Viewport(np.full(2, rng.uniform(50, 900)), rng.uniform(-300, 600, 2))
        path, _ = ring.path(view, area, cut=False)
        assert path.elementCount() < 2000
        for screen in rng.uniform(0, (400, 300), (30, 2)):
            outside = (np.hypot(*view.to_place(screen)) - 1) * view.scale[0]
            assert abs(outside) < 2 or path.contains(QPointF(*screen)) == (outside < 0)
