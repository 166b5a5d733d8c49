import numpy as np
import pytest

from boundary_gui.engine.geometry import winding
from boundary_gui.engine.geometry.contours import contours
from boundary_gui.engine.geometry.curves import area, frame_ring
from boundary_gui.engine.geometry.view import FieldOfView


@pytest.mark.parametrize("seed", range(60))
def test_contours_fill_back_to_the_field(seed):
    rng = np.random.default_rng(seed)
    rows, columns = rng.integers(2, 12, 2)
    field = rng.normal(rng.uniform(-1, 1), size=(rows, columns))
    field.flat[:2] = rng.permutation([1, -1])
    frame = (0, 0, columns, rows)
    rings = winding.outlines(contours(field), frame_ring(frame))
    assert (winding.fill(rings, frame, field.shape) == (field > 0)).all()
    y, x = np.indices(field.shape) + 0.5
    assert (winding.contains(rings, frame, x, y) == (field > 0)).all()


def test_a_hole_alone_has_the_frame_for_its_shell():
    hole = np.array([(1, 1), (1, 2), (2, 2), (2, 1), (1, 1)], float)
    rings = winding.outlines([hole], frame_ring((0, 0, 4, 3)))
    assert [area(ring) for ring in rings] == [-1, 12]
    assert FieldOfView.of((0, 0, 4, 3)).share_of_border(rings) == pytest.approx(1)


def test_a_curve_that_stops_short_goes_on_to_the_frame():
    (ring,) = winding.outlines([np.array([(2.0, 1.0), (5.0, 1.0)])], frame_ring((0, 0, 10, 4)))
    assert area(ring) == 30


def test_the_winding_numbers_of_a_crowd_are_those_of_its_rings_one_by_one():
    rng = np.random.default_rng(0)
    turn = np.exp(2j * np.pi * (np.arange(8) % 7) / 7)
    rings = [
        (rng.uniform(5, 95) + 1j * rng.uniform(5, 95) + rng.uniform(1, 5) * turn[::sense]).view(float)
        for sense in rng.choice((1, -1), 600)
    ]
    rings = [ring.reshape(-1, 2) for ring in rings]
    x, y = rng.uniform(0, 100, (2, 30, 30))
    alone = sum(winding.number([ring], (0, 0, 100, 100), x, y) for ring in rings)
    assert alone.any() and (winding.number(rings, (0, 0, 100, 100), x, y) == alone).all()
