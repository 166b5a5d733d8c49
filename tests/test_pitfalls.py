"""Faults that similar tools have shipped, each from the file to the export.

Those of saving are in files/test_project.py, of huge headers in files/test_images.py, and of the
window in ui/.
"""

import csv
import json
import zipfile
from xml.etree import ElementTree

import numpy as np
import pytest
import shapely
import tifffile
from numpy.testing import assert_array_equal
from PIL import Image

from boundary_gui import cli, export, fit, load, measure
from boundary_gui.engine import simulation
from boundary_gui.files.exporters import EXPORTERS

B = np.zeros((6, 8), np.uint8)
B[1:3, 3:6] = 1


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def polygons(image, **keywords):
    export("a.geojson", image, fit(image, **keywords))
    with open("a.geojson") as stream:  # noqa: PTH123
        return [shapely.geometry.shape(feature["geometry"]) for feature in json.load(stream)["features"]]


def filled(shapes, shape):
    y, x = np.indices(shape) + 0.5
    return shapely.contains_xy(shapely.union_all(shapes), x, y)


def region(result):
    (values,) = (m.values for m in measure(result) if m.kind == "region")
    return values


def test_x_and_y_are_not_swapped():
    (curve,) = fit(B).curves
    assert [*curve.xy.min(axis=0), *curve.xy.max(axis=0)] == pytest.approx([3, 1, 6, 3], abs=0.5)


def test_an_outline_fills_to_its_mask():
    assert_array_equal(filled(polygons(B), B.shape), B)


def test_the_frame_is_not_boundary():
    image = np.pad(np.ones((3, 3)), ((0, 7), (0, 9)))
    result = fit(image)
    assert_array_equal(result.mask, image)
    assert (region(result)["area"], region(result)["perimeter"]) == pytest.approx((9, 6), abs=0.6)


def test_a_hole_is_not_filled():
    image = np.pad(np.pad(np.zeros((3, 3)), 3, constant_values=1), 4)
    (polygon,) = polygons(image)
    assert (len(polygon.interiors), filled([polygon], image.shape).sum()) == (1, 72)
    assert region(fit(image))["area"] == pytest.approx(72, abs=1.5)


def test_squares_that_touch_at_a_corner_are_valid_polygons():
    image = np.pad(np.kron(np.eye(2), np.ones((4, 4))), 3)
    shapes = polygons(image)
    assert all(p.is_valid and shapely.transform(p, lambda xy: xy.round(2)).is_valid for p in shapes)
    assert_array_equal(filled(shapes, image.shape), image)


def test_no_boundary_exports_valid_empty_files(tmp_path):
    image = np.full((20, 30), 7)
    result = fit(image)
    assert not result.found
    for name in EXPORTERS:
        export(name, image, result, name)
    text = {name: (tmp_path / name).read_text("latin-1") for name in EXPORTERS}
    assert text["vertices"].count("\n") == text["measurements"].count("\n") == 1
    assert json.loads(text["geojson"])["features"] == json.loads(text["result"])["curves"] == []
    assert ElementTree.parse("svg").findall(".//{*}path") == zipfile.ZipFile("roi").namelist() == []
    assert not np.any(Image.open("mask_png")) and not np.any(Image.open("mask_tiff"))
    assert Image.open("figure_png").width > 1000 and text["figure_pdf"].endswith("%%EOF\n")


def test_a_perimeter_is_no_staircase():
    y, x = np.indices((128, 140)) + 0.5
    disc = region(fit(np.hypot(x - 70, y - 64) < 50))
    assert disc["perimeter"] == pytest.approx(100 * np.pi, rel=0.01)
    assert 0.98 < disc["circularity"] <= 1


def test_a_bilevel_tiff_is_read_as_it_looks():
    tifffile.imwrite("black.tif", B > 0, photometric="minisblack")
    tifffile.imwrite("white.tif", B == 0, photometric="miniswhite")
    for name in ("black.tif", "white.tif"):
        assert_array_equal(fit(load(name)).mask, B)


@pytest.mark.parametrize("name", ["a.png", "a.tif", "a.pgm"])
def test_sixteen_bits_are_not_clipped(name):
    image = np.repeat([[1000, 3000]], 20, axis=1).repeat(30, axis=0).astype(np.uint16)
    Image.fromarray(image).save(name)
    result = fit(load(name))
    assert result.levels == pytest.approx((1000, 3000))
    assert_array_equal(result.mask, image == 3000)


@pytest.mark.parametrize("low, high", [(0, 1), (1, 2), (0, 255), (-1, 1)])
def test_any_two_values_give_the_same_fit_and_a_visible_figure(low, high):
    tifffile.imwrite("a.tif", np.where(B, high, low).astype(np.int16))
    picture = load("a.tif")
    assert_array_equal(fit(picture).mask, B)
    export("figure.png", picture, fit(picture), "figure")
    page = Image.open("figure.png").convert("L")
    assert [page.getpixel((page.width * x // 16, page.width // 4)) for x in (2, 9)] == [0, 255]


def test_one_hot_pixel_changes_nothing():
    image = (
        np.random.default_rng(0)
        .normal(1000 + 100 * simulation.region("wave", (96, 128)), 50)
        .astype(np.uint16)
    )
    (before,) = fit(image).curves
    image[10, 20] = 65535
    (after,) = fit(image).curves
    assert shapely.LineString(before.xy).hausdorff_distance(shapely.LineString(after.xy)) < 1


@pytest.mark.parametrize("name", ["a.jpg", "a.tif"])
def test_a_turned_file_is_exported_upright(name):
    upright, exif = np.kron(B, np.full((8, 8), 255, np.uint8)), Image.Exif()
    exif[274] = 6
    Image.fromarray(np.rot90(upright)).save(name, exif=exif)
    assert cli.main(["fit", name, "--out", "mask.png"]) == 0
    assert (np.array(Image.open("mask.png")) != upright).sum() <= 4


def test_a_shape_only_in_the_alpha_channel():
    Image.fromarray(np.dstack([0 * B] * 3 + [255 * B])).save("a.png")
    assert_array_equal(fit(load("a.png")).mask, B)


def test_missing_data_make_no_edge():
    noise = np.random.default_rng(0).normal(5, 1, (64, 80))
    np.save("a.npy", np.pad(noise, 10, constant_values=np.nan))
    assert not fit(load("a.npy")).found
    np.save("a.npy", np.pad(noise + 3 * (np.arange(80) >= 30), 10, constant_values=np.nan))
    (curve,) = fit(load("a.npy")).curves
    assert curve.xy[:, 0] == pytest.approx(40, abs=1.5)


def test_the_pixel_size_is_read_from_the_file(capsys):
    tifffile.imwrite("a.tif", B, imagej=True, resolution=(10, 10 / 3), metadata={"unit": "micron"})
    assert cli.main(["fit", "a.tif"]) == 0
    (row,) = csv.DictReader(capsys.readouterr().out.splitlines())
    assert (float(row["area"]), row["unit"]) == (pytest.approx(0.18, rel=0.01), "µm")


def test_a_decimal_comma_is_accepted_and_never_written(capsys):
    np.save("a.npy", np.indices((10, 12))[0] >= 3)
    assert cli.main(["fit", "a.npy", "--pixel-size", "0,5", "--unit", "mm"]) == 0
    front = next(csv.DictReader(capsys.readouterr().out.splitlines()))
    assert float(front["position"]) == pytest.approx(1.5, abs=0.01)
