"""ROIs land on the object, on its own plane, in the image as ImageJ opens it."""

import io
import zipfile

import numpy as np
import pytest
import shapely
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from roifile import ImagejRoi

from boundary_gui import cli
from boundary_gui.files.exporters.roi import render
from boundary_gui.files.project import load_project, open_document, save_project
from boundary_gui.files.readers import Reading

Y, X = np.indices((30, 44)) + 0.5
DISC = np.hypot(X - 12, Y - 10) < 6


def members(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return [ImagejRoi.frombytes(archive.read(name)) for name in archive.namelist()]


def place(roi):
    return roi.position, roi.c_position, roi.z_position, roi.t_position


def write_turned(path, stored, orientation):
    exif = Image.Exif()
    exif[274] = orientation
    Image.fromarray(stored * np.uint8(255)).save(path, exif=exif)


def write_stack(path, axes, shape, **how):
    discs = np.broadcast_to(DISC * np.uint8(255), (*shape, *DISC.shape))
    tifffile.imwrite(path, discs, photometric="minisblack", metadata={"axes": axes + "YX"}, **how)


@pytest.mark.parametrize("name", ["a.png", "a.tif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_areas_and_lines_lie_on_the_stored_pixels(traced, tmp_path, name, orientation):
    stored = (DISC & (np.hypot(X - 12, Y - 10) > 2)) | (X > 37)
    write_turned(tmp_path / name, stored, orientation)
    document = open_document(tmp_path / name)
    *areas, line = members(render(document, traced(document.sample - 127.5, side="bright")))
    rings = [shapely.Polygon(ring) for roi in areas for ring in roi.coordinates(multi=True)]
    assert_array_equal(sum(shapely.contains_xy(ring, X, Y) for ring in rings) % 2, stored)
    assert_allclose(line.coordinates()[:, 0], 36.5)


@pytest.mark.parametrize(
    "axes, shape, how, channel, expected",
    [
        ("TZ", (3, 2), {"imagej": True}, "auto", (0, 0, 2, 2)),
        ("TZC", (3, 2, 2), {"imagej": True}, "2", (0, 2, 2, 2)),
        ("TC", (5, 2), {"imagej": True}, "auto", (0, 0, 1, 4)),
        ("ZC", (5, 2), {"imagej": True}, "auto", (0, 0, 4, 1)),
        ("CZT", (2, 2, 3), {"ome": True}, "auto", (0, 0, 2, 1)),
        ("T", (5,), {"imagej": True}, "auto", (4, 0, 0, 0)),
    ],
)
def test_the_plane_of_page_four(traced, tmp_path, axes, shape, how, channel, expected):
    write_stack(tmp_path / "a.tif", axes, shape, **how)
    document = open_document(tmp_path / "a.tif", Reading(4, channel))
    (roi,) = members(render(document, traced(DISC - 0.5, side="bright")))
    assert place(roi) == expected


def test_a_batch_gives_each_plane_its_own(tmp_path):
    write_stack(tmp_path / "a.tif", "TZC", (3, 2, 2), imagej=True)
    assert cli.main(["fit", str(tmp_path / "a.tif"), "--out", str(tmp_path / "a.zip"), "--workers", "1"]) == 0
    rois = members((tmp_path / "a.zip").read_bytes())
    assert [place(roi) for roi in rois] == [(0, 0, z, t) for t in (1, 2, 3) for z in (1, 2)]


def test_a_project_gives_the_same_set_without_its_image(traced, tmp_path):
    write_stack(tmp_path / "a.tif", "TZ", (3, 2), imagej=True, extratags=[(274, "H", 1, 6)])
    document = open_document(tmp_path / "a.tif", Reading(4))
    fit = traced(document.sample - 127.5, side="bright")
    save_project(tmp_path / "a.boundary", document)
    (tmp_path / "a.tif").unlink()
    assert render(load_project(tmp_path / "a.boundary"), fit) == render(document, fit)
