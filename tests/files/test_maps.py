"""A map's measurements are on the ground, and its exports lie where it does."""

import csv
import json
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
import shapely
import tifffile
from numpy.testing import assert_allclose, assert_array_equal

import boundary_gui
from boundary_gui import Scale, cli, load, measure
from boundary_gui.engine import simulation
from boundary_gui.engine.measures.georeference import Georeference
from boundary_gui.engine.result import Curve
from boundary_gui.files.authorship import is_ours
from boundary_gui.files.project import open_document, save_project
from boundary_gui.files.readers.text import read_curves

Y, X = np.indices((60, 80)) + 0.5
LAKES = np.maximum(15 - np.hypot(X - 25, Y - 30), 7 - np.hypot(X - 62, Y - 20))
UTM, DEGREES = {1024: 1, 3072: 32633, 3076: 9001}, {1024: 2, 2048: 4326}
TRANSFORMS = {
    "north up": (10, 0, 5e5, 0, -20, 4e6),
    "rotated": (8, 12, 5e5, 6, -16, 4e6),
    "skewed": (10, 5, 5e5, 0, 20, 4e6),
}


def geotiff(path, transform, keys, values=LAKES):
    a, b, c, d, e, f = transform
    tags = [(34264, "d", 16, (a, b, 0, c, d, e, 0, f, *[0] * 7, 1))]
    if b == d == 0:
        tags = [(33550, "d", 3, (a, -e, 0)), (33922, "d", 6, (2, 3, 0, c + 2 * a, f + 3 * e, 0))]
    numbers, directory = [], [1, 1, 0, len(keys)]
    for key, value in sorted(keys.items()):
        directory += [key, 34736, 1, len(numbers)] if isinstance(value, float) else [key, 0, 1, value]
        numbers += [value] * isinstance(value, float)
    tags += [(34735, "H", len(directory), directory), (34736, "d", len(numbers) + 1, [*numbers, 0])]
    tifffile.imwrite(path, values, metadata=None, extratags=tags)
    return path


def placed(transform, xy):
    a, b, c, d, e, f = transform
    x, y = np.transpose(xy)
    return np.transpose([a * x + b * y + c, d * x + e * y + f])


@pytest.mark.parametrize("through_project", [False, True])
@pytest.mark.parametrize("name", TRANSFORMS)
def test_every_export_lies_on_the_original(tmp_path, monkeypatch, name, through_project):
    monkeypatch.chdir(tmp_path)
    transform = TRANSFORMS[name]
    image = np.random.default_rng(0).normal(100 * (LAKES > 0), 5)
    source = geotiff("a.tif", transform, UTM, image)
    if through_project:
        save_project(source := "a.boundary", open_document("a.tif"))
        (tmp_path / "a.tif").unlink()
    outputs = [
        "--out=m.tif",
        "--out=v.csv",
        "--out=r.geojson",
        "--out=r.json",
        "--labels=l.tif",
        "--measurements=m.csv",
    ]
    assert cli.main(["fit", source, *outputs]) == 0
    assert all(is_ours(tmp_path / word.partition("=")[2]) for word in outputs)
    fit = boundary_gui.fit(image)

    for file, values in (("m.tif", 255 * fit.mask), ("l.tif", fit.labels)):
        assert_array_equal(load(file).values, values)
        assert (load(file).georeference.transform, load(file).georeference.crs) == (transform, "EPSG:32633")
    vertices = np.loadtxt("v.csv", delimiter=",", skiprows=1)
    assert_allclose(
        vertices[:, 1:3], placed(transform, np.vstack([c.xy for c in fit.curves])), atol=1e-4, rtol=0
    )
    assert_allclose(
        vertices[:, 6:8], placed(transform, np.vstack([c.band[1] for c in fit.curves])), atol=1e-4, rtol=0
    )
    assert_allclose(read_curves(tmp_path / "v.csv")[0], fit.curves[0].xy)
    assert json.loads((tmp_path / "r.json").read_text())["georeference"]["transform"] == list(transform)

    collection = json.loads((tmp_path / "r.geojson").read_text())
    assert collection["crs"]["properties"]["name"] == "urn:ogc:def:crs:EPSG::32633"
    rows = csv.DictReader((tmp_path / "m.csv").read_text().splitlines())
    for feature, row, centre in zip(collection["features"], rows, [(25, 30), (62, 20)], strict=True):
        polygon = shapely.geometry.shape(feature["geometry"])
        assert polygon.exterior.is_ccw and row["unit"] == feature["properties"]["unit"] == "m"
        assert_allclose(polygon.centroid.coords[0], placed(transform, centre), atol=3, rtol=0)
        measured = [float(row[column]) for column in ("area", "perimeter", "centroid_x", "centroid_y")]
        assert_allclose(measured, [polygon.area, polygon.length, *polygon.centroid.coords[0]], rtol=1e-8)


@pytest.mark.parametrize("name", TRANSFORMS)
@pytest.mark.parametrize("upright", [False, True])
def test_a_gap_has_its_width_on_the_ground(tmp_path, traced, name, upright):
    ends = [np.array([(0, y), (60, y + 12.0)]) for y in (10, 30)]
    ends = [xy[:, ::-1] if upright else xy for xy in ends]
    fit = replace(traced(0 * X[:, :60]), curves=(Curve(ends[0], False), Curve(ends[1][::-1], False)))
    gap = measure(fit, load(geotiff(tmp_path / "a.tif", TRANSFORMS[name], UTM)).scale)[0]
    one, other = (shapely.LineString(placed(TRANSFORMS[name], xy)) for xy in ends)
    assert gap.values["width"] == pytest.approx(one.distance(other))


def test_degrees_are_measured_on_the_ellipsoid(tmp_path, traced):
    picture = load(geotiff(tmp_path / "a.tif", (4.5, 0, -180, 0, -3, 90), DEGREES))
    assert (picture.unit, picture.pixel_size) == ("m", pytest.approx((4.5 * 111319.49, 3 * 110574.27)))
    north = replace(traced(0 * X, side="bright"), curves=(Curve(np.array([(80, 30), (0, 30.0)]), False),))
    front, region = measure(north, picture.scale)
    assert front.values["length"] == pytest.approx(40_075_016.686)  # the equator
    assert region.values["area"] == pytest.approx(510_065_621.724e6 / 2)
    assert (region.values["longitude"], region.values["latitude"]) == pytest.approx((0, 45))
    meridian = replace(north, curves=(Curve(np.array([(9, 0), (9, 60.0)]), False),))
    assert measure(meridian, picture.scale)[0].values["length"] == pytest.approx(2 * 10_001_965.729)


def test_each_region_is_measured_at_its_own_latitude(traced):
    fit = traced(LAKES)
    scale = Scale(1, 1, "m", Georeference((0.5, 0.1, 0, 0.1, -0.5, 70), ellipsoid=(180 / np.pi, 0)))
    for row in measure(fit, scale):
        shrunk = np.cos(np.radians(placed(scale.georeference.transform, np.c_[X.flat, Y.flat])[:, 1]))
        assert row.values["area"] == pytest.approx(
            0.26 * shrunk[fit.labels.flat == row.number].sum(), rel=0.02
        )


@pytest.mark.parametrize(
    ("keys", "unit", "crs", "said"),
    [
        ({1024: 1, 3072: 2263, 3076: 9003}, "US ft", "EPSG:2263", "EPSG:2263"),
        ({1024: 1, 3072: 2263}, "m", "EPSG:2263", "metres are assumed"),
        ({1024: 1, 3072: 3857, 3076: 9001}, "m", "EPSG:3857", "1.2 times those on the ground"),
        ({}, "units", "", "names no unit"),
        (DEGREES, "units", "EPSG:4326", "angles and not lengths"),  # no latitude is 4,000,000
        (
            {2048: 4326, 3072: 32767, 3074: 16118, 3076: 9001},
            "m",
            "+proj=utm +zone=18 +south +to_meter=1.0 +datum=WGS84",
            "",
        ),
        (
            {2057: 6e6, 2059: 250.0, 3072: 32767, 3075: 10, 3076: 9002, 3082: 100.0, 3088: 10.0, 3089: 52.0},
            "ft",
            "+proj=laea +lon_0=10.0 +lat_0=52.0 +x_0=30.48 +to_meter=0.3048 +a=6000000.0 +f=0.004",
            "",
        ),
        ({2048: 4326, 3072: 32767, 3075: 3, 3076: 9001}, "m", "", ""),
    ],
)
def test_units_and_coordinate_systems(tmp_path, traced, keys, unit, crs, said):
    picture = load(geotiff(tmp_path / "a.tif", TRANSFORMS["north up"], keys))
    assert (picture.unit, picture.georeference.crs) == (unit, crs) and said in picture.scale_source
    boundary_gui.export(tmp_path / "a.geojson", picture, traced(LAKES))
    assert json.loads((tmp_path / "a.geojson").read_text())["crs"]["properties"]["name"]


def test_a_raster_of_points_has_them_at_its_pixels_centres(tmp_path, traced):
    picture = load(geotiff(tmp_path / "a.tif", TRANSFORMS["rotated"], UTM | {1025: 2}))
    boundary_gui.export(tmp_path / "mask.tif", picture, traced(LAKES))
    for each in (picture, load(tmp_path / "mask.tif")):
        assert each.georeference.coordinates((0.5, 0.5)).tolist() == [5e5, 4e6]


@pytest.mark.parametrize(
    "header",
    [
        "ncols 3\nnrows 2\nxllcorner 100\nyllcorner 50\ncellsize 10",
        "NCOLS 3\nNROWS 2\nXLLCENTER 105,0\nYLLCENTER 55\nDX 10\nDY 10",
        "north: 70\nsouth: 50\neast: 130\nwest: 100\nrows: 2\ncols: 3",
    ],
)
def test_an_ascii_grid_has_its_place(tmp_path, header):
    (tmp_path / "a.asc").write_text(header + "\n1 2 3\n4 5 6\n")
    assert load(tmp_path / "a.asc").georeference.transform == (10, 0, 100, 0, -10, 70)


def test_the_svg_of_points_has_a_fine_line_whatever_their_units(tmp_path):
    unit = simulation.scatter("line", (0, 1), 400)
    points = boundary_gui.Points(unit.x * 1e-3, 5e6 + unit.y * 900, unit.label)
    fit = boundary_gui.fit(points, geometry="horizon", pieces=2)
    boundary_gui.export(tmp_path / "a.svg", points, fit)
    root = ElementTree.parse(tmp_path / "a.svg").getroot()
    assert root.get("viewBox") == "0 0 {1} {0}".format(*fit.shape)
    drawn = np.array([pair.split(",") for pair in root.find(".//{*}polyline").get("points").split()], float)
    shares = (fit.curves[0].xy - fit.frame[:2]) / np.subtract(fit.frame[2:], fit.frame[:2])
    assert_allclose(drawn / fit.shape[::-1], shares * (1, -1) + (0, 1), atol=1e-6)


def test_a_unit_that_is_left_to_the_code_is_read_from_its_name(tmp_path):
    for name, unit in (
        ("NAD83 / Texas North (ftUS) + NAVD88", "US ft"),
        ("NAD83 / UTM + NAVD88 (ftUS)", "m"),
    ):
        keys = (1, 1, 1, 2, 1026, 34737, len(name), 0, 3072, 0, 1, 2275)
        tags = [
            (33550, "d", 3, (1, 1, 0)),
            (33922, "d", 6, [0] * 6),
            (34735, "H", 12, keys),
            (34737, "s", 0, name),
        ]
        tifffile.imwrite(tmp_path / "a.tif", LAKES, extratags=tags)
        assert load(tmp_path / "a.tif").unit == unit
