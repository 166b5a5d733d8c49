"""Each exact family against brute force, on small random samples."""

import itertools
from functools import cache

import numpy as np
import pytest

from boundary_gui.engine import planar
from boundary_gui.engine.charts.horizon import Horizon
from boundary_gui.engine.families import PROPOSERS, adaptive_steps, net
from boundary_gui.engine.models import Index
from boundary_gui.engine.samples import Sample
from boundary_gui.engine.stage import Stage

A, B = 0.2, 0.7
CHARTS = [Horizon(upright, sign) for upright in (False, True) for sign in (1, -1)]


def staged(values, chart=CHARTS[0], valid=None):
    valid = np.ones(values.shape, bool) if valid is None else valid
    sample = Sample(values * valid, valid, (0, 0, *values.shape[::-1]), False)
    return Stage(sample, (A, B), (A + B) / 2, "horizon", True, chart)


def squares(stage, family, *index):
    """The fit's sum of squares, which is checked against the pixels that its curve really encloses."""
    (model,), sample = PROPOSERS[family].propose(stage, [Index(*index)]), stage.sample
    reported = model.losses(sample, stage.levels, stage.cut)[0]
    if model.traces:
        mask = planar.fill(planar.rings([model.traces[0].xy], sample.frame), sample.frame, sample.shape)
        assert reported == pytest.approx(((sample.sums - np.where(mask, B, A)) ** 2)[sample.counts].sum())
    return reported


def least(stage, profiles):
    """The least sum of squares among rows of heights, one for each column of the chart."""
    values, valid = (a if stage.chart.upright else a.T for a in (stage.sample.sums, stage.sample.counts))
    near = np.arange(values.shape[1]) + 0.5 < np.array(list(profiles))[..., None]
    return (valid * (values - np.where(near == (stage.chart.sign > 0), B, A)) ** 2).sum(axis=(1, 2)).min()


def staircases(edges, heights):
    return (np.repeat(h, np.diff(edges)) for h in itertools.product(heights, repeat=len(edges) - 1))


@pytest.fixture(params=range(8))
def stage(request):
    rng = np.random.default_rng(request.param)
    values = rng.random(rng.integers(4, 7, 2))
    values = values.round() if request.param < 4 else values
    return staged(values, CHARTS[request.param % 4], rng.random(values.shape) < 0.9)


@pytest.mark.parametrize("m", [1, 2, 3, 4])
def test_steps(stage, m):
    edges = [k * stage.columns // m for k in range(m + 1)]
    assert squares(stage, "steps", m) == pytest.approx(
        least(stage, staircases(edges, range(stage.heights + 1)))
    )


@pytest.mark.parametrize("m", [1, 2, 3])
def test_adaptive_steps(stage, m):
    partitions = (
        [0, *cuts, stage.columns] for cuts in itertools.combinations(range(1, stage.columns), m - 1)
    )
    best = min(least(stage, staircases(edges, range(stage.heights + 1))) for edges in partitions)
    assert squares(stage, "adaptive-steps", m) == pytest.approx(best)


def test_adaptive_steps_on_a_large_strip_refines_its_breaks_and_says_so(monkeypatch):
    monkeypatch.setattr(adaptive_steps, "EXACT_CELLS", 400)
    stage = staged(1.0 * (np.arange(80)[:, None] < np.repeat([13, 61, 30], [23, 38, 29])))
    (model,) = adaptive_steps.propose(stage, [Index(3)])
    assert model.traces[0].breaks[:, 0].tolist() == [23, 61]
    assert "refined" in model.note


def test_tied_heights_give_the_middle_one_and_empty_pieces_follow_their_neighbours():
    values, valid = np.zeros((9, 3)), np.ones((9, 3), bool)
    values[:1], valid[1:5], valid[:, 1] = 1, False, False
    (model,) = PROPOSERS["steps"].propose(staged(values, valid=valid), [Index(3)])
    assert set(model.traces[0].xy[:, 1]) == {3}


def test_lines_are_no_worse_than_any_on_the_lattice_and_degrees_never_get_worse(stage):
    share = (np.arange(stage.columns) + 0.5) / stage.columns
    ends = itertools.product(range(stage.heights + 1), repeat=2)
    best = least(stage, (left + (right - left) * share + 1e-6 for left, right in ends))
    by_degree = [best, *(squares(stage, "polynomial", 1, degree) for degree in (1, 2, 3))]
    assert (np.diff(by_degree) < 1e-9).all()


def test_a_parabola_is_recovered():
    x = np.linspace(-1, 1, 60)
    mask = np.arange(50)[:, None] < 10 + 30 * x**2
    assert squares(staged(np.where(mask, B, A)), "polynomial", 1, 2) < 15 * (B - A) ** 2


@pytest.mark.parametrize(("degree", "k"), [(1, 1), (1, 2), (2, 1), (2, 2)])
@pytest.mark.parametrize("m", [1, 2, 4])
def test_nets_are_solved_and_counted(stage, m, degree, k):
    lattice, widths = net.lattice(stage.heights, m), np.diff([j * stage.columns // m for j in range(m + 1)])
    every = np.array(list(itertools.product(range(len(lattice)), repeat=m)))
    members = every[(np.abs(np.diff(every, degree)) <= k).all(axis=1)]
    assert squares(stage, "net", m, degree, k) == pytest.approx(
        least(stage, lattice[members].repeat(widths, 1))
    )
    assert net.propose(stage, [Index(m, degree, k)])[0].entropy == pytest.approx(np.log(len(members)))


def scatter_about_the_mean(stage, top, bottom, left, right):
    box = np.s_[top:bottom, left:right]
    seen = stage.sample.sums[box][stage.sample.counts[box]]
    return seen.var() * len(seen) if len(seen) else 0


@pytest.mark.parametrize("m", [1, 2, 3])
def test_histogram(stage, m):
    rows, columns = (itertools.pairwise(np.arange(m + 1) * n // m) for n in stage.sample.shape)
    cells = itertools.product(rows, columns)
    assert squares(stage, "histogram", m) == pytest.approx(
        sum(scatter_about_the_mean(stage, *r, *c) for r, c in cells)
    )


@pytest.mark.parametrize("seed", range(3))
def test_tree(seed):
    rng = np.random.default_rng(seed)
    stage = staged(rng.random((4, 8)), valid=rng.random((4, 8)) < 0.8)

    @cache
    def totals(top, bottom, left, right, leaves):
        """The sum of squares of every tree on this cell with so many leaves."""
        if leaves == 1:
            return [scatter_about_the_mean(stage, top, bottom, left, right)]
        if bottom - top == right - left == 1:
            return []
        x, y = (left + right) // 2, (top + bottom) // 2
        wide = right - left >= bottom - top
        one = (top, bottom, left, x) if wide else (top, y, left, right)
        other = (top, bottom, x, right) if wide else (y, bottom, left, right)
        return [a + b for k in range(1, leaves) for a in totals(*one, k) for b in totals(*other, leaves - k)]

    for leaves in range(1, 9):
        assert squares(stage, "tree", leaves) == pytest.approx(min(totals(0, 4, 0, 8, leaves)))


def test_kernel_is_the_weighted_mean_and_its_dimension_the_trace():
    values = np.random.default_rng(0).random((12, 12))
    (model,) = PROPOSERS["kernel"].propose(staged(values), [Index(2)])
    along = np.exp(-(np.subtract.outer(np.arange(12), np.arange(12)) ** 2) / (2 * 3**2))
    smoother = np.kron(along, along) / np.kron(along, along).sum(axis=1, keepdims=True)
    assert model.surface.means.ravel() == pytest.approx(smoother @ values.ravel())
    assert model.dimension == pytest.approx(np.trace(smoother))


def test_a_network_learns_its_own_kind_and_never_gets_worse_with_more_units():
    y, x = np.mgrid[:40, :40] / 20 - 1
    stage = staged(0.1 + 0.4 / (1 + np.exp(-6 * (x + 0.3))) + 0.4 / (1 + np.exp(-5 * (y - x))))
    one, two, three = (squares(stage, "network", k) for k in (1, 2, 3))
    assert one > two > three
    assert three < 0.01 * one
