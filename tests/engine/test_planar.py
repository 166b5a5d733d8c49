import numpy as np
import pytest

from boundary_gui.engine import planar
from boundary_gui.engine.contours import contours


@pytest.mark.parametrize("seed", range(60))
def test_contours_fill_back_to_the_field(seed):
    rng = np.random.default_rng(seed)
    rows, columns = rng.integers(2, 12, 2)
    field = rng.normal(rng.uniform(-1, 1), size=(rows, columns))
    field.flat[:2] = rng.permutation([1, -1])
    frame = (0, 0, columns, rows)
    rings = planar.rings(contours(field), frame)
    assert (planar.fill(rings, frame, field.shape) == (field > 0)).all()
    y, x = np.indices(field.shape) + 0.5
    assert (planar.contains(rings, frame, x, y) == (field > 0)).all()


def test_a_hole_alone_has_the_frame_for_its_shell():
    hole = np.array([(1, 1), (1, 2), (2, 2), (2, 1), (1, 1)], float)
    rings = planar.rings([hole], (0, 0, 4, 3))
    assert [planar.area(ring) for ring in rings] == [12, -1]
    assert planar.share_of_frame(rings, (0, 0, 4, 3)) == 1


def test_a_curve_that_stops_short_goes_on_to_the_frame():
    (ring,) = planar.rings([np.array([(2.0, 1.0), (5.0, 1.0)])], (0, 0, 10, 4))
    assert planar.area(ring) == 30
