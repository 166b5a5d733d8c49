import numpy as np
import pytest

from boundary_gui.engine.measures import Scale
from boundary_gui.engine.measures.profile import profile
from boundary_gui.engine.result import Curve


def test_a_circle_unrolls_to_its_radius():
    turn = np.linspace(0, 2 * np.pi, 721) ** 2 / (2 * np.pi)  # uneven vertices must not move the centre
    unit = np.stack([np.cos(turn), np.sin(turn)], axis=1)
    line = profile(Curve(30 + 10 * unit, True, band=30 + np.array([11 * unit, 8 * unit])), Scale(2, 2, "mm"))
    assert line.along[-1] == pytest.approx(40 * np.pi, rel=1e-4)
    for values, radius in ((line.low, 16), (line.value, 20), (line.high, 22)):
        assert values == pytest.approx(radius, abs=1e-3)


def test_a_front_unrolls_from_the_top_or_the_left():
    line = profile(Curve(np.array([(8.0, 4), (5, 0)]), False))
    assert (line.quantity, line.along.tolist(), line.value.tolist(), line.low) == ("x", [0, 5], [5, 8], None)
