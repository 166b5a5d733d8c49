"""The sliders, plots and words describe the curve that Auto shows, and carry on from it."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from boundary_gui.engine.registry import FAMILIES

SCENES = [("wave", "smooth"), ("ellipse", "conic"), ("triangle", "polygon"), ("terraces", "random-walk")]


def opened(user, shape):
    user.open_scene(shape, (120, 160), (0.2, 0.8))
    return user.fit


@pytest.mark.parametrize(("shape", "family"), SCENES)
def test_the_size_slider_starts_at_autos_size_and_one_step_changes_little(user, shape, family):
    auto, dial = opened(user, shape), user.space.fit.pieces
    assert auto.chosen.family == user.session.explanation.family == family
    assert FAMILIES[family].noun in dial.caption.text()
    assert f"Auto: {auto.chosen.size}" in user.tab("Size").chart.key.text()
    QTest.keyClick(dial.slider, Qt.Key.Key_Right)
    assert (user.fit.chosen.family, user.fit.chosen.size) == (family, auto.chosen.size + 1)
    assert (user.fit.mask != auto.mask).sum() < 60
    assert user.fit.band.any()
    QTest.keyClick(dial.slider, Qt.Key.Key_Left)
    assert (user.fit.mask == auto.mask).all()


@pytest.mark.parametrize(("shape", "family"), SCENES)
def test_the_constant_carries_on_in_autos_family(user, shape, family):
    auto = opened(user, shape)
    QTest.keyClick(user.space.fit.constant.slider, Qt.Key.Key_Left)
    assert user.fit.constant is not None
    assert user.fit.chosen.family == family
    assert (user.fit.mask != auto.mask).sum() < 80


def test_only_a_fit_that_holds_data_out_speaks_of_it(user):
    auto = opened(user, "wave")
    assert "leave-one-out" in auto.summary
    assert "split" not in user.space.shading.options
    assert "holds no data out" in user.tab("Held-out").message.text()
    assert "held-out" not in user.tab("Margin").text.text()
    user.choose(user.space.fit.rule, "holdout")
    assert user.fit.chosen.family == "smooth"
    assert "held-out" in user.tab("Margin").text.text()
    user.choose(user.space.shading, "split")
    user.press("Auto")
    assert user.fit.summary == auto.summary
    assert (user.space.layers.shading, user.space.shading.value) == ("none", "none")
