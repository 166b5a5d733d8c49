"""Each exact family against brute force, on small random samples."""

import itertools
from functools import cache

import numpy as np
import pytest

from boundary_gui.engine.charts.horizon import Horizon
from boundary_gui.engine.charts.plane import Chart, Model
from boundary_gui.engine.charts.rigid import RigidChart
from boundary_gui.engine.evidence.sample import Sample
from boundary_gui.engine.families import adaptive_steps, net, proposer
from boundary_gui.engine.geometry import winding
from boundary_gui.engine.geometry.curves import frame_ring

A, B = 0.2, 0.7
COORDINATES = [Horizon(upright, sign) for upright in (False, True) for sign in (1, -1)]


def charted(values, coordinates=COORDINATES[0], valid=None):
    valid = np.ones(values.shape, bool) if valid is None else valid
    sample = Sample(values * valid, valid, (0, 0, *values.shape[::-1]), False)
    return RigidChart(data=sample, levels=(A, B), cut=(A + B) / 2, coordinates=coordinates)


def fitted(chart, family, *model):
    (candidate,) = proposer(family).propose(chart, [Model(family, *model)])
    return candidate


def squares(chart, family, *model):
    """The fit's sum of squares, which is checked against the pixels that its curve really encloses."""
    candidate, sample = fitted(chart, family, *model), chart.sample
    if candidate.surface:
        return Chart(data=sample, levels=chart.levels, cut=chart.cut).losses([(candidate,)])[0, 0]
    reported = chart.losses([(candidate,)])[0, 0]
    mask = winding.fill([winding.closed(candidate.xy, frame_ring(sample.frame))], sample.frame, sample.shape)
    assert reported == pytest.approx(((sample.sums - np.where(mask, B, A)) ** 2)[sample.counts].sum())
    return reported


def least(chart, profiles):
    """The least sum of squares among rows of heights, one for each column of the chart."""
    values, valid = (
        a if chart.coordinates.upright else a.T for a in (chart.sample.sums, chart.sample.counts)
    )
    near = np.arange(values.shape[1]) + 0.5 < np.array(list(profiles))[..., None]
    return (
        (valid * (values - np.where(near == (chart.coordinates.sign > 0), B, A)) ** 2).sum(axis=(1, 2)).min()
    )


def staircases(edges, heights):
    return (np.repeat(h, np.diff(edges)) for h in itertools.product(heights, repeat=len(edges) - 1))


@pytest.fixture(params=range(8))
def chart(request):
    rng = np.random.default_rng(request.param)
    values = rng.random(rng.integers(4, 7, 2))
    values = values.round() if request.param < 4 else values
    return charted(values, COORDINATES[request.param % 4], rng.random(values.shape) < 0.9)


@pytest.mark.parametrize("m", [1, 2, 3, 4])
def test_steps(chart, m):
    edges = [k * chart.columns // m for k in range(m + 1)]
    assert squares(chart, "steps", m) == pytest.approx(
        least(chart, staircases(edges, range(chart.heights + 1)))
    )


@pytest.mark.parametrize("m", [1, 2, 3])
def test_adaptive_steps(chart, m):
    partitions = (
        [0, *cuts, chart.columns] for cuts in itertools.combinations(range(1, chart.columns), m - 1)
    )
    best = min(least(chart, staircases(edges, range(chart.heights + 1))) for edges in partitions)
    assert squares(chart, "adaptive-steps", m) == pytest.approx(best)


def test_adaptive_steps_on_a_large_strip_refines_its_breaks_and_says_so(monkeypatch):
    monkeypatch.setattr(adaptive_steps, "EXACT_CELLS", 400)
    chart = charted(1.0 * (np.arange(80)[:, None] < np.repeat([13, 61, 30], [23, 38, 29])))
    model = fitted(chart, "adaptive-steps", 3)
    assert model.breaks[:, 0].tolist() == [23, 61]
    assert "refined" in model.caveat


def test_tied_heights_give_the_middle_one_and_empty_pieces_follow_their_neighbours():
    values, valid = np.zeros((9, 3)), np.ones((9, 3), bool)
    values[:1], valid[1:5], valid[:, 1] = 1, False, False
    model = fitted(charted(values, valid=valid), "steps", 3)
    assert set(model.xy[:, 1]) == {3}


def test_lines_are_no_worse_than_any_on_the_lattice_and_degrees_never_get_worse(chart):
    share = (np.arange(chart.columns) + 0.5) / chart.columns
    ends = itertools.product(range(chart.heights + 1), repeat=2)
    best = least(chart, (left + (right - left) * share + 1e-6 for left, right in ends))
    by_degree = [best, *(squares(chart, "polynomial", 1, degree) for degree in (1, 2, 3))]
    assert (np.diff(by_degree) < 1e-9).all()


def test_a_parabola_is_recovered():
    x = np.linspace(-1, 1, 60)
    mask = np.arange(50)[:, None] < 10 + 30 * x**2
    assert squares(charted(np.where(mask, B, A)), "polynomial", 1, 2) < 15 * (B - A) ** 2


@pytest.mark.parametrize(("degree", "k"), [(1, 1), (1, 2), (2, 1), (2, 2)])
@pytest.mark.parametrize("m", [1, 2, 4])
def test_nets_are_solved_and_counted(chart, m, degree, k):
    lattice, widths = net.lattice(chart.heights, m), np.diff([j * chart.columns // m for j in range(m + 1)])
    every = np.array(list(itertools.product(range(len(lattice)), repeat=m)))
    members = every[(np.abs(np.diff(every, degree)) <= k).all(axis=1)]
    assert squares(chart, "net", m, degree, k) == pytest.approx(
        least(chart, lattice[members].repeat(widths, 1))
    )
    assert fitted(chart, "net", m, degree, k).complexity.entropy == pytest.approx(np.log(len(members)))


def scatter_about_the_mean(chart, top, bottom, left, right):
    box = np.s_[top:bottom, left:right]
    seen = chart.sample.sums[box][chart.sample.counts[box]]
    return seen.var() * len(seen) if len(seen) else 0


@pytest.mark.parametrize("m", [1, 2, 3])
def test_histogram(chart, m):
    rows, columns = (itertools.pairwise(np.arange(m + 1) * n // m) for n in chart.sample.shape)
    cells = itertools.product(rows, columns)
    assert squares(chart, "histogram", m) == pytest.approx(
        sum(scatter_about_the_mean(chart, *r, *c) for r, c in cells)
    )


@pytest.mark.parametrize("seed", range(3))
def test_tree(seed):
    rng = np.random.default_rng(seed)
    chart = charted(rng.random((4, 8)), valid=rng.random((4, 8)) < 0.8)

    @cache
    def totals(top, bottom, left, right, leaves):
        """The sum of squares of every tree on this cell with so many leaves."""
        if leaves == 1:
            return [scatter_about_the_mean(chart, top, bottom, left, right)]
        if bottom - top == right - left == 1:
            return []
        x, y = (left + right) // 2, (top + bottom) // 2
        wide = right - left >= bottom - top
        one = (top, bottom, left, x) if wide else (top, y, left, right)
        other = (top, bottom, x, right) if wide else (y, bottom, left, right)
        return [a + b for k in range(1, leaves) for a in totals(*one, k) for b in totals(*other, leaves - k)]

    for leaves in range(1, 9):
        assert squares(chart, "tree", leaves) == pytest.approx(min(totals(0, 4, 0, 8, leaves)))


def test_kernel_is_the_weighted_mean_and_its_dimension_the_trace():
    values = np.random.default_rng(0).random((12, 12))
    model = fitted(charted(values), "kernel", 2)
    along = np.exp(-(np.subtract.outer(np.arange(12), np.arange(12)) ** 2) / (2 * 3**2))
    smoother = np.kron(along, along) / np.kron(along, along).sum(axis=1, keepdims=True)
    assert model.surface.means.ravel() == pytest.approx(smoother @ values.ravel())
    assert model.dimension == pytest.approx(np.trace(smoother))


def test_a_network_learns_its_own_kind_and_never_gets_worse_with_more_units():
    y, x = np.mgrid[:40, :40] / 20 - 1
    chart = charted(0.1 + 0.4 / (1 + np.exp(-6 * (x + 0.3))) + 0.4 / (1 + np.exp(-5 * (y - x))))
    one, two, three = (squares(chart, "network", k) for k in (1, 2, 3))
    assert one > two > three
    assert three < 0.01 * one
