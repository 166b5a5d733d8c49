import csv
import json
import signal
import subprocess
import sys
import time
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import roifile
import tifffile
from PIL import Image

import boundary_gui
from boundary_gui import InputError, Scale
from boundary_gui.cli import main
from boundary_gui.engine import simulation
from boundary_gui.engine.settings import Settings
from boundary_gui.files.project import open_document, save_project
from boundary_gui.files.readers import Reading

TRUTH = simulation.region("wave", (64, 96))


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.fromarray(simulation.noisy(TRUTH, (0.1, 0.9)) > 0).save("a.png")
    Image.fromarray(TRUTH).save("mask.png")
    Image.fromarray(TRUTH[:1, :1]).save("dot.png")
    (tmp_path / "cut.tif").write_bytes(b"II*\0\x08\0\0\0\x09")


def test_outputs_follow_their_extensions(tmp_path, capsys):
    words = "fit a.png --pieces 24 --out out/{stem}.png --out b.CSV --out b.json --figure b.png"
    assert main(words.split()) == 0
    fit = boundary_gui.fit(boundary_gui.load("a.png"), pieces=24)
    assert capsys.readouterr().out == f"a.png: {fit.summary}\n"
    np.testing.assert_array_equal(Image.open("out/a.png"), 255 * fit.mask)
    assert (fit.mask != TRUTH).mean() < 0.03
    assert (tmp_path / "b.CSV").read_text().startswith("curve,x,y")
    assert json.loads((tmp_path / "b.json").read_text())["chosen"]["size"] == 24
    assert Image.open("b.png").mode == "RGB"


@pytest.mark.parametrize(
    "words, cause",
    [
        ("fit", "FILE"),
        ("fit gone.png", "gone.png"),
        ("fit cut.tif", "damaged or cut short"),
        ("fit dot.png", "pixel"),
        ("fit a.png --geometry horizon --pieces 500", "500"),
        ("fit a.png --constant -1", "constant"),
        ("fit a.png mask.png --constant -1 --workers 1 --measurements b.csv", "constant"),
        ("fit a.png --pieces many", "--pieces"),
        ("fit a.png --family splines", "splines"),
        ("fit a.png --colour red", "--colour"),
        ("fit a.png --page 2", "no page 2"),
        ("fit a.png --trace 1,2,3", "pairs of numbers"),
        ("fit a.png --exclude gone.png", "gone.png"),
        ("fit a.png --pixel-size 2", "--unit"),
        ("fit a.png --workers 0", "--workers"),
        ("fit a.png --oval", "--crop"),
        ("fit a.png --crop 9 0 9 20 --oval", "left, top, right and bottom"),
        ("fit a.png --start=mask.png --out mask.png --overwrite", "is an input"),
        ("fit a.png --out a.png", "is an input"),
        ("fit a.png --plot a.png", "is an input"),
        ("fit a.png --exclude mask.png --out ./mask.png", "is an input"),
        ("fit a.png --out a.png/b.csv", "Cannot write"),
        ("fit a.png --figure b.svg", ".png, .pdf"),
        ("fit a.png --measurements b.xlsx", ".csv"),
        ("fit a.png --levels -0,5 -1e3", "-0.5 and -1000"),
        ("fit a.png mask.png --out b.png", "{stem}"),
        ("study --seed -1", "seed"),
        ("study --levels 0.6 0.4", "below the second"),
        ("study --values 16.5 32", "whole"),
        ("study --rules guess", "guess"),
        ("study --out b.doc", ".csv, .png or .pdf"),
    ],
)
def test_a_refusal_is_one_line_and_status_2(words, cause, capsys, tmp_path):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert main(words.split()) == 2
    out, error = capsys.readouterr()
    assert (out, error.count("\n")) == ("", 1) and cause in error
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_real_process_runs_a_batch_and_tells_of_the_file_that_failed():
    words = ["fit", "a.png", "cut.tif", "m*.png", "--workers", "2"]
    done = subprocess.run([sys.executable, "-m", "boundary_gui", *words], capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1) and "cut.tif" in done.stderr
    rows = {row["file"]: row["status"] for row in csv.DictReader(done.stdout.splitlines())}
    assert rows == {"a.png": "found", "cut.tif": "failed", "mask.png": "found"}


def test_a_project_lends_its_settings_and_options_override_them(tmp_path):
    document = replace(
        open_document("a.png"), settings=Settings("horizon", pieces=3, seed=5), scale=Scale(2, 2, "mm")
    )
    save_project("work.boundary", document)
    for inputs in (["work.boundary"], ["mask.png", "--settings", "work.boundary"]):
        assert main(["fit", *inputs, "--pieces", "4", "--crop", "0", "0", "90", "64", "--out", "b.json"]) == 0
        result = json.loads((tmp_path / "b.json").read_text())
        assert (result["settings"]["pieces"], result["settings"]["seed"], result["scale"]["x"]) == (4, 5, 2)
        assert result["settings"]["exclude"]["runs"][:2] == [90, 6]
    assert main(["fit", "work.boundary", "--out", "a.png"]) == 2


@pytest.mark.parametrize("oval", [False, True])
def test_a_crop_keeps_the_pixels_whose_centres_lie_in_it(oval, tmp_path):
    assert (
        main(["fit", "a.png", "--crop", "-10", "4", "70", "54", "--out", "b.json", *["--oval"] * oval]) == 0
    )
    runs = json.loads((tmp_path / "b.json").read_text())["settings"]["exclude"]["runs"]
    y, x = np.indices(TRUTH.shape) + 0.5
    kept = np.hypot((x - 30) / 40, (y - 29) / 25) < 1 if oval else (x < 70) & (y > 4) & (y < 54)
    np.testing.assert_array_equal(np.repeat(np.arange(len(runs)) % 2, runs), ~kept.ravel())


def test_data_that_are_not_read_are_named_in_a_mixed_folder(tmp_path, capsys):
    (folder := tmp_path / "frames").mkdir()
    (tmp_path / "a.png").rename(folder / "a.png")
    nikon, gatan = b"\xda\xce\xbe\x0a", b"\0\0\0\3" + bytes(7) + b"\1"
    for name, start in {"b.nd2": nikon, "c.nd2": nikon, "d.dm3": gatan, "report.pdf": b"%PDF-1.4"}.items():
        (folder / name).write_bytes(start + bytes(99))
    assert main(["fit", "frames"]) == 0
    out, error = capsys.readouterr()
    assert {row["file"] for row in csv.DictReader(out.splitlines())} == {"a.png"}
    first, second = error.splitlines()
    assert "b.nd2 and 1 more. Each is a Nikon ND2" in first and "d.dm3. It is a Gatan DM3" in second


def test_a_figure_has_its_projects_black_and_white(tmp_path):
    save_project("work.boundary", replace(open_document("a.png"), span=(0, 4)))
    boundary_gui.export(
        "b.png", project := boundary_gui.load_project("work.boundary"), project.fit(), "figure"
    )
    assert main(["fit", "work.boundary", "--figure", "c.png"]) == 0
    assert (tmp_path / "c.png").read_bytes() == (tmp_path / "b.png").read_bytes()


def test_a_study_prints_and_exports(tmp_path, capsys):
    words = "study --values 24 48 --rules penalty vc --repeats 2 --out s.csv --out s.pdf --out s.png"
    assert main(words.split()) == 0
    printed = capsys.readouterr().out
    header, small, large, exponents = csv.reader(printed.splitlines())
    assert (header[1:4], small[0], large[0]) == (["penalty", "vc", "best"], "576", "2304")
    assert float(exponents[3]) == pytest.approx(np.log(float(large[3]) / float(small[3])) / np.log(4))
    assert (tmp_path / "s.csv").read_text() == printed
    assert (tmp_path / "s.pdf").read_bytes()[:4] == b"%PDF" and Image.open("s.png").width == 1500


def test_starting_imports_nothing_heavy():
    code = "import sys, boundary_gui.cli; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert not loaded & {
        "scipy",
        "PySide6",
        "PIL",
        "tifffile",
        "shapely",
        "imagecodecs",
        "roifile",
        "matplotlib",
    }


def test_python_never_exports_over_a_loaded_table(tmp_path):
    x, y = np.random.default_rng(0).random((2, 99))
    np.savetxt("points.csv", np.c_[x, y, y > 0.5], delimiter=",")
    points = boundary_gui.load("points.csv")
    with pytest.raises(InputError, match="is an input"):
        boundary_gui.export("points.csv", points, boundary_gui.fit(points, pieces=1, geometry="horizon"))


def test_python_refuses_unknown_keywords():
    with pytest.raises(InputError, match="no keyword 'peices'"):
        boundary_gui.fit(TRUTH, peices=3)


def test_no_boundary_gives_an_empty_plot():
    Image.new("L", (20, 10)).save("blank.png")
    assert main(["fit", "blank.png", "--plot", "b.png"]) == 0
    assert Image.open("b.png").mode == "RGB"


def test_a_fit_is_not_exported_with_another_image():
    with pytest.raises(InputError, match="other data"):
        boundary_gui.export("b.png", TRUTH.T, boundary_gui.fit(TRUTH), "figure")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_the_window_is_refused_without_a_display(monkeypatch, capsys):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    assert main([]) == 2
    assert "no display" in capsys.readouterr().err


def front(row):
    return (np.indices((40, 30))[0] >= row).astype(np.uint8) * 255


def printed(words, capsys):
    assert main(words.split()) == 0
    row = next(row for row in csv.DictReader(capsys.readouterr().out.splitlines()) if row["position"])
    return int(row["page"]), round(float(row["position"]))


def test_a_project_is_fitted_on_the_page_and_channel_that_are_asked_for(capsys, tmp_path):
    pages = [np.dstack([front(row), front(row + 3), front(row + 6)]) for row in (10, 20, 30)]
    tifffile.imwrite("stack.tif", np.array(pages), photometric="rgb")
    save_project("work.boundary", open_document("stack.tif", Reading(page=2, channel="green")))
    assert printed("fit work.boundary", capsys) == (2, 23)
    assert printed("fit work.boundary --page 3", capsys) == (3, 33)
    assert printed("fit work.boundary --page 1 --channel blue", capsys) == (1, 16)
    np.testing.assert_array_equal(boundary_gui.load("work.boundary", page=3, channel="red").values, front(30))
    for options, cause in (("--page 99", "no page 99"), ("--page 0", "no page 0"), ("--channel 7", "'7'")):
        assert main(["fit", "work.boundary", *options.split()]) == 2
        assert cause in capsys.readouterr().err

    (tmp_path / "stack.tif").unlink()
    assert printed("fit work.boundary --page 2 --channel red", capsys) == (2, 20)
    assert main(["fit", "work.boundary", "--page", "3"]) == 2


@pytest.mark.parametrize("option", ["--page=2", "--columns=2,1,3", "--positive=0", "--decimal=,"])
def test_a_project_of_points_refuses_to_be_read_another_way(option, capsys):
    x, y = np.random.default_rng(0).random((2, 99))
    np.savetxt("points.csv", np.c_[x, y, y > 0.5], delimiter=",")
    save_project("work.boundary", open_document("points.csv"))
    assert main(["fit", "work.boundary", option]) == 2
    assert option[2:].partition("=")[0] in capsys.readouterr().err


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl+C is sent as a signal")
@pytest.mark.parametrize("workers", ["1", "2"])
def test_ctrl_c_keeps_what_is_done(workers, tmp_path):
    tifffile.imwrite("long.tif", np.array([front(10 + k % 20) for k in range(3000)]))
    words = "fit long.tif --measurements all.csv --out all.zip --out m/{page}.png --plot p.png --workers"
    command = [sys.executable, "-m", "boundary_gui", *words.split(), workers]
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    heed = partial(signal.signal, signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    with subprocess.Popen(command, preexec_fn=heed, **pipes) as process:
        while len(list(tmp_path.glob("m/*.png"))) < 4 and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        error = process.communicate()[1]
    rows = [row for row in csv.DictReader((tmp_path / "all.csv").read_text().splitlines()) if row["note"]]
    assert (process.returncode, error) == (130, f"boundary-gui: Stopped after {len(rows)} of 3000 frames.\n")
    assert len(rows) >= 3 and (tmp_path / "p.png").exists()
    assert [round(float(row["position"])) for row in rows] == [10 + (int(r["page"]) - 1) % 20 for r in rows]
    assert {roi.position for roi in roifile.roiread("all.zip")} == {int(row["page"]) for row in rows}


def test_a_write_that_fails_on_the_way_keeps_the_rows_before_it(capsys, tmp_path):
    save_project("work.boundary", open_document("mask.png"))
    (tmp_path / "work.png").symlink_to("mask.png")  # known to be an input only once the project is open
    words = "fit in/a.png work.boundary --out {stem}.png --measurements all.csv --workers 1 --overwrite"
    (tmp_path / "in").mkdir()
    (tmp_path / "a.png").rename("in/a.png")
    assert main(words.split()) == 2
    assert "Stopped after 1 of 2 frames." in capsys.readouterr().err
    assert {row["file"] for row in csv.DictReader((tmp_path / "all.csv").read_text().splitlines())} == {
        "a.png"
    }


def test_a_projects_edits_reach_only_the_page_that_they_were_made_on(capsys):
    for name, rows in (("stack.tif", (20, 20)), ("other.tif", (21, 21))):
        tifffile.imwrite(name, np.array([front(row) for row in rows]))
    document = open_document("stack.tif", Reading(page=2))
    save_project("work.boundary", replace(document, settings=Settings(delete=[(15, 20)])))
    for words, statuses in (
        ("stack.tif other.tif --settings work.boundary", ["found", "no boundary", "found", "found"]),
        ("work.boundary", ["no boundary"]),
        ("work.boundary --page 1", ["found"]),
    ):
        assert main(["fit", *words.split(), "--workers", "1"]) == 0
        rows = csv.DictReader(capsys.readouterr().out.splitlines())
        assert [row["status"] for row in rows if row["note"]] == statuses
