"""The window says what the file said."""

import numpy as np
import pytest
import tifffile

Y, X = np.indices((80, 96)) + 0.5
DISC = np.hypot(X - 40, Y - 30) < 14


def open_tiff(user, scene, **how):
    image = np.random.default_rng(0).normal(scene, 5).astype(np.uint8)
    tifffile.imwrite(user.folder / "a.tif", image, **how)
    user.open(user.folder / "a.tif")


def test_the_source_of_the_scale_is_shown_and_the_data_bar_can_be_kept(user):
    notes = "[Scan]\nPixelWidth=5e-009\nPixelHeight=5e-009\n[Image]\nResolutionX=96\nResolutionY=64\n"
    open_tiff(user, 90 + 60 * DISC + 140 * (Y > 64) * (X % 24 < 12), extratags=[(34682, "s", 0, notes)])
    panel = user.space.picture
    assert panel.source.isVisible() and panel.source.text() == "From FEI's notes"
    assert [margin.kind for margin in user.fit.ignored] == ["data bar"]
    user.press("Keep")
    assert not user.fit.ignored
    user.enter(panel.sizes[0], "2")
    assert panel.source.text() == "From the size that you gave"


def test_a_frame_shows_its_time(user):
    open_tiff(
        user, [90 + 60 * DISC] * 2, imagej=True, metadata={"axes": "TYX", "finterval": 2, "tunit": "min"}
    )
    user.key("PgDown")
    user.settle()
    assert user.space.picture.dimensions.text().endswith("at 120 s")
    assert not user.space.picture.source.isVisible()


def test_a_map_is_measured_and_exported_in_its_place(user):
    tags = [(33550, "d", 3, (10, 10, 0)), (33922, "d", 6, (0, 0, 0, 5e5, 4e6, 0))]
    open_tiff(user, 90 + 60 * DISC, extratags=[*tags, (34735, "H", 8, (1, 1, 0, 1, 3072, 0, 1, 32633))])
    assert "EPSG:32633" in user.space.picture.source.text()
    assert user.tab("Measurements").grid.model().index(0, 2).data().endswith(" m²")
    vertices = np.loadtxt(user.export("vertices", "v.csv"), delimiter=",", skiprows=1, usecols=(1, 2))
    assert vertices.mean(axis=0) == pytest.approx((5e5 + 400, 4e6 - 300), abs=10)
