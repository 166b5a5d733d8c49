"""Each export is read back by a reader that shares no code with its writer."""

import csv
import io
import json
import re
import struct
import zipfile
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
import shapely
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scipy import ndimage

import boundary_gui
from boundary_gui import InputError, Picture, Scale
from boundary_gui.engine import simulation
from boundary_gui.engine.result import Curve
from boundary_gui.files.document import Document
from boundary_gui.files.exporters import EXPORTERS, export
from boundary_gui.files.table import Table

SHAPE = (40, 56)
Y, X = np.indices(SHAPE) + 0.5


def even_odd(rings):
    return sum((shapely.contains_xy(shapely.Polygon(ring), X, Y) for ring in rings), 0 * X) % 2 == 1


def from_svg(content):
    root = ElementTree.fromstring(content)
    assert root.get("viewBox") == "0 0 56 40"
    paths = root.findall(".//{*}path[@fill-rule='evenodd']")
    rings = [part for path in paths for part in path.get("d").split("Z")[:-1]]
    return even_odd(np.array(re.findall(r"([-\d.e]+),([-\d.e]+)", ring), float) for ring in rings)


def from_geojson(content):
    polygons = [shapely.geometry.shape(feature["geometry"]) for feature in json.loads(content)["features"]]
    assert all(p.is_valid and shapely.transform(p, lambda xy: xy.round(2)).is_valid for p in polygons)
    return shapely.contains_xy(shapely.union_all(polygons), X, Y)


def parse_rois(content):
    """Each ROI's type and rings, from the layout of ImageJ's file."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        for roi in map(archive.read, archive.namelist()):
            (count,), (floats,) = struct.unpack_from(">H", roi, 16), struct.unpack_from(">I", roi, 36)
            assert roi[:4] == b"Iout"
            if not floats:
                assert roi[51] & 128 and struct.unpack_from(">H", roi, 4)[0] >= 222  # sub-pixel
                yield roi[6], [np.frombuffer(roi, ">f4", 2 * count, 64 + 4 * count).reshape(2, -1).T]
                continue
            steps, rings = iter(np.frombuffer(roi, ">f4", floats, 64)), []
            for step in steps:
                rings += [[]] * int(step == 0)
                if step != 4:
                    rings[-1].append((next(steps), next(steps)))
            yield roi[6], rings


def from_rois(content):
    return even_odd(ring for kind, rings in parse_rois(content) if kind != 5 for ring in rings)


def from_image(content):
    values = np.array(Image.open(io.BytesIO(content)))
    assert set(np.unique(values)) <= {0, 255}
    return values == 255


READERS = {
    "svg": from_svg,
    "geojson": from_geojson,
    "roi": from_rois,
    "mask_png": from_image,
    "mask_tiff": from_image,
}


@pytest.mark.parametrize("side", ["bright", "dark"])
@pytest.mark.parametrize("name", READERS)
def test_an_export_lands_on_the_pixels_of_the_mask(traced, name, side):
    rings = np.cos(np.hypot(X - 25, Y - 18) / 1.5)  # holes within islands within holes
    blobs = [ndimage.gaussian_filter(np.random.default_rng(k).normal(size=SHAPE), k) for k in (1, 2, 4)]
    for field in (rings, *blobs, np.hypot(X - 25, Y - 18) - 9):
        content = EXPORTERS[name].render(Document(Picture(field)), traced(field, side=side))
        assert_array_equal(READERS[name](content), (field > 0) == (side == "bright"))


def test_outlines_that_cross_or_meet_after_rounding_are_mended_for_geojson(traced):
    fit = traced(0 * X)
    bow = np.array([(2, 2), (30, 2), (4, 30), (9, 35), (2, 2.0)])
    pinched = np.array([(32, 2), (50, 2), (50, 20), (41, 2.002), (32, 20), (32, 2.0)])
    fit = replace(fit, curves=(Curve(bow, True), Curve(pinched, True)))
    assert from_geojson(EXPORTERS["geojson"].render(Document(Picture(X)), fit))[4, [10, 35, 48]].all()


def test_a_front_is_an_imagej_line_through_pixel_centres(traced):
    fit = traced(Y - 10 - X / 7)
    (line,) = (
        rings[0]
        for kind, rings in parse_rois(EXPORTERS["roi"].render(Document(Picture(X)), fit))
        if kind == 5
    )
    assert_allclose(line + 0.5, fit.curves[0].xy, atol=1e-4)


def test_curves_past_the_roi_limit_are_written_whole(traced):
    turn = np.linspace(0, 2 * np.pi, 70_000)
    ring = np.column_stack([25 + 9 * np.cos(turn), 18 + 9 * np.sin(turn)])
    ring[-1] = ring[0]
    front = np.column_stack([np.linspace(0, 56, 70_000), np.full(70_000, 35)])
    fit = replace(traced(0 * X), curves=(Curve(ring, True), Curve(front, False)))
    content = EXPORTERS["roi"].render(Document(Picture(X)), fit)
    assert [len(rings[0]) for kind, rings in parse_rois(content) if kind == 5] == [65_535, 4466]
    assert_array_equal(from_rois(content), fit.mask)


def test_vertices_and_json_hold_the_curves_band_and_settings(traced):
    fit = traced(9 - np.hypot(X - 25, Y - 18), exclude=X < 3, pieces=7, trace=(np.eye(2),))
    xy = fit.curves[0].xy
    fit = replace(fit, curves=(Curve(xy, True, band=np.array([xy - 1, xy + 2])),))
    document = Document(Picture(X))
    text = EXPORTERS["vertices"].render(document, fit).decode()
    assert text.startswith("curve,x,y,closed,low_x,low_y,high_x,high_y\n1,")
    table = np.loadtxt(io.StringIO(text), delimiter=",", skiprows=1)
    assert_allclose(table[:, [1, 2, 4, 5, 6, 7]], np.hstack([xy, xy - 1, xy + 2]))

    result = json.loads(EXPORTERS["result"].render(document, fit), parse_constant=pytest.fail)
    assert_array_equal(even_odd([result["curves"][0]["xy"]]), fit.mask)
    runs = result["settings"]["exclude"]["runs"]
    assert_array_equal(np.repeat(np.arange(len(runs)) % 2, runs).reshape(SHAPE), X < 3)
    assert (result["settings"]["pieces"], result["settings"]["trace"]) == (7, [[[1, 0], [0, 1]]])
    assert result["measurements"][0]["area"] == pytest.approx(np.pi * 81, rel=0.01)


def test_a_tiff_mask_keeps_the_pixel_size(traced, tmp_path):
    export(tmp_path / "a.tif", Document(Picture(X), scale=Scale(0.1, 0.3, "µm")), traced(X - 9))
    mask = boundary_gui.load(tmp_path / "a.tif")
    assert (mask.pixel_size, mask.unit) == (pytest.approx((0.1, 0.3)), "µm")


def test_the_figure_has_its_curve_in_place_and_a_true_scale_bar(traced):
    document = Document(Picture(0 * X), scale=Scale(2, 1, "µm"))  # 112 µm wide, so the bar is 20
    page = np.array(Image.open(io.BytesIO(EXPORTERS["figure_png"].render(document, traced(X - 14)))), int)
    black = page.sum(axis=2) < 30
    rows, columns = np.flatnonzero(black.mean(axis=1) > 0.5), np.flatnonzero(black.mean(axis=0) > 0.5)
    width = np.ptp(columns)
    assert np.ptp(rows) / width == pytest.approx(40 / 112, abs=0.005)
    orange = np.flatnonzero(page[rows[9], :, 0] - page[rows[9], :, 2] > 100)
    assert (orange.mean() - columns[0]) / width == pytest.approx(14 / 56, abs=0.002)
    labels, _ = ndimage.label(black[rows[-1] + 3 :])
    bar = max(box[1].stop - box[1].start for box in ndimage.find_objects(labels))
    assert bar / width == pytest.approx(20 / 112, abs=0.003)


def test_points_are_exported_in_their_own_units_with_y_up(tmp_path):
    unit = simulation.scatter("line", (0, 1), 400)
    points = boundary_gui.Points(unit.x * 1e-3, 5e6 + unit.y * 900, unit.label)
    fit = boundary_gui.fit(points, geometry="horizon", pieces=2)
    for name, exporter in EXPORTERS.items():
        if exporter.images_only:
            with pytest.raises(InputError, match="not for points"):
                boundary_gui.export(tmp_path / name, points, fit, name)
        else:
            boundary_gui.export(tmp_path / name, points, fit, name)
    region = shapely.from_geojson((tmp_path / "geojson").read_text())
    assert (shapely.contains_xy(region, points.x, points.y) == fit.predict(points.x, points.y)).mean() > 0.98
    assert_array_equal(from_image((tmp_path / "mask_png").read_bytes()), fit.mask[::-1])


def test_the_users_text_stays_text(traced):
    document = Document(Picture(X), "/data/<b>&\x01.png", scale=Scale(1, 1, '=1+"2",\n'))
    root = ElementTree.fromstring(EXPORTERS["svg"].render(document, traced(X - 9)))
    assert root.find("{*}title").text == "<b>&.png"
    rows = csv.DictReader(io.StringIO(EXPORTERS["measurements"].render(document, traced(X - 9)).decode()))
    assert {row["unit"] for row in rows} == {'\'=1+"2",\n'}
    assert Table(("a", "b"), [{"a": -0.5, "b": "@a.b"}]).tsv(",") == "a\tb\n-0,5\t'@a.b\n"


def test_an_input_is_never_overwritten_under_any_of_its_names(traced, tmp_path):
    source = tmp_path / "scan.png"
    Image.fromarray(X > 9).save(source)
    before = source.read_bytes()
    (tmp_path / "hard.png").hardlink_to(source)
    (tmp_path / "soft.png").symlink_to(source)
    for name in ("scan.png", "hard.png", "soft.png", f"../{tmp_path.name}/scan.png"):
        with pytest.raises(InputError, match="is an input"):
            boundary_gui.export(tmp_path / name, boundary_gui.load(source), traced(X - 20))
    assert source.read_bytes() == before and len(list(tmp_path.iterdir())) == 3
