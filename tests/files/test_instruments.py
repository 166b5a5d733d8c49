"""What instruments' files say of their pixels, their times and their picture is kept."""

import csv
import json
import runpy
import struct
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from pydicom import uid

import boundary_gui
from boundary_gui import InputError, cli, load
from boundary_gui.files.batch.frames import list_frames
from boundary_gui.files.project import load_project, open_document, save_project
from boundary_gui.files.readers import count_pages, workbook

make = type("Makers", (), runpy.run_path(str(Path(__file__).with_name("makers.py"))))
STACK = np.random.default_rng(0).integers(0, 4000, (3, 2, 2, 10, 14), dtype=np.uint16)  # T, Z, C, Y, X
FRAMES, GREY = STACK[:, 0, 0], STACK[0, 0, 0]
RGB = np.moveaxis(FRAMES, 0, 2).astype(np.uint8, order="C")
FEI = "[Scan]\r\nPixelWidth=5e-009\r\nPixelHeight=6e-009\r\n[Image]\r\nResolutionX={}\r\nResolutionY={}\r\n"
NAMED = "AP_PIXEL_SIZE\r\nPixel Size = 7.0 nm\r\n"


def tag(code, value):
    return {"extratags": [(code, "s", 0, value)]}


def per_centimetre(pixels):
    return {"resolution": (pixels, pixels), "resolutionunit": "centimeter"}


@pytest.mark.parametrize(
    ("how", "size", "source"),
    [
        (tag(34682, FEI.format(14, 8)), (0.005, 0.006), "FEI"),
        (tag(34682, FEI.format(28, 16)), None, ""),
        (tag(34682, "[Scan]\r\nPixelWidth=wide\r\n"), None, ""),
        (tag(34118, "0\r\n0\r\n0\r\n1.4e-008\r\n" + NAMED), (1.024, 1.024), "Zeiss"),
        (tag(34118, NAMED), (0.512, 0.512), "Zeiss"),
        (tag(34118, NAMED + "AP_IMAGE_PIXEL_SIZE\r\nImage Pixel Size = 30 nm\r\n"), (0.03, 0.03), "Zeiss"),
        (
            {
                "extratags": [
                    (65003, "s", 0, "um"),
                    (65004, "s", 0, "nm"),
                    (65009, "d", 1, 2),
                    (65010, "d", 1, 500),
                ]
            },
            (2, 0.5),
            "Gatan",
        ),
        ({"description": "Aperio Image Library\n14x10|AppMag = 20|MPP = 0.25"}, (0.25, 0.25), "Aperio"),
        (per_centimetre(20000), (0.5, 0.5), "resolution"),
        (per_centimetre(1000), (10, 10), "resolution"),
        *((per_centimetre(pixels), None, "") for pixels in (1, 28.35, 118, 236.22, 472, 1889.76)),
        ({"resolution": (50800, 50800), "resolutionunit": "inch"}, None, ""),
    ],
)
def test_a_tiff_gives_its_pixel_size_and_says_from_where(tmp_path, how, size, source):
    tifffile.imwrite(tmp_path / "a.tif", GREY, metadata=None, **how)
    picture = load(tmp_path / "a.tif")
    assert (picture.pixel_size, picture.unit) == (pytest.approx(size), "µm" if size else "px")
    assert source in picture.scale_source and bool(source) == bool(picture.scale_source)


def test_olympus_data_are_read_in_place_of_their_view(tmp_path):
    with tifffile.TiffWriter(tmp_path / "a.tif") as file:
        file.write(RGB, metadata=None)
        file.write(GREY, metadata=None, extratags=[(33560, "B", 64, bytes(range(64)))])
    content = (tmp_path / "a.tif").read_bytes()
    heading = struct.pack("<4s6xhhhhh6x32sh", b"SIS0", 0, 0, 1, 0, 120, b"", 1)
    sizes = struct.pack("<10xhdd8xd2x34s32s", -9, 0.25, 0.5, 1000, b"", b"")
    with tifffile.TiffFile(tmp_path / "a.tif") as file:
        at = file.pages[1].tags[33560].offset + 8
    notes = heading + struct.pack("<hhI", 1, 1, len(content) + len(heading) + 8) + sizes
    (tmp_path / "a.tif").write_bytes(
        content[:at] + struct.pack("<I", len(content)) + content[at + 4 :] + notes
    )
    picture = load(tmp_path / "a.tif")
    assert (picture.pages, picture.pixel_size, picture.unit) == (1, (0.25, 0.5), "nm")
    assert_array_equal(picture.values, GREY)


def test_a_data_bar_is_left_out_everywhere_and_after_reopening(tmp_path, capsys):
    y, x = np.indices((80, 96)) + 0.5
    disc = np.hypot(x - 40, y - 30) < 14
    scene = 90 + 60 * disc + 140 * (y > 64) * (x % 24 < 12)  # no look gives this bar away
    image = np.random.default_rng(0).normal(scene, 5).astype(np.uint8)
    tifffile.imwrite(path := tmp_path / "a.tif", image, metadata=None, **tag(34682, FEI.format(96, 64)))
    save_project(project := tmp_path / "a.boundary", open_document(path))
    for data in (load(path), load_project(project)):
        fit = boundary_gui.fit(data)
        assert np.mean(fit.mask != disc) < 0.002 and [margin.kind for margin in fit.ignored] == ["data bar"]
        assert_array_equal(fit.ignored[0].pixels, y > 64)
        kept = boundary_gui.fit(data, keep_margins=True, reading="two levels")
        assert kept.mask[70].any() and not kept.ignored
    assert cli.main(["fit", str(path), str(project), "--workers=1"]) == 0
    rows = list(csv.DictReader(capsys.readouterr().out.splitlines()))
    assert [float(row["area"]) for row in rows] == pytest.approx([disc.sum() * 0.005 * 0.006] * 2, rel=0.02)
    assert all("Ignored: data bar" in row["note"] and "Scale from FEI's notes" in row["note"] for row in rows)


@pytest.mark.parametrize(
    ("how", "notes", "times"),
    [
        ("ome", {"axes": "TYX", "Plane": {"DeltaT": [0, 1.5, 4], "DeltaTUnit": ["min"] * 3}}, [0, 90, 240]),
        ("ome", {"axes": "TYX", "Plane": {"DeltaT": [0, 0, 0]}, "TimeIncrement": 2}, [0, 2, 4]),
        ("ome", {"axes": "TYX", "TimeIncrement": 0.5, "TimeIncrementUnit": "d"}, [0, 43200, 86400]),
        ("ome", {"axes": "ZYX", "TimeIncrement": 2}, [None] * 3),
        ("imagej", {"axes": "ZYX", "finterval": 5, "tunit": "mins"}, [0, 300, 600]),
        ("imagej", {"axes": "TYX", "finterval": 1, "tunit": "Days"}, [0, 86400, 172800]),
        ("imagej", {"axes": "ZYX", "finterval": 5, "spacing": 0.3}, [None] * 3),
        ("imagej", {"axes": "TYX", "finterval": 5, "tunit": "frames"}, [None] * 3),
    ],
)
def test_times(tmp_path, how, notes, times):
    tifffile.imwrite(tmp_path / "a.tif", FRAMES, metadata=notes, photometric="minisblack", **{how: True})
    assert [load(tmp_path / "a.tif", page=page).time for page in (1, 2, 3)] == times


def test_a_page_has_the_time_of_its_first_channel(tmp_path):
    tifffile.imwrite(
        tmp_path / "a.ome.tif", STACK, metadata={"axes": "TZCYX", "Plane": {"DeltaT": [*range(12)]}}
    )
    assert [load(tmp_path / "a.ome.tif", page=page).time for page in range(1, 7)] == [0, 2, 4, 6, 8, 10]


def test_thumbnails_labels_and_levels_are_no_pages(tmp_path):
    big, tiled = np.tile(GREY, (8, 8)), {"tile": (16, 16), "metadata": None}
    aperio = {"description": "Aperio Image Library|MPP = 0.5", "metadata": None}
    files = {
        "a.svs": [(big, tiled | aperio), (big[::2, ::3], aperio), (big[::2, ::2], tiled), (GREY.T, aperio)],
        "levels.tif": [(big[::step, ::step], tiled) for step in (1, 2, 3)],
        "thumbnail.tif": [(big, {}), (GREY, {})],
        "a.ome.tif": [(big, {}), (GREY.T, {"metadata": {"Name": "macro image"}})],
        "two sizes.tif": [(big, {}), (big[::2, ::2], {})],
        "two shapes.tif": [(big, {}), (GREY.T, {})],
        "two.ome.tif": [(big, {}), (big, {"metadata": {"Name": "label image"}})],
    }
    for name, pages in files.items():
        with tifffile.TiffWriter(tmp_path / name) as file:
            for values, how in pages:
                file.write(values, **how)
        assert count_pages(tmp_path / name) == 1 + name.startswith("two"), name
        assert_array_equal(load(tmp_path / name).values, big)


@pytest.mark.parametrize("knowing", [(0, 1, 2), (1,)])
def test_a_set_of_files_is_listed_once_and_none_is_overwritten(tmp_path, knowing, capsys):
    parts = "".join(
        f'<TiffData FirstT="{k}" IFD="0"><UUID FileName="{k}.ome.tif">urn:uuid:{k}</UUID></TiffData>'
        for k in range(3)
    )
    sizes = 'SizeX="14" SizeY="10" SizeZ="1" SizeC="1" SizeT="3"'
    whole = f'<Image><Pixels DimensionOrder="XYZCT" Type="uint16" {sizes}>{parts}</Pixels></Image>'
    for k, frame in enumerate(FRAMES):
        body = whole if k in knowing else "<BinaryOnly/>"
        notes = f'<?xml version="1.0"?><OME UUID="urn:uuid:{k}">{body}</OME>'
        tifffile.imwrite(tmp_path / f"{k}.ome.tif", frame, description=notes, metadata=None)
    for paths in ([tmp_path], sorted(tmp_path.iterdir())):
        frames = list_frames(paths)
        assert [frame.number for frame in frames] == [1, 2, 3]
        assert_array_equal([load(frame.path, page=frame.page).values for frame in frames], FRAMES)
    assert cli.main(["fit", str(tmp_path), "--page=1", "--overwrite", f"--out={tmp_path}/2.ome.tif"]) == 2
    assert "is an input" in capsys.readouterr().err


@pytest.mark.parametrize(
    "syntax",
    [
        *(uid.ImplicitVRLittleEndian, uid.ExplicitVRLittleEndian, uid.RLELossless),
        *(uid.JPEGLosslessSV1, uid.JPEGLSLossless, uid.JPEG2000Lossless),
    ],
    ids=lambda syntax: syntax.keyword,
)
def test_dicom_frames_come_in_the_modalitys_units(tmp_path, syntax):
    signed = FRAMES.astype(np.int16) - 500
    facts = {"PixelSpacing": [0.5, 0.25], "RescaleSlope": 2, "RescaleIntercept": -1024, "FrameTime": 40}
    make.dicom(tmp_path / "a", signed, syntax, **facts)
    picture = load(tmp_path / "a", page=3)
    assert_array_equal(picture.values, 2 * signed[2] - 1024)
    assert (picture.pages, picture.pixel_size, picture.unit, picture.time) == (3, (0.25, 0.5), "mm", 0.08)
    make.dicom(tmp_path / "b", RGB[None], syntax, "RGB")
    assert_array_equal(load(tmp_path / "b").planes, RGB)


def test_dicom_that_is_inverted_enhanced_or_an_ultrasound(tmp_path):
    make.dicom(tmp_path / "a", FRAMES[:1], kind="MONOCHROME1", BitsStored=12, ImagerPixelSpacing=[0.1, 0.1])
    assert_array_equal(load(tmp_path / "a").values, 4095 - GREY)
    assert "detector" in load(tmp_path / "a").scale_source

    rescales = [make.item(RescaleSlope=slope, RescaleIntercept=0) for slope in (1, 2, 3)]
    groups = {
        "SharedFunctionalGroupsSequence": [make.item(PixelMeasuresSequence=[make.item(PixelSpacing=[2, 3])])],
        "PerFrameFunctionalGroupsSequence": [
            make.item(PixelValueTransformationSequence=[each]) for each in rescales
        ],
    }
    make.dicom(tmp_path / "a", FRAMES, **groups)
    assert_array_equal(load(tmp_path / "a", page=3).values, 3 * FRAMES[2])
    assert load(tmp_path / "a").pixel_size == (3, 2)

    def region(form, box, size):
        corners = dict(zip((f"RegionLocation{end}" for end in ("MinX0", "MinY0", "MaxX1", "MaxY1")), box))
        scale = {f"PhysicalUnits{axis}Direction": 3 for axis in "XY"} | {
            f"PhysicalDelta{axis}": size for axis in "XY"
        }
        return make.item(RegionSpatialFormat=form, **corners, **scale)

    regions = [region(3, (0, 0, 13, 9), 9), region(1, (0, 0, 1, 1), 5), region(1, (2, 1, 14, 6), 0.02)]
    make.dicom(tmp_path / "a", FRAMES, SequenceOfUltrasoundRegions=regions, FrameTimeVector=[0, 30, 50])
    picture = load(tmp_path / "a", page=3)
    assert (picture.pixel_size, picture.unit, picture.scan, picture.time) == (
        (0.02, 0.02),
        "cm",
        (2, 1, 14, 7),
        0.08,
    )
    make.dicom(tmp_path / "a", FRAMES, SequenceOfUltrasoundRegions=[region(1, (4, 2, 27, 19), 0.02)])
    assert load(tmp_path / "a").pixel_size is None  # it was shrunk after it was calibrated


def test_a_folder_with_no_known_suffix_stands_for_all_its_files(tmp_path):
    for name in ("IM10", "IM2", ".hidden"):
        make.dicom(tmp_path / name, FRAMES[:1])
    assert [frame.path.name for frame in list_frames([tmp_path])] == ["IM2", "IM10"]


def test_mrc_sections(tmp_path):
    make.mrc(path := tmp_path / "a.mrc", FRAMES.astype(">f4"))
    picture = load(path, page=2)
    assert_array_equal(picture.values, FRAMES[1])
    assert (picture.pages, picture.pixel_size, picture.unit) == (3, (2.5, 4), "Å")
    make.mrc(path, FRAMES, mapc=3, mapr=1, maps=2, map=b"")
    assert load(path).pixel_size == (7, 2.5)
    for flags, kind in ((0, np.uint8), (1, np.int8)):
        make.mrc(path, GREY.astype(np.int8), size=0, extra2=struct.pack("<40xii36x", 1146047817, flags))
        assert_array_equal(load(path).values, GREY.astype(kind))
        assert load(path).pixel_size is None


@pytest.mark.parametrize("axes", ["TZCYX", "TCZYX", "CTZYX", "TZYCX"])
def test_lif_pages_run_over_its_images(tmp_path, axes):
    stack = STACK.transpose(["TZCYX".index(axis) for axis in axes])
    make.lif(path := tmp_path / "a.lif", ("YX", GREY), (axes, stack), ("YXS", RGB), ("YXS", RGB[:, :12]))
    assert_array_equal(load(path).values, GREY)
    picture = load(path, page=6, channel="2")
    assert_array_equal(picture.values, STACK[2, 0, 1])
    assert (picture.pages, picture.position, picture.pixel_size, picture.unit) == (
        9,
        (1, 3),
        (0.5, 0.25),
        "µm",
    )
    assert picture.time == pytest.approx(6)
    assert_array_equal(load(path, page=8).planes, RGB)
    assert_array_equal(load(path, page=9).planes, RGB[:, :12])


@pytest.mark.parametrize("compression", [0, 2, 4, 5, 6])
def test_czi_pages_channels_and_times(tmp_path, compression):
    tiles = [(dict(zip("TZC", at)), STACK[at]) for at in np.ndindex(3, 2, 2)]
    make.czi(path := tmp_path / "a.czi", tiles[::-1], compression, times=(100, 102, 107))
    picture = load(path, page=5, channel="2")
    assert_array_equal(picture.values, STACK[2, 0, 1])
    assert (picture.pages, picture.position, picture.time, picture.pixel_size) == (6, (1, 3), 7, (0.5, 0.25))
    make.czi(path, [({}, RGB.astype(np.uint16))], compression)
    assert_array_equal(load(path).planes, RGB)


def test_a_czi_mosaic_is_put_together_scene_by_scene(tmp_path):
    tiles = [({"X": -4, "Y": 5, "M": 1}, FRAMES[1]), ({"X": -14}, GREY), ({"shrunk": 2}, GREY[:5, :7])]
    make.czi(path := tmp_path / "a.czi", [*tiles, ({"S": 1, "X": 90000}, FRAMES[2])])
    whole = np.full((15, 24), np.nan)
    whole[:10, :14], whole[5:, 10:] = GREY, FRAMES[1]
    assert_array_equal(load(path).values, whole)
    assert_array_equal(load(path, page=count_pages(path)).values, FRAMES[2])


def test_qupath_gets_each_pages_plane_the_unit_and_the_side(tmp_path, traced):
    tifffile.imwrite(tmp_path / "hyper.tif", STACK, imagej=True, metadata={"axes": "TZCYX", "unit": "nm"})
    tifffile.imwrite(tmp_path / "slices.tif", FRAMES, imagej=True, metadata={"axes": "ZYX", "unit": "nm"})
    tifffile.imwrite(tmp_path / "plain.tif", FRAMES, photometric="minisblack")
    for name, page, z, t, unit in (
        ("hyper", 6, 1, 2, "nm"),
        ("slices", 3, 2, 0, "nm"),
        ("plain", 2, 0, 1, "px"),
    ):
        picture, out = load(tmp_path / f"{name}.tif", page=page), tmp_path / "a.geojson"
        boundary_gui.export(out, picture, traced(np.indices(GREY.shape)[1] - 4.5, side="dark"))
        (feature,) = json.loads(out.read_text())["features"]
        assert feature["geometry"]["plane"] == {"c": -1, "z": z, "t": t}
        assert feature["properties"]["metadata"] == {"side": "dark", "unit": unit}


def test_a_project_keeps_every_fact_and_one_without_them_opens(tmp_path):
    tifffile.imwrite(
        tmp_path / "a.ome.tif", STACK, metadata={"axes": "TZCYX", "PhysicalSizeX": 2, "TimeIncrement": 3}
    )
    document = open_document(
        tmp_path / "a.ome.tif", replace(open_document(tmp_path / "a.ome.tif").reading, page=4)
    )
    save_project(path := tmp_path / "a.boundary", document)
    again = load_project(path)
    assert (again.data.time, again.data.plane, again.scale_source) == (3, (1, 1), "the OME notes")
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    index = json.loads(members["project.json"])
    for key in ("plane", "scale_source", "georeference", "scan"):
        del index["document"]["data"][key]
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in (members | {"project.json": json.dumps(index)}).items():
            archive.writestr(name, content)
    assert (load_project(path).units.x, load_project(path).scale_source) == (2, "the file")


ROWS = [(1.125, 20, "in"), (3, 4.5, "out"), (-2, 1e-7, "in"), (7, 1000, "out")]


@pytest.mark.parametrize(
    "sheets",
    [
        [[("x", "y", "label"), *ROWS]],
        [ROWS],
        [
            [("Notes", "none")],
            [("Survey | 2024",), (), (None, "Y\n(m)", "X (m)", "class", "remark")]
            + [(None, y, x, label) for x, y, label in ROWS],
        ],
        [[("x", "y", "label"), *((x, y, label == "out") for x, y, label in ROWS), (5, None, True), (5, 5)]],
        [[("x", "y", "label"), *(tuple(str(cell).replace(".", ",") for cell in row) for row in ROWS)]],
    ],
)
def test_points_in_a_workbook(tmp_path, sheets):
    make.workbook(tmp_path / "a.xlsx", *sheets)
    points = load(tmp_path / "a.xlsx", positive=None if "True" in str(sheets) else "out")
    assert_allclose(np.c_[points.x, points.y, points.label], [(x, y, label == "out") for x, y, label in ROWS])


def test_a_workbook_gives_the_sheet_in_view_and_names_a_bad_row(tmp_path):
    make.workbook(path := tmp_path / "a.xlsx", ROWS, GREY.tolist(), active=1)
    assert_array_equal(load(path).values, GREY)
    make.workbook(path, [("x", "y", "label"), *ROWS, (1, "#DIV/0!", "in")])
    with pytest.raises(InputError, match="Line 6 has '#DIV/0!'"):
        load(path)


@pytest.mark.parametrize("order", ["le", "be"])
def test_utf_16_tables_and_grids(tmp_path, order):
    def read(text):
        (tmp_path / "a.txt").write_bytes(("\ufeff" + text.replace("\n", "\r\n")).encode(f"utf-16-{order}"))
        return load(tmp_path / "a.txt")

    points = read("x (µm)\ty (µm)\tlabel\n" + "".join("{}\t{}\t{}\n".format(*row) for row in ROWS))
    assert points.x.tolist() == [row[0] for row in ROWS]
    assert read("ncols 2\nnrows 2\n1 2\n3 4\n").values.tolist() == [[1, 2], [3, 4]]


@pytest.mark.parametrize(
    ("start", "name"),
    [
        (b"\xda\xce\xbe\x0a", "Nikon ND2"),
        (struct.pack(">iii", 3, 999, 1), "Gatan DM3"),
        (struct.pack(">iqi", 4, 999, 1), "Gatan DM4"),
        (b"SIMPLE  =                    T".ljust(2880), "FITS"),
        (b"\x89HDF\r\n\x1a\n", "HDF5"),
        (b"\0\0\0\x18ftypmp42", "video"),
        (b"RIFF\1\2\3\4AVI LIST", "video"),
        (b"\x1aE\xdf\xa3", "video"),
        (b"\0\0\0\x18ftypheic", "HEIF"),
        (b"\xd0\xcf\x11\xe0", "XLS"),
        (b"\x1f\x8b\x08", "compressed"),
    ],
)
def test_a_format_that_is_not_read_is_named_with_a_way_out(tmp_path, start, name):
    (tmp_path / "a.tif").write_bytes(start + bytes(99))
    with pytest.raises(InputError, match=f"a.tif is an? {name}.*, which Boundary does not read: ."):
        load(tmp_path / "a.tif")


def test_sizes_are_checked_before_decoding(tmp_path, monkeypatch):
    make.dicom(tmp_path / "a.dcm", FRAMES, uid.RLELossless, Rows=60000, Columns=60000)
    make.mrc(tmp_path / "a.mrc", FRAMES, nx=60000, ny=60000)
    make.czi(tmp_path / "a.czi", [({}, GREY), ({"X": 59986, "Y": 59990}, GREY)])
    make.lif(lif := tmp_path / "a.lif", ("YX", GREY))
    content = lif.read_bytes()
    for side in GREY.shape:  # in place of as many letters of the next attribute
        old, new = f'"{side}" Origin="0.001"', '"60000" Origin="0."'
        content = content.replace(old.encode("utf-16-le"), new.encode("utf-16-le"))
    lif.write_bytes(content)
    for path in tmp_path.iterdir():
        with pytest.raises(InputError, match=r"60000 x 60000 pixels .* limit"):
            load(path)
    make.workbook(tmp_path / "a.xlsx", ROWS)
    monkeypatch.setattr(workbook, "LARGEST", 999)
    with pytest.raises(InputError, match="unpacks to more than the limit"):
        load(tmp_path / "a.xlsx")


@pytest.mark.external
@pytest.mark.parametrize(
    ("name", "shape", "pages", "size", "unit", "more"),
    [
        ("fei_helios.tif", (471, 512), 1, (3.3724,) * 2, "µm", {"scan": (0, 0, 512, 442)}),
        ("zeiss_sem_512.tif", (384, 512), 1, (0.01165,) * 2, "µm", {}),
        ("zeiss_sem_1k.tif", (768, 1024), 1, (2.61451,) * 2, "µm", {}),
        ("olympus_sis.tif", (101, 112), 1, (0.023928,) * 2, "nm", {"channels": ()}),
        ("gatan_export.tif", (68, 68), 1, (0.168675,) * 2, "µm", {}),
        ("geo_rgb1.tif", (400, 400), 1, (300.038, 300.042), "m", {}),
        ("geo_cogeo.tif", (1024, 1024), 1, (0.597164,) * 2, "m", {}),
        ("geo_rotated.tif", (15, 10), 1, (20, 10), "units", {}),
        ("geo_float_raster_with_nodata.tif", (12, 13), 1, (500, 500), "m", {}),
        ("ultrasound_2frame.dcm", (600, 800), 2, (0.0262288,) * 2, "cm", {"scan": (120, 60, 800, 519)}),
        ("ct_small.dcm", (128, 128), 1, (0.661468,) * 2, "mm", {}),
        ("aperio_small.svs", (16, 16), 1, (0.499,) * 2, "µm", {}),
        ("pyramid_boxes.tiff", (250, 300), 1, None, "px", {}),
        ("emd_3197.map", (20, 20), 20, (11.4,) * 2, "Å", {}),
    ],
)
def test_real_files(data, name, shape, pages, size, unit, more):
    picture = load(data / "instruments" / name, page=pages)
    assert (picture.values.shape, picture.pages, picture.unit) == (shape, pages, unit)
    assert picture.pixel_size == (size and pytest.approx(size, rel=1e-5))
    assert {key: getattr(picture, key) for key in more} == more


@pytest.mark.external
@pytest.mark.parametrize(("name", "kind"), [("nikon.nd2", "Nikon ND2"), ("gatan_nonsquare.dm3", "Gatan DM3")])
def test_real_files_that_are_not_read(data, name, kind):
    with pytest.raises(InputError, match=kind):
        load(data / "instruments" / name)
