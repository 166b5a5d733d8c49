"""The engine's numerical parts, against exact answers and brute force."""

import itertools

import numpy as np
import pytest
from scipy import linalg, ndimage

from boundary_gui.engine.evidence import images, noise
from boundary_gui.engine.geometry import clipping, tables
from boundary_gui.engine.geometry.curves import area
from boundary_gui.engine.geometry.locating import Locator
from boundary_gui.engine.geometry.tube import around
from boundary_gui.engine.initial import paths
from boundary_gui.engine.solvers import propagation, spline, walk


def circle(x, y, radius):
    turn = np.linspace(0, 2 * np.pi, 400, endpoint=False)
    xy = np.stack([x + radius * np.cos(turn), y + radius * np.sin(turn)], axis=1)
    return np.concatenate([xy, xy[:1]])


@pytest.mark.parametrize("order", [2, 3, 4])
def test_the_banded_inverse_equals_the_dense_one(order):
    rng = np.random.default_rng(order)
    differences = np.diff(np.eye(30), order, axis=0)
    matrix = np.diag(rng.uniform(0.1, 2, 30)) + differences.T * rng.uniform(1, 50, 30 - order) @ differences
    bands = np.array([np.pad(np.diag(matrix, -k), (0, k)) for k in range(order + 1)])
    factor = linalg.cholesky_banded(bands, lower=True)
    assert spline._inverse_diagonal(factor) == pytest.approx(np.linalg.inv(matrix).diagonal())


def test_sites_recover_a_gaussian_likelihood():
    offsets = np.linspace(-8, 8, 801)
    strip = propagation.Strip(np.tile(-0.5 * 3 * (offsets - 0.4) ** 2, (20, 1)), 0.02)
    window = propagation.lay_out(around([circle(0, 0, 20 / (2 * np.pi))], 1)).window()
    found = propagation.match(strip, np.zeros(20), np.full(20, 0.5), window)
    assert found.precision == pytest.approx(3, rel=0.01)
    assert found.information / found.precision == pytest.approx(0.4, rel=0.01)


@pytest.mark.parametrize("seed", range(5))
def test_the_walks_evidence_is_the_sum_over_all_paths(seed):
    rng = np.random.default_rng(seed)
    like, shift, kernel = rng.random((4, 5)), rng.integers(-2, 3, 4), rng.random(15)
    kernel = (kernel + kernel[::-1]) / (2 * kernel.sum())
    total = sum(
        like[range(4), path].prod() * kernel[np.diff(path) + shift[1:] + len(kernel) // 2].prod() / 5
        for path in itertools.product(range(5), repeat=4)
    )
    assert walk._forward(like[:, None], shift, kernel[None], 0)[1] == pytest.approx(np.log(total))


@pytest.mark.parametrize("seed", range(10))
def test_the_best_path_equals_brute_force(seed):
    score = np.random.default_rng(seed).normal(size=(4, 5))

    def worth(path):
        return score[path, range(5)].sum() - 0.4 * np.abs(np.diff(path)).sum()

    total, path = paths.best_path(score, 0.4)
    assert total == pytest.approx(max(map(worth, itertools.product(range(4), repeat=5))))
    assert worth(path) == pytest.approx(total)


@pytest.mark.parametrize("block", [1, 4])
def test_a_tube_bins_each_pixel_once_at_its_distance(block):
    tube = around([circle(40, 45, 25), circle(100, 45, 20)], 3)
    cells, u, v = Locator(tube, block).pixels((90, 141), 4)
    rows, columns = np.divmod(cells, 141)
    assert len(set(zip(rows, columns))) == len(rows)
    y, x = np.indices((90, 141)) + 0.5
    depth = np.maximum(25 - np.hypot(x - 40, y - 45), 20 - np.hypot(x - 100, y - 45))
    near = np.abs(depth[rows, columns]) < 3
    assert near.sum() == (np.abs(depth) < 3).sum()
    assert v[near] == pytest.approx(depth[rows, columns][near], abs=0.1)
    assert (tube.curve[u] == (columns > 72))[near].all()


@pytest.mark.parametrize("side", [1, 2, 8])
def test_block_sums_keep_the_ragged_edge(side):
    image = np.random.default_rng(0).integers(0, 2, (21, 13), np.uint8)
    expected = np.add.reduceat(np.add.reduceat(image, range(0, 21, side)), range(0, 13, side), axis=1)
    assert (tables.block_sums(image, side) == expected).all()


@pytest.mark.parametrize("blur", [0, 1, 2])
def test_the_long_run_variance_survives_correlation_and_an_edge(blur):
    grain = ndimage.gaussian_filter(np.random.default_rng(blur).normal(size=(512, 512)), blur)
    image = images.sample_of(grain + 0.5 * (np.hypot(*np.indices(grain.shape)) < 400), None)
    assert 0.8 < noise.measure(image).variance * image.span**2 < 1.4


def test_overlapping_curves_become_their_union():
    frame, curves = (0, 0, 100, 60), [circle(40, 30, 20), circle(60, 30, 20)]
    ((_, union),) = clipping.untangle(curves, frame, None)
    lens = 2 * 400 * np.arccos(0.5) - 10 * np.sqrt(1200)
    assert area(union) == pytest.approx(2 * np.pi * 400 - lens, rel=1e-3)


def test_a_curve_that_turned_inside_out_goes():
    curves = [circle(30, 30, 20), circle(80, 30, 5)[::-1]]
    assert [index for index, _ in clipping.untangle(curves, (0, 0, 100, 60), 1300)] == [0]


def test_a_curve_is_cut_where_it_leaves_the_frame():
    clipped = clipping.clip(np.array([(-2.0, 0.0), (2, 4), (6, 4), (9, 4)]), (0, 0, 10, 8))
    assert clipped.tolist() == [[0, 2], [2, 4], [6, 4], [9, 4], [10, 4]]
