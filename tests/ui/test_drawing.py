import os
import subprocess
import sys

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from boundary_gui.files.document import Document
from boundary_gui.ui.state.steps import difference

B = np.zeros((6, 8), np.uint8)
B[1:3, 3:6] = 1


def start_drawing(user):
    user.key("Ctrl+N")
    user.settle()


def test_a_click_changes_the_pixel_under_it(user):
    user.open(user.write(B))
    user.key("B")
    user.enter(user.canvas.tool.width.box, "1")
    for x, y in ((6.1, 1.1), (6.5, 1.5), (6.9, 1.9)):
        at = QPoint(*user.canvas.view.to_screen(np.array([x, y])).round().astype(int))
        QTest.mouseClick(user.canvas, Qt.MouseButton.LeftButton, pos=at)
        user.settle()
        assert np.argwhere(user.session.document.sample != 255 * B).tolist() == [[1, 6]]
        user.key("Ctrl+Z")


@pytest.mark.parametrize("scale", ["1.25", "2"])
def test_the_brush_is_true_at_any_screen_scale(scale):
    test = f"{__file__}::test_a_click_changes_the_pixel_under_it"
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", test]
    result = subprocess.run(
        command, env=os.environ | {"QT_SCALE_FACTOR": scale}, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout


def test_shapes_cover_the_pixels_that_they_should(user):
    start_drawing(user)
    y, x = np.ogrid[:256, :384]
    user.key("O")
    user.drag((20, 40), (220, 140))
    expected = np.hypot((x + 0.5 - 120) / 100, (y + 0.5 - 90) / 50) < 1
    assert (user.session.document.drawing != expected).sum() < 20

    user.key("P")
    for corner in ((250, 100), (350, 100), (350, 200), (250, 200)):
        user.drag(corner)
    user.key("Return")
    expected[100:200, 250:350] = True
    user.key("E")
    user.drag((280, 150), (320, 150))
    expected &= np.hypot(np.maximum(np.abs(x + 0.5 - 300) - 20, 0), y + 0.5 - 150) > 6
    assert (user.session.document.drawing != expected).sum() < 30


def test_the_pen_fills_beside_an_upright_stroke_and_shift_fills_the_other_side(user):
    start_drawing(user)
    user.key("L")
    for shift in (False, True):
        user.drag((100, 200), (100, 50), shift=shift)
        assert np.array_equal(
            user.session.document.drawing, np.tile((np.arange(384) >= 100) != shift, (256, 1))
        )


def test_undo_and_redo_cover_every_kind_of_edit(user):
    start_drawing(user)

    def state():
        document = user.session.document
        exclude = document.settings.exclude
        return (
            user.session.scene.data.values.tobytes(),
            None if exclude is None else exclude.tobytes(),
            (document.settings.pieces, document.scale, len(document.pinned), user.fit.mask.tobytes()),
        )

    states = [state()]
    for edit in (
        lambda: (user.key("O"), user.drag((60, 40), (300, 220))),
        lambda: user.key("N"),
        lambda: (user.key("X"), user.drag((10, 10), (60, 10))),
        lambda: user.enter(user.space.fit.pieces.box, "5"),
        lambda: user.key("K"),
        lambda: user.enter(user.space.picture.sizes[0], "2"),
    ):
        edit()
        user.settle()
        states.append(state())
    assert len(set(states)) == len(states)
    for keys, expected in (("Ctrl+Z", states[-2::-1]), ("Ctrl+Shift+Z", states[1:])):
        for each in expected:
            user.key(keys)
            user.settle()
            assert state() == each


def test_a_step_of_the_history_keeps_only_what_changed():
    rng = np.random.default_rng(0)
    for _ in range(20):
        old = rng.random((40, 50)) < 0.5
        new, (row, column) = old.copy(), rng.integers(0, 35, 2)
        new[row : row + 3, column : column + 4] ^= True
        assert difference(old, new).values.shape == (3, 4)
        assert np.array_equal(
            difference(Document(drawing=old), Document(drawing=new))(Document(drawing=old)).drawing, new
        )


def test_a_grey_photograph_offers_no_brush(user):
    user.open(user.write(np.arange(200).reshape(10, 20)))
    user.key("B")
    assert user.canvas.tool.name == "Pan"


def test_clicked_points_are_fitted_with_y_up(user):
    user.window.do.new_points.trigger()
    user.settle()
    for y, shift in ((0.9, False), (0.75, False), (0.25, True), (0.1, True)):
        user.drag(*((x, y) for x in np.linspace(0.1, 0.9, 6)), shift=shift)
    assert len(user.session.document.data.x) == 24
    assert user.session.history.count() == 4
    assert user.fit.predict(0.5, [0.15, 0.85]).tolist() == [False, True]
    assert user.canvas.view.scale[1] < 0


def test_an_opened_mask_can_be_the_truth_under_noise(user):
    user.open(user.write(np.kron(B, np.ones((10, 10)))))
    user.window.do.add_noise.trigger()
    user.settle()
    assert user.session.document.drawing.sum() == 600
    assert user.session.scene.data.values[:10].mean() == pytest.approx(0.3, abs=0.06)
