import numpy as np
import pytest

from boundary_gui.engine.readings import find_margins, without_scan_lines

Y, X = np.indices((200, 240)) + 0.5
RADIUS = np.hypot(X - 120, Y - 100)
DISC, LAND = RADIUS < 40, 60 + 10 * np.sin(X / 25) < Y
NOISE = np.random.default_rng(0).normal(size=X.shape)
SCENE = 150 + 40 * DISC + 6 * NOISE


def margins(image):
    return {margin.kind: margin.pixels for margin in find_margins(image[..., None])}


@pytest.mark.parametrize("fill", [0, 255])
@pytest.mark.parametrize(
    ("kind", "outside"),
    [
        ("border", (abs(X - 120) > 110) | (Y < 2)),
        ("empty corners", abs(X + Y / 4 - 145) > 95),
        ("round field", RADIUS > 98),
    ],
)
def test_flat_margins_are_found_exactly(kind, outside, fill):
    found = margins(np.where(outside, fill, SCENE))
    assert list(found) == [kind]
    assert np.array_equal(found[kind], outside)


def test_a_data_bar_goes_with_its_letters():
    letters = (abs(Y - 188) < 5) & (X % 9 < 2)
    assert np.array_equal(margins(np.where(Y > 176, 255 * letters, SCENE))["data bar"], Y > 176)


def test_a_round_field_may_have_a_noisy_surround():
    outside = margins((150 + 40 * DISC) * (RADIUS < 98) + 6 * NOISE)["round field"]
    assert outside[RADIUS > 98].all() and not outside[RADIUS < 92].any()


@pytest.mark.parametrize(
    "image",
    [
        SCENE,
        255.0 * DISC,
        255.0 * ((abs(X - 120) < 100) & (abs(Y - 100) < 80)),
        SCENE * (RADIUS < 70),
        np.where(LAND, SCENE, 255),
        (Y > 50) * (100 + 6 * NOISE),
        100 * (RADIUS < 98) + 6 * NOISE,
    ],
    ids=["scene", "drawing", "box", "object on zeros", "burnt sky", "zero side", "wide disc"],
)
def test_a_flat_side_is_no_margin(image):
    assert margins(image) == {}


@pytest.mark.parametrize("axes", [(0, 1, 2), (1, 0, 2)])
def test_offsets_of_scan_lines_are_removed(axes):
    clean = (SCENE + 100 * (Y > 150))[..., None].transpose(axes)
    offsets = np.random.default_rng(1).normal(0, 15, (200, 1, 1)).transpose(axes)
    assert (without_scan_lines(clean + offsets, None) - clean).std() < 7.5


@pytest.mark.parametrize("image", [SCENE, SCENE + 50 * (Y % 20 < 10), SCENE + 30 * np.sin(Y / 2), 1.0 * DISC])
def test_layers_are_not_scan_lines(image):
    planes = image[..., None]
    assert without_scan_lines(planes, None) is planes
