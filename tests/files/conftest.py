import numpy as np
import pytest
import tifffile

from boundary_gui.engine.geometry.contours import contours
from boundary_gui.engine.geometry.view import FieldOfView
from boundary_gui.engine.result import Curve, Fit
from boundary_gui.engine.settings import Settings


@pytest.fixture
def traced():
    """Makes the fit whose mask is `field > 0`, without the engine's search."""

    def make(field, **settings):
        rows, columns = field.shape
        curves = tuple(Curve(xy, bool((xy[0] == xy[-1]).all())) for xy in contours(field))
        frame = (0, 0, columns, rows)
        return Fit(
            curves, (0, 1), "regions", frame, field.shape, FieldOfView.of(frame), Settings(**settings), ""
        )

    return make


@pytest.fixture
def gap_stack(tmp_path):
    """An ImageJ stack, 0.5 µm a pixel and a minute a frame, of a gap 20, 15 and 10 µm wide."""
    x = np.arange(96) + 0.5
    pages = np.array([np.tile(np.abs(x - 48) > half, (64, 1)) for half in (20, 15, 10)])
    noisy = np.random.default_rng(0).normal(1000 + 300 * pages, 100).astype(np.uint16)
    notes = {"axes": "TYX", "unit": "um", "finterval": 60}
    tifffile.imwrite(tmp_path / "gap.tif", noisy, imagej=True, resolution=(2, 2), metadata=notes)
    return tmp_path / "gap.tif"
