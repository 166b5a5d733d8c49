"""The numbers that are fitted are the measurements: not display colours, and not a mark for no data."""

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal

from boundary_gui import InputError, load
from boundary_gui.cli.inputs import mask
from boundary_gui.files.batch.frames import list_frames

LEVELS = np.arange(256, dtype=np.uint8).reshape(8, 32)
RAINBOW = (np.clip([1.5 - abs(np.arange(256) / 64 - k) for k in (3, 2, 1)], 0, 1) * 255).astype("u2") * 256
HIDDEN = np.indices(LEVELS.shape)[1] < 5
GRID = [[1.5, np.nan, 3], [4, 5, np.nan]]


@pytest.fixture
def tiff(tmp_path):
    def write(values, no_data=None, **how):
        tags = [] if no_data is None else [(42113, "s", 0, no_data)]
        tifffile.imwrite(tmp_path / "a.tif", values, extratags=tags, **how)
        return tmp_path / "a.tif"

    return write


def notes(**keys):
    """As ImageJ writes them."""
    text = "".join(f"{key}={value}\n" for key, value in {"ImageJ": "1.54f", **keys}.items())
    return {"description": text, "metadata": None}


@pytest.mark.parametrize(
    "how",
    [
        {"imagej": True, "colormap": RAINBOW},
        {"imagej": True, "colormap": RAINBOW[:, ::-1]},
        {"ome": True, "colormap": RAINBOW, "photometric": "palette"},
        {"photometric": "miniswhite", **notes()},
    ],
)
def test_a_display_table_does_not_change_the_numbers(tiff, how):
    picture = load(tiff(LEVELS, **how))
    assert_array_equal(picture.values, LEVELS, strict=True)
    assert picture.channels == ()


def test_imagejs_mask_with_an_inverting_table_is_not_inverted(tiff):
    assert_array_equal(mask(tiff(HIDDEN * np.uint8(255), photometric="miniswhite", **notes())), HIDDEN)


def test_imagejs_signed_values_lose_their_offset_in_every_channel(tiff):
    signed = np.array([LEVELS, ~LEVELS], np.int16) * 20 - 1000
    line = {"cf": 0, "c0": -32768.0, "c1": 1.0, "vunit": "Gray Value"}
    for stored in (signed, (signed.astype(int) + 32768).astype(np.uint16)):
        assert_array_equal(load(tiff(stored[0], **notes(**line))).values, signed[0], strict=True)
        path = tiff(stored, imagej=True, metadata={"axes": "CYX", **line})
        assert_array_equal(load(path, channel="2").values, signed[1], strict=True)


@pytest.mark.parametrize(
    "function, coefficients, at_100",
    [
        (0, (5, -2), -195),
        (1, (1, 2, 3), 30201),
        (3, (1, 0, 0, 0, 1e-8), 2),
        (4, (2, 0.01), 2 * np.e),
        (5, (3, 0.5), 30),
        (6, (2, np.e / 100), 2),
        (7, (1, 2, 50, 11), 9),
        (8, (90, 3, 2, 10), 300 / np.e),
        (9, (1, 2, 100 - np.e), 3),
        (10, (20, 0.5, 3, 140), 12),
        (11, (2, 0.01, 1), 2 / np.e + 1),
        (12, (1, 3, 90, 10), 1 + 2 / np.e**0.5),
        (13, (2, 0.01, 1), 3 - 2 / np.e),
        (21, (), np.log10(2.55)),
    ],
)
def test_imagejs_calibration_functions(tiff, function, coefficients, at_100):
    keys = {f"c{k}": value for k, value in enumerate(coefficients)}
    values = load(tiff(LEVELS, **notes(cf=function, **keys, vunit="OD"))).values
    assert_allclose(values[LEVELS == 100], at_100, rtol=1e-6)


def test_optical_density_follows_an_inverting_table(tiff):
    inverting = np.tile(np.arange(255, -1, -1, dtype="u2") * 256, (3, 1))
    path = tiff(LEVELS, colormap=inverting, **notes(cf=21, vunit="OD"))
    assert_allclose(load(path).values[LEVELS == 155], np.log10(2.55), rtol=1e-6)


def test_a_calibration_can_be_clipped_at_zero(tiff):
    path = tiff(LEVELS, **notes(cf=0, c0=-9, c1=1, vunit="OD", zeroclip="true"))
    assert_array_equal(load(path).values, np.maximum(LEVELS - 9.0, 0))


@pytest.mark.parametrize(
    "kind, value, declared",
    [
        ("f4", np.finfo("f4").min, "-3.40282e+38"),
        ("f4", np.finfo("f4").max, "3.40282346638529e+038"),
        ("f4", np.finfo("f4").min, "-1.7976931348623157e+308"),
        ("f8", np.finfo("f8").min, "-1.79769e+308"),
        ("f8", 9.969209968386869e36, "9.96921e+36"),
        ("f4", -9999.9, "-9999,9"),
        ("f4", np.nan, "1.#QNAN"),
    ],
)
def test_a_no_data_value_however_it_is_spelled(tiff, kind, value, declared):
    path = tiff(np.where(HIDDEN, value, LEVELS.astype(kind)), declared)
    assert_array_equal(load(path).values, np.where(HIDDEN, np.nan, LEVELS))


@pytest.mark.parametrize("how", [{"colormap": RAINBOW}, {"photometric": "miniswhite"}])
def test_no_data_is_a_stored_number_not_a_colour(tiff, how):
    assert_array_equal(np.isnan(load(tiff(LEVELS, "7", **how)).values), LEVELS == 7)


@pytest.mark.parametrize("value", [0, 255])
def test_a_pixel_is_missing_only_if_all_its_bands_are(tiff, value):
    colours = np.dstack([LEVELS, ~LEVELS, np.full_like(LEVELS, value)])
    colours[HIDDEN] = value
    for channel in ("auto", "grey", "blue"):
        assert_array_equal(np.isnan(load(tiff(colours, str(value)), channel=channel).values), HIDDEN)


def test_a_value_that_is_no_measurement_is_missing_from_its_own_band(tiff):
    bands = np.array([np.where(HIDDEN, -9999, LEVELS.astype("i2")), LEVELS])
    path = tiff(bands, "-9999", planarconfig="separate", photometric="minisblack")
    assert_array_equal(np.isnan(load(path, channel="1").values), HIDDEN)
    assert_array_equal(load(path, channel="2").values, LEVELS)


def test_alpha_after_many_bands_hides_pixels(tiff):
    bands = np.dstack([LEVELS, ~LEVELS, LEVELS // 2, LEVELS // 3, ~HIDDEN * np.uint8(255)])
    path = tiff(bands, photometric="rgb", extrasamples=("unspecified", "unassalpha"))
    assert_array_equal(load(path, channel="1").values, np.where(HIDDEN, np.nan, LEVELS))


def test_each_page_has_its_own_mask_and_an_overviews_is_not_it(tmp_path):
    with tifffile.TiffWriter(tmp_path / "a.tif") as file:
        for hidden in (HIDDEN, HIDDEN[:, ::-1]):
            file.write(LEVELS, metadata=None)
            file.write(LEVELS[::2, ::2], subfiletype=1, metadata=None)
            file.write(hidden[::2, ::2], subfiletype=5, photometric="mask", metadata=None)
            file.write(~hidden, subfiletype=4, photometric="mask", metadata=None)
        file.write(LEVELS, metadata=None)
    for page, hidden in enumerate((HIDDEN, HIDDEN[:, ::-1], False), 1):
        assert_array_equal(load(tmp_path / "a.tif", page=page).values, np.where(hidden, np.nan, LEVELS))


def test_a_mask_beside_the_image(tiff, tmp_path):
    tifffile.imwrite(tmp_path / "a.tif.msk", ~HIDDEN * np.uint8(255))
    assert_array_equal(load(tiff(LEVELS)).values, np.where(HIDDEN, np.nan, LEVELS))
    with pytest.raises(InputError, match=r"mask in a\.tif\.msk is not the size"):
        load(tiff(LEVELS.T))


ESRI = "ncols 3\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 10\n"
GRASS = "north: 20\nsouth: 0\neast: 30\nwest: 0\nrows: 2\ncols: 3\n"


@pytest.mark.parametrize(
    "content",
    [
        ESRI + "NODATA_value  -1\n 1.5 -1 3\n 4 5 -1.0\n",
        ESRI + "1.5 -9999 3\n4 5 -9999\n",
        ESRI + "nodata_value -1\n1.5 -1\n3 4\n5 -1",
        ESRI + "NODATA_value -3.40282e+38\n1.5 -3.4028234663852886e+38 3\n4 5 -3.4028234663852886e+38\n",
        "\ufeff" + (ESRI.upper() + "NODATA_VALUE 0\n1,5 0 3\n4 5 0\n").replace("\n", "\r\n"),
        GRASS + "1.5 * 3\n4 5 *\n",
        GRASS + "null: 99\n1.5 99 3\n4 5 99\n",
    ],
)
def test_an_ascii_grid(tmp_path, content):
    (tmp_path / "a.asc").write_bytes(content.encode())
    (frame,) = list_frames([tmp_path])
    assert_array_equal(load(frame.path).values, GRID)


@pytest.mark.parametrize(
    "content, cause",
    [
        (ESRI + "1 2 3\n4 5\n", "5 values, but its header says 3 x 2"),
        (ESRI + "1 2 3\n4 five 6\n", "Line 7 has 'five'"),
        ("ncols 60000\nnrows 60000\n1 2\n", "the limit is 256 million"),
    ],
)
def test_a_bad_grid_is_refused(tmp_path, content, cause):
    (tmp_path / "a.asc").write_text(content)
    with pytest.raises(InputError, match=cause):
        load(tmp_path / "a.asc")


@pytest.mark.external
@pytest.mark.parametrize(
    "name, missing", [("geo_rgb1", 50_704), ("geo_cogeo", 0), ("geo_float_raster_with_nodata", 58)]
)
def test_real_maps_lack_the_pixels_that_rasterio_says(data, name, missing):
    assert np.isnan(load(data / "instruments" / f"{name}.tif").values).sum() == missing
