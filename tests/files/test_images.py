import struct
import subprocess
import sys
import zlib

import imagecodecs
import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image, ImageOps

from boundary_gui import InputError, Points, load
from boundary_gui.files.readers import count_pages

GREY = np.random.default_rng(0).integers(0, 256, (32, 48), dtype=np.uint8)
COLOUR = np.random.default_rng(1).integers(0, 256, (32, 48, 3), dtype=np.uint8)


@pytest.mark.parametrize("suffix", ["png", "bmp", "gif", "pgm", "tif", "webp"])
def test_grey_comes_back_exactly_whatever_the_name(tmp_path, suffix):
    Image.fromarray(GREY).save(tmp_path / f"a.{suffix}", lossless=True)
    picture = load((tmp_path / f"a.{suffix}").rename(tmp_path / "misnamed.jpg"))
    assert_array_equal(picture.values, GREY)
    assert (picture.pixel_size, picture.pages, picture.channels) == (None, 1, ())


@pytest.mark.parametrize("kind", ["u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f2", "f4", "f8"])
@pytest.mark.parametrize(
    "how", [{}, {"compression": "lzw", "byteorder": ">"}, {"tile": (16, 16), "bigtiff": True}]
)
def test_tiff_keeps_its_depth(tmp_path, kind, how):
    top = 100.125 if kind[0] == "f" else np.iinfo(kind).max // 256
    values = ((GREY.astype(int) - 128 * (kind[0] != "u")).astype(kind) * max(top, 1)).astype(kind)
    tifffile.imwrite(tmp_path / "a.tif", values, **how)
    assert_array_equal(load(tmp_path / "a.tif").values, values)


@pytest.mark.parametrize("name", ["a.png", "a.pbm", "a.bmp", "a.tif"])
def test_bilevel_files_hold_zero_and_one(tmp_path, name):
    Image.fromarray(GREY[:, :45] > 99).save(tmp_path / name, compression="group4" if "tif" in name else None)
    assert_array_equal(load(tmp_path / name).values, (GREY[:, :45] > 99).astype(int))


def test_sixteen_bit_colour_is_not_cut_to_eight(tmp_path):
    deep = COLOUR.astype(np.uint16) * 3 + 1000
    (tmp_path / "a.png").write_bytes(imagecodecs.png_encode(deep))
    (tmp_path / "a.ppm").write_bytes(b"P6 48 32 4095\n" + deep.astype(">u2").tobytes())
    for name in ("a.png", "a.ppm"):
        assert_array_equal(load(tmp_path / name, channel="green").values, deep[..., 1])


def test_plain_pnm(tmp_path):
    (tmp_path / "a.pgm").write_text("P2\n# made by hand\n3 2\n4000\n0 1000 3000\n7 8 9\n")
    (tmp_path / "a.pbm").write_text("P1 3 2\n011\n0 0 1")
    assert load(tmp_path / "a.pgm").values.tolist() == [[0, 1000, 3000], [7, 8, 9]]
    assert load(tmp_path / "a.pbm").values.tolist() == [[1, 0, 0], [1, 1, 0]]


@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation_is_undone_as_pillow_does(tmp_path, orientation):
    exif = Image.Exif()
    exif[274] = orientation
    Image.fromarray(GREY).save(tmp_path / "a.png", exif=exif)
    tifffile.imwrite(tmp_path / "a.tif", GREY, extratags=[(274, "H", 1, orientation)])
    with Image.open(tmp_path / "a.png") as image:
        upright = np.array(ImageOps.exif_transpose(image))
    assert_array_equal(load(tmp_path / "a.png").values, upright)
    assert_array_equal(load(tmp_path / "a.tif").values, upright)


@pytest.mark.parametrize("suffix", ["png", "gif", "bmp", "tif"])
def test_a_palette_gives_what_it_shows(tmp_path, suffix):
    image = Image.fromarray(GREY).convert("P")
    image.putpalette([255 - index for index in range(256) for _ in "rgb"])
    image.save(tmp_path / f"a.{suffix}")
    assert_array_equal(load(tmp_path / f"a.{suffix}").values, 255 - np.array(image))


@pytest.mark.parametrize("mode, how", [("RGB", {"compression": "jpeg"}), ("YCbCr", {}), ("CMYK", {})])
def test_other_colour_spaces_keep_bright_high(tmp_path, mode, how):
    ramp = np.tile(np.arange(0, 240, 5, dtype=np.uint8), (32, 1))
    Image.fromarray(ramp).convert(mode).save(tmp_path / "a.tif", **how)
    assert_allclose(load(tmp_path / "a.tif").values, ramp, atol=3)


def test_channels(tmp_path):
    Image.fromarray(COLOUR).save(tmp_path / "a.png")
    assert load(tmp_path / "a.png").channels == ("auto", "grey", "red", "green", "blue")
    assert_array_equal(load(tmp_path / "a.png", channel="blue").values, COLOUR[..., 2])
    assert_allclose(
        load(tmp_path / "a.png", channel="grey").values, Image.fromarray(COLOUR).convert("F"), atol=0.01
    )
    with pytest.raises(InputError, match="no channel 'teal': choose auto, grey, red"):
        load(tmp_path / "a.png", channel="teal")


def test_transparent_and_no_data_pixels_are_missing(tmp_path):
    hidden = np.arange(48) < 5
    Image.fromarray(np.dstack([GREY, np.where(hidden, 0 * GREY, 255)])).save(tmp_path / "a.png")
    marked = np.where(hidden, -9999, GREY.astype(np.int16))
    tifffile.imwrite(tmp_path / "a.tif", marked, extratags=[(42113, "s", 0, "-9999")])
    for name in ("a.png", "a.tif"):
        assert_array_equal(load(tmp_path / name).values, np.where(hidden, np.nan, GREY))


@pytest.mark.parametrize("how", [{"imagej": True}, {"ome": True}, {"ome": True, "compression": "zlib"}])
def test_a_hyperstack_has_pages_channels_and_times(tmp_path, how):
    stack = np.random.default_rng(2).integers(0, 999, (3, 2, 2, 9, 7), dtype=np.uint16)
    notes = {"axes": "TZCYX", "finterval": 1.5, "tunit": "min", "TimeIncrement": 90}
    tifffile.imwrite(tmp_path / "a.tif", stack, metadata=notes, **how)
    picture = load(tmp_path / "a.tif", page=5, channel="2")
    assert_array_equal(picture.values, stack[2, 0, 1])
    assert (picture.pages, picture.channels, picture.time) == (6, ("auto", "grey", "1", "2"), 180)


def test_pages_of_every_kind_of_stack(tmp_path):
    stack = np.array([GREY, GREY[::-1], ~GREY, GREY // 2, GREY // 3])
    first, *others = map(Image.fromarray, stack)
    first.save(tmp_path / "a.gif", save_all=True, append_images=others)
    first.save(tmp_path / "a.tif", save_all=True, append_images=others)
    tifffile.imwrite(tmp_path / "one-header.tif", stack, imagej=True, truncate=True, metadata={"axes": "TYX"})
    np.save(tmp_path / "a.npy", np.asfortranarray(stack))
    np.savez_compressed(tmp_path / "a.npz", first=stack[0], note="text", rest=stack[1:])
    for path in tmp_path.iterdir():
        assert count_pages(path) == 5
        assert_array_equal([load(path, page=page).values for page in range(1, 6)], stack)
        for page in (0, 6):
            with pytest.raises(InputError, match=f"no page {page}: the file has 5"):
                load(path, page=page)


def test_a_stack_cut_short_keeps_its_whole_pages_and_tells_of_the_rest(tmp_path):
    with tifffile.TiffWriter(tmp_path / "a.tif") as file:
        for _ in range(5):
            file.write(GREY, metadata=None)
    with tifffile.TiffFile(tmp_path / "a.tif") as file:
        end = file.pages[2].offset
    (tmp_path / "a.tif").write_bytes((tmp_path / "a.tif").read_bytes()[:end])
    assert_array_equal(load(tmp_path / "a.tif", page=2).values, GREY)
    with pytest.raises(InputError, match="last pages are lost"):
        load(tmp_path / "a.tif", page=3)


def test_a_thumbnail_is_not_a_page(tmp_path):
    with tifffile.TiffWriter(tmp_path / "a.tif") as file:
        file.write(GREY[::4, ::4], subfiletype=1)
        file.write(GREY)
    assert (load(tmp_path / "a.tif").values.shape, count_pages(tmp_path / "a.tif")) == (GREY.shape, 1)


@pytest.mark.parametrize(
    "how, size, unit",
    [
        ({"resolution": (300, 300), "resolutionunit": "inch"}, None, "px"),
        ({"imagej": True, "resolution": (4, 2), "metadata": {"unit": "\\u00B5m"}}, (0.25, 0.5), "µm"),
        ({"imagej": True, "resolution": (4, 2), "metadata": {"unit": "pixel"}}, None, "px"),
        (
            {
                "imagej": True,
                "resolution": (4, 2),
                "metadata": {"unit": "nm"},
                "extratags": [(274, "H", 1, 6)],
            },
            (0.5, 0.25),
            "nm",
        ),
        (
            {
                "ome": True,
                "metadata": {"PhysicalSizeX": 0.1, "PhysicalSizeY": 300, "PhysicalSizeYUnit": "nm"},
            },
            (0.1, 0.3),
            "µm",
        ),
    ],
)
def test_pixel_size(tmp_path, how, size, unit):
    tifffile.imwrite(tmp_path / "a.tif", GREY, **how)
    picture = load(tmp_path / "a.tif")
    assert (picture.pixel_size, picture.unit) == (pytest.approx(size), unit)


def test_numpy_points_and_refusals(tmp_path):
    np.save(tmp_path / "points.npy", np.column_stack([GREY[0], GREY[1], np.where(GREY[2] > 99, 1, -1)]))
    points = load(tmp_path / "points.npy")
    assert isinstance(points, Points)
    assert_array_equal(points.label, GREY[2] > 99)
    for array, cause in ((GREY * 1j, "complex"), (GREY.astype(object), "object"), (GREY[0], "two or more")):
        np.save(tmp_path / "a.npy", array)
        with pytest.raises(InputError, match=cause):
            load(tmp_path / "a.npy")


@pytest.mark.skipif(sys.platform != "linux", reason="caps the address space")
def test_a_huge_header_is_refused_under_a_memory_cap(tmp_path):
    side = 60000
    head = b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0)
    chunk = struct.pack(">I", 13) + head + struct.pack(">I", zlib.crc32(head))
    (tmp_path / "a.png").write_bytes(b"\x89PNG\r\n\x1a\n" + chunk + b"\0\0\0\0IDAT")
    (tmp_path / "a.pgm").write_bytes(b"P5 60000 60000 255\n")
    for name, old, new in (
        ("a.bmp", struct.pack("<ii", 48, 32), struct.pack("<ii", side, side)),
        ("a.gif", struct.pack("<HH", 48, 32), struct.pack("<HH", side, side)),
        ("a.jpg", struct.pack(">HH", 32, 48), struct.pack(">HH", side, side)),
    ):
        Image.fromarray(GREY).save(tmp_path / name)
        (tmp_path / name).write_bytes((tmp_path / name).read_bytes().replace(old, new, 1))
    tifffile.imwrite(tmp_path / "a.tif", GREY)
    with tifffile.TiffFile(tmp_path / "a.tif", mode="r+") as file:
        for tag in ("ImageWidth", "ImageLength"):
            file.pages[0].tags[tag].overwrite(side)
    with (tmp_path / "a.npy").open("wb") as stream:
        np.lib.format.write_array_header_1_0(
            stream, {"shape": (side, side), "descr": "u1", "fortran_order": False}
        )
    code = """if True:
        import resource, sys, boundary_gui
        resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
        for path in sys.argv[1:]:
            try: boundary_gui.load(path)
            except boundary_gui.InputError as error: print(error)"""
    said = subprocess.run(
        [sys.executable, "-c", code, *tmp_path.iterdir()], capture_output=True, text=True
    ).stdout
    refusal = "The image is 60000 x 60000 pixels (3,600,000,000 in all), and the limit is 256 million a page."
    assert said.splitlines() == [refusal] * 7


@pytest.mark.external
def test_public_test_files_open_and_agree(data):
    files = [path for path in (data / "formats").glob("*/*") if path.parent.name != "roi"]
    values = {path.name: load(path, page=count_pages(path)).values for path in files}
    pairs = [(name, name[:3] + "n" + name[4:]) for name in values if name[3] == "i" and name[0] in "bs"]
    pairs = [pair for pair in pairs if pair[1] in values] + [
        ("minisblack-1c-8b.pgm", "minisblack-1c-8b.tiff"),
        ("miniswhite-1c-1b.pbm", "miniswhite-1c-1b.tiff"),
        ("16bit.MM.cropped.tif", "16bit.deflate.tif"),
        ("shapes_lzw.tif", "shapes_lzw_tiled.tif"),
        ("pal1.bmp", "pal1wb.bmp"),
        ("pal8.bmp", "pal8topdown.bmp"),
        ("rgb24.bmp", "rgb32.bmp"),
        ("cs8n2c08.png", "cs8n3p08.png"),
    ]
    assert len(values) > 200 and len(pairs) > 35
    for first, second in pairs:
        assert_array_equal(values[first], values[second], err_msg=first)
    # Each of these has its own number printed on it.
    turned = [("Landscape_1.jpg", f"Landscape_{n}.jpg") for n in (3, 6, 8)]
    for first, second in [*turned, ("g4_orientation_1.tif", "g4_orientation_6.tif")]:
        assert np.corrcoef(values[first].ravel(), values[second].ravel())[0, 1] > 0.95
