import csv
import multiprocessing
import time

import numpy as np
import pytest
import roifile
from PIL import Image

from boundary_gui import InputError, Scale
from boundary_gui.engine.progress import Cancelled, report, watching
from boundary_gui.files.batch import Job, run_batch
from boundary_gui.files.batch.pool import run_all
from boundary_gui.files.batch.trend import plottable, trend_of
from boundary_gui.files.plots.lines import save_plot


@pytest.fixture
def folder(tmp_path):
    """Fronts at rows 10 and 30, with a damaged file and a blank one between them."""
    (folder := tmp_path / "frames").mkdir()
    for name, row in (("f2.png", 10), ("f9.png", 99), ("f10.png", 30)):
        Image.fromarray(np.indices((40, 50))[0] >= row).save(folder / name)
    (folder / "f3.png").write_bytes((folder / "f2.png").read_bytes()[:50])
    (folder / "notes.docx").write_text("not an image")
    (folder / "._f2.png").write_text("left by macOS")
    return folder


def widths(table):
    return [row["width"] for row in table.rows if row["kind"] == "gap"]


def test_a_stack_gives_one_table_one_roi_set_a_mask_a_page_and_a_plot(gap_stack, tmp_path):
    out = tmp_path / "out"
    outputs = [
        (None, f"{out}/{{stem}}.png"),
        (None, f"{out}/{{stem}}.zip"),
        ("measurements", f"{out}/all.csv"),
    ]
    table = run_batch([gap_stack], Job(outputs=outputs), workers=2)
    assert widths(table) == pytest.approx([20, 15, 10], abs=0.3)
    assert table.rows == run_batch([gap_stack], Job(), workers=1).rows
    assert sorted(p.name for p in out.iterdir()) == [
        "all.csv",
        "gap.zip",
        "gap_1.png",
        "gap_2.png",
        "gap_3.png",
    ]
    assert {roi.position for roi in roifile.roiread(out / "gap.zip")} == {1, 2, 3}
    saved = list(csv.DictReader((out / "all.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["time"], row["unit"]) for row in saved if row["width"]] == [
        (t, "µm") for t in ("0", "60", "120")
    ]

    plot = trend_of(table).plot
    assert (plottable(table)[0], plot.x_label, plot.y_label) == ("width", "time (s)", "width (µm)")
    assert (plot.series[0].x.tolist(), plot.series[0].y.tolist()) == ([0, 60, 120], widths(table))
    save_plot(out / "plot.png", plot)
    assert (np.ptp(np.array(Image.open(out / "plot.png")), axis=2) > 100).sum() > 2000  # a coloured line


def test_a_bad_file_gets_a_row_and_stops_nothing(folder, tmp_path):
    shares = []
    with watching(lambda done, _: shares.append(done)):
        job = Job(scale=Scale(1, 2, "mm"), outputs=[(None, f"{tmp_path}/all.zip")])
        table = run_batch([folder], job, workers=1)
    firsts = [row for row in table.rows if "note" in row]
    assert [row["file"] for row in firsts] == ["f2.png", "f3.png", "f9.png", "f10.png"]
    assert [row["status"] for row in firsts] == ["found", "failed", "no boundary", "found"]
    assert "damaged or cut short" in firsts[1]["note"]
    np.testing.assert_allclose(
        trend_of(table, "position").plot.series[0].y, [20, np.nan, np.nan, 60], atol=0.2
    )
    assert {roi.position for roi in roifile.roiread(tmp_path / "all.zip")} == {1, 4}
    known = [share for share in shares if share is not None]
    assert known == sorted(known) and known[-1] == 1


@pytest.mark.parametrize(
    "names, cause",
    [
        (["frames/{stem}.png"], "is an input"),
        (["a.png"], "{stem}"),
        (["{stem}.svg"] * 2, "both"),
        (["a.xyz"], "must end in"),
    ],
)
def test_clashing_names_are_refused_before_any_work(folder, tmp_path, names, cause):
    outputs = [(None, f"{tmp_path}/{name}") for name in ("{stem}.json", *names)]
    with pytest.raises(InputError, match=cause):
        run_batch([folder], Job(outputs=outputs))
    assert list(tmp_path.iterdir()) == [folder]


def test_an_item_that_kills_its_process_costs_no_other():
    items = ["1", "__import__('os')._exit(9)", "3"]
    assert dict(run_all(eval, items, workers=2)) == dict(zip(items, [1, None, 3]))


def test_cancelling_stops_the_workers_in_the_middle_of_their_work():
    endless = (
        f"any(__import__('importlib').import_module({report.__module__!r}).report() for _ in iter(int, 1))"
    )

    def cancel(done, _):
        if done:
            raise Cancelled

    with watching(cancel), pytest.raises(Cancelled):
        list(run_all(eval, ["1", *[endless] * 9], workers=2))
    deadline = time.monotonic() + 30
    while multiprocessing.active_children() and time.monotonic() < deadline:
        time.sleep(0.02)
    assert not multiprocessing.active_children()


def test_a_dask_cluster_gives_the_same_table(gap_stack, folder, tmp_path):
    distributed = pytest.importorskip("distributed")
    local = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "scheduler_kwargs": {"dashboard": False},
    }
    with distributed.LocalCluster(n_workers=1, threads_per_worker=2, **local) as cluster:
        job = Job(outputs=[(None, f"{tmp_path}/{{stem}}.svg")])
        table = run_batch([gap_stack, folder], job, scheduler=cluster.scheduler_address)
        assert cluster.scheduler.n_tasks >= 7
    assert len(list(tmp_path.glob("*.svg"))) == 6
    alone = run_batch([gap_stack, folder], Job(), workers=1)
    assert [row["status"] for row in table.rows] == [row["status"] for row in alone.rows]
    assert [row.get("width") for row in table.rows] == pytest.approx([row.get("width") for row in alone.rows])
