"""A series keeps one meaning, and gives a rate."""

import csv
from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
import tifffile
from PIL import Image
from scipy import ndimage, stats

import boundary_gui
from boundary_gui.cli import main
from boundary_gui.engine.settings import Settings
from boundary_gui.files.batch import Job, rates, run_batch
from boundary_gui.files.batch.course import in_series
from boundary_gui.files.batch.tracking import continued
from boundary_gui.files.batch.trend import trend_of
from boundary_gui.files.command import as_python
from boundary_gui.files.project import open_document, save_project
from boundary_gui.files.readers import Reading

Y, X = np.indices((72, 96)) + 0.5


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def noisy(levels):
    return np.random.default_rng(0).normal(60 + 80 * np.array(levels), 6).clip(0, 255).astype(np.uint8)


def stack(levels, name="stack.tif", **notes):
    tifffile.imwrite(name, noisy(levels), imagej=True, metadata={"axes": "TYX", **notes})
    return name


def disc(radius, x=48, y=36):
    return np.hypot(X - x, Y - y) < radius


def column(table, name, kind):
    return [row[name] for row in table.rows if row.get("kind") == kind]


@pytest.mark.parametrize("settings", [Settings(), Settings(family="smooth")])
def test_a_colony_keeps_its_side_from_before_it_appears_until_it_outgrows_the_frame(settings):
    shapes = [disc(radius) for radius in (0, 0, 20, 30, 50, 54)]
    table = run_batch([stack(shapes)], Job(settings), workers=1)
    assert column(table, "area", "region") == pytest.approx([shape.sum() for shape in shapes[2:]], rel=0.01)
    result = trend_of(table)
    assert result.column == "area" and result.rates == [
        f"{np.diff(result.plot.series[0].y[2:4])[0]:.4g} px²/frame"
    ]
    assert result.flags == {1: "no boundary", 2: "no boundary", 5: "cut by the frame", 6: "cut by the frame"}


def test_only_numbered_files_are_one_series_unless_they_are_kept_apart(tmp_path):
    for names, link, side in (
        ("t1 t2", "follow", "bright"),
        ("t1 t2", "apart", "dark"),
        ("a b", "follow", "dark"),
    ):
        paths = [tmp_path / f"{name}.png" for name in names.split()]
        for path, image in zip(paths, noisy([disc(20), disc(54)])):
            Image.fromarray(image).save(path)
        assert column(run_batch(paths, Job(link=link), workers=1), "side", "region")[-1] == side


def test_a_project_and_its_python_fit_their_page_as_the_series_does():
    document = open_document(stack([disc(20), disc(54)]), Reading(page=2))
    exec(as_python(document), names := {})
    assert names["fit"].bright and not boundary_gui.fit(document.data).bright
    assert in_series(replace(document, link="apart")).like is None
    save_project("work.boundary", document)
    assert column(run_batch(["work.boundary"], Job()), "side", "region") == ["bright"]


@pytest.mark.parametrize("turned", [False, True])
def test_a_gap_is_its_open_area_over_its_length_through_islands_and_bridges(turned):
    off = np.abs(X - 48 + 2 * np.sin(Y / 9))
    gaps = [off < 22, (off < 18) & ~disc(7), (off < 12) & (np.abs(Y - 30) > 7)]
    levels = np.array([~(gap | disc(6, 86, 60)) for gap in gaps])  # with a hole in the cells, which is no gap
    table = run_batch([stack(levels.transpose(0, 2, 1) if turned else levels)], Job(), workers=1)
    areas = np.sum(gaps, axis=(1, 2))
    assert column(table, "separation", "gap") == pytest.approx(areas / 72, rel=0.01)
    assert column(table, "percent_closure", "gap") == pytest.approx(100 - 100 * areas / areas[0], abs=0.5)
    assert [row["frame"] for row in table.rows if "note" in row] == [1, 2, 3]


@pytest.mark.parametrize("halves, last", [((30, 18, 6), 100), ((30, 27, 24), None)])
def test_a_gap_that_vanishes_is_closed_only_if_it_was_about_to_close(halves, last):
    result = trend_of(run_batch([stack([np.abs(X - 48) > half for half in (*halves, -1)])], Job(), workers=1))
    assert result.table.rows[-1].get("percent_closure") == last and list(result.flags) == [4]
    assert float(result.rates[0].split()[0]) == pytest.approx(2 * (halves[1] - halves[0]), abs=0.1)


def test_the_cue_of_an_open_gap_does_not_divide_the_grain_of_a_closed_one():
    random, x = np.random.default_rng(1), np.arange(200) + 0.5
    grain = ndimage.gaussian_filter(random.normal(0, 70, (2, 160, 200)), (0, 0.8, 0.8))
    grain[0] *= np.abs(x - 100) > 40
    tifffile.imwrite("stack.tif", random.normal(120 + grain, 4).clip(0, 255).astype(np.uint8))
    table = run_batch(["stack.tif"], Job(), workers=1)
    assert "texture" in table.rows[0]["note"] and table.rows[-1]["status"] == "no boundary"


def test_a_channels_intensity_can_be_plotted(tmp_path):
    pages = [np.dstack(noisy([disc(20) * red, disc(20), disc(20)])) for red in (1, 1.5, 2)]
    tifffile.imwrite("stack.tif", np.array(pages), photometric="rgb")
    words = "fit stack.tif --series s.csv --plot-column intensity_mean_red --workers 1"
    assert main(words.split()) == 0
    rows = csv.DictReader((tmp_path / "s.csv").read_text().splitlines())
    assert [float(row["intensity_mean_red"]) for row in rows] == pytest.approx([140, 180, 220], abs=2)


def test_regions_keep_their_numbers_when_one_overtakes_the_other():
    table = run_batch([stack([disc(13, 20) | disc(radius, 68) for radius in (8, 16, 22)])], Job(), workers=1)
    right = [row for row in table.rows if row["centroid_x"] > 48]
    assert [(row["number"], row["label"]) for row in right] == [(2, 2), (2, 1), (2, 1)]


@pytest.mark.parametrize("seed", range(20))
def test_regions_are_matched_as_by_trying_every_way(seed):
    random = np.random.default_rng(seed)
    a, b = (random.uniform((0, 0, 1), (20, 20, 6), (random.integers(1, 6), 3)) for _ in range(2))
    apart = np.linalg.norm(b[:, None, :2] - a[:, :2], axis=2)
    cost = np.where(apart <= b[:, 2:] + a[:, 2], apart + abs(b[:, 2:] - a[:, 2]), 1000)
    cost = np.pad(cost, ((0, 5 - len(b)), (0, 5 - len(a))), constant_values=1000)
    old, new = (
        [{"centroid_x": x, "centroid_y": y, "diameter": 2 * r} for x, y, r in each] for each in (a, b)
    )
    pairs = continued(old, new)
    least = min(cost[range(5), order].sum() for order in permutations(range(5)))
    assert sum(cost[pair] for pair in pairs.items()) + 1000 * (5 - len(pairs)) == pytest.approx(
        least, abs=0.01
    )


def test_thousands_of_regions_on_a_map_are_matched_by_their_place_on_the_ground():
    places, random = 60 + 0.01 * np.indices((60, 50)).reshape(2, -1).T, np.random.default_rng(0)
    order = random.permutation(len(places))
    old, new = (
        [{"longitude": x, "latitude": y, "diameter": random.uniform(200, 400)} for x, y in each]
        for each in (places, places[order] + 0.001)
    )
    assert continued(old, new) == dict(enumerate(order))


def drifting(name):
    """A faint edge that moves 5 pixels a frame, with a stronger one 22 below it."""
    rows = np.arange(12, 42, 5)
    return stack([0.5 * (row < Y) + 1.5 * (row + 22 < Y) for row in rows], name), rows


def test_one_trace_follows_a_drifting_edge_both_ways_on_any_number_of_processes():
    (one, rows), (other, _) = drifting("a.tif"), drifting("b.tif")
    job = Job(Settings(trace=[np.array([(0, 23.0), (96, 21)])], trace_width=8), traced_on=3)
    table = run_batch([one, other], job, workers=1)
    assert column(table, "position", "front") == pytest.approx([*rows, *rows], abs=0.2)
    assert run_batch([one, other], job, workers=2).rows == table.rows
    fixed = run_batch([one], replace(job, link="alike"), workers=1)
    assert column(fixed, "position", "front") != pytest.approx(rows, abs=2)


def test_a_trace_follows_on_a_dask_cluster():
    distributed = pytest.importorskip("distributed")
    name, rows = drifting("a.tif")
    local = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "scheduler_kwargs": {"dashboard": False},
    }
    job = Job(Settings(trace=[np.array([(0, 13.0), (96, 11)])], trace_width=8))
    with distributed.LocalCluster(n_workers=1, threads_per_worker=2, **local) as cluster:
        table = run_batch([name], job, scheduler=cluster.scheduler_address)
    assert column(table, "position", "front") == pytest.approx(rows, abs=0.2)


def test_the_command_gives_the_rate_in_a_unit_that_suits_and_flags_the_odd_frame(capsys, tmp_path):
    name = stack([np.abs(X - 48) > half for half in (30, 27, 24, 10, 18, 15, 12)], finterval=3600)
    for words, clock, step in (([], "hours", 1), (["--interval", "120"], "minutes", 2)):
        assert main(["fit", name, "--series", "s.csv", "--workers", "1", *words]) == 0
        rows = list(csv.DictReader((tmp_path / "s.csv").read_text().splitlines()))
        assert [float(row[clock]) for row in rows] == [step * k for k in range(7)]
        assert [row["frame"] for row in rows if row["flag"]] == ["4"]
        assert f"Rate of width: {-6 / step:.1f} ± " in capsys.readouterr().out


@pytest.mark.parametrize("words", ["--interval 0", "--interval nan", "--traced-on 3", "--series s.png"])
def test_senseless_options_are_refused(words, capsys):
    assert main(["fit", stack([disc(9), disc(9)]), *words.split()]) == 2
    assert capsys.readouterr().err.count("\n") == 1


def test_the_rate_is_that_of_least_squares():
    x, y = np.random.default_rng(0).random((2, 9))
    line = stats.linregress(x, y)
    found = rates.rate(np.r_[x, 2], np.r_[y, np.nan])
    assert found == pytest.approx((line.slope, line.stderr * stats.t.ppf(0.975, 7)))


def test_outliers_are_found_anywhere_and_seldom_in_noise_or_smooth_growth():
    x, random = np.arange(12.0), np.random.default_rng(0)
    for place in range(12):
        assert rates.outliers(x, random.normal(3 * x, 0.2) + 15 * (x == place)) == [place]
    assert not rates.outliers(x, 2**x) and not rates.outliers(x, np.exp(-x / 2))
    for count in (8, 12, 60):
        x = np.arange(float(count))
        assert np.mean([bool(rates.outliers(x, random.normal(x / 9, 1))) for _ in range(200)]) < 0.03
