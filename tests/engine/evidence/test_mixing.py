import numpy as np
import pytest

from boundary_gui.engine.evidence.mixing import best_mix

LUMA = np.array([0.299, 0.587, 0.114])
Y, X = np.indices((192, 256))
DISC = np.hypot(X - 120, Y - 90) < 50
NOISE = np.random.default_rng(0).normal(size=(*DISC.shape, 3))


def scene(inside, outside, spread):
    return np.where(DISC[..., None], inside, outside) + NOISE * spread


def contrast(values):
    return (values[DISC].mean() - values[~DISC].mean()) / values[~DISC].std()


def test_colours_of_equal_brightness_are_parted_nearly_as_well_as_they_can_be():
    colours = scene((160, 100, 100), (100, 130.5, 100), 40)
    assert abs(contrast(colours @ best_mix(colours, LUMA))) > 0.95 * np.hypot(60, 30.5) / 40


@pytest.mark.parametrize("sign", [1, -1])
def test_the_one_channel_with_the_edge_is_found_and_bright_stays_high(sign):
    colours = scene((100, 100, 100 + 30 * sign), 100, (60, 60, 20))
    assert sign * contrast(colours @ best_mix(colours, LUMA)) > 1.2


def test_uneven_light_is_mixed_away():
    colours = scene((140, 100, 80), (100, 120, 80), 0) * (0.4 + X / 200)[..., None] + 10 * NOISE
    assert abs(contrast(colours @ best_mix(colours, LUMA))) > 2


def test_a_coloured_label_does_not_take_the_place_of_a_plain_edge():
    colours = scene(160, 100, 0) + 20 * NOISE[..., :1]
    colours[170:180, 20:60] = (255, 0, 0)
    assert contrast(colours @ best_mix(colours, LUMA)) > 2.5


@pytest.mark.parametrize("colours", [100 + NOISE, 0 * NOISE, NOISE[:1, :1], NOISE * np.nan])
def test_without_an_edge_brightness_is_kept(colours):
    assert best_mix(colours, LUMA) is LUMA
