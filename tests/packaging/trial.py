"""Try an installed copy of Boundary as a user would: `trial.py fit|window COMMAND...`

COMMAND starts that copy, perhaps through a wrapper. Its exports must match the truth and this checkout's.
"""

import csv
import os
import re
import runpy
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import chdir, suppress
from pathlib import Path

import numpy as np
import tifffile
from PIL import Image
from pydicom import uid

import boundary_gui
from boundary_gui.engine import simulation
from boundary_gui.files.exporters import EXPORTERS

PATIENCE = 180  # seconds; a busy machine under wine is slow
SAME = 0.01  # pixels
TRUTH = simulation.region("star", (192, 256))
SCAN = (1000 + 400 * TRUTH + np.random.default_rng(0).normal(0, 200, TRUTH.shape)).astype(np.uint16)
MAKE = runpy.run_path(str(Path(__file__).parents[1] / "files/makers.py"))
COMPRESSIONS = (
    "lzw",
    "zlib",
    "packbits",
    "lzma",
    "zstd",
    "lerc",
    "jpeg",
    "jpeg2000",
    "jpegxl",
    "jpegxr",
    "png",
)


def check_boundary(path):
    exported = np.loadtxt(path, delimiter=",", skiprows=1, usecols=(1, 2), encoding="utf-8")
    (curve,) = boundary_gui.fit(SCAN).curves
    gap = np.abs(exported - curve.xy).max()
    print(f"{path}: {len(exported)} vertices, at most {gap:.1e} px from this checkout's")
    assert gap < SAME


def try_fit(command):
    def run(*words):
        printed = subprocess.check_output([*command, *words], stdin=subprocess.DEVNULL, timeout=PATIENCE)
        return printed.decode("latin-1")  # it is in the system's code page, on Windows

    assert run("--version").startswith("boundary-gui ")
    suffixes = {suffix for exporter in EXPORTERS.values() for suffix in exporter.suffixes}
    assert "scan.tif" in run("fit", "scan.tif", "--figure=figure.png", *(f"--out=out{s}" for s in suffixes))
    assert all(Path(f"out{suffix}").stat().st_size for suffix in suffixes)
    wrong = np.mean((np.array(Image.open("out.png")) > 0) != TRUTH)
    print(f"An LZW TIFF, exported in {len(suffixes)} ways: {wrong:.2%} of the pixels wrong")
    assert wrong < 0.01
    check_boundary("out.csv")
    run("study", "--values", "16", "24", "--repeats=1", "--out=study.pdf", "--out=study.png")
    assert all(b"/FontFile2" in Path(name).read_bytes() for name in ("out.pdf", "study.pdf"))
    print("A figure and a study's plot, with their fonts")
    try_features(run)
    try_decoders(run)


def column(path, name):
    rows = csv.DictReader(Path(path).read_text("utf-8-sig").splitlines())
    return [float(row[name]) for row in rows if row[name]]


def try_features(run):
    """Each job that imports a library of its own only when it is asked for."""

    def scene(name, levels):
        pixels = np.random.default_rng(0).normal(1000 + 400 * np.array(levels), 60)
        tifffile.imwrite(name, pixels.astype(np.uint16), photometric="minisblack")
        return name

    y, x = np.indices(TRUTH.shape) + 0.5
    left, right = (np.hypot(x - centre, y - 96) < 30 for centre in (100, 156))
    outputs = ("--totals=totals.csv", "--labels=labels.tif", "--histogram=sizes.png", "--figure=numbers.pdf")
    for words in (["--geometry=objects"], ["--start=first.tif"]):
        run("fit", scene("pair.tif", left | right), *words, *outputs, "--numbers")
        assert column("totals.csv", "count") == [2]
        Path("labels.tif").replace("first.tif")

    tifffile.imwrite("marks.tif", (np.abs(y - 96) < 2) * (x % 16 < 4) * (2 - TRUTH).astype(np.uint8))
    run("fit", "scan.tif", "--marks=marks.tif", "--out=marked.png")
    assert np.mean((np.array(Image.open("marked.png")) > 0) != TRUTH) < 0.02

    bands = scene("bands.tif", 2 * (y > 60) - (y > 130))
    run("fit", bands, "--geometry=layers", "--thickness=along.csv", "--thickness=along.png")
    np.testing.assert_allclose(column("along.csv", "thickness_1_2"), 70, atol=1)

    gaps = scene("gaps.tif", [np.abs(x - 128) > half for half in (50, 40, 30)])
    run("fit", gaps, "--workers=2", "--interval=60", "--series=series.csv", "--plot=series.png")
    np.testing.assert_allclose(column("series.csv", "width"), (100, 80, 60), atol=0.5)
    print("Objects, a start from labels, marks, layers and a series")


def try_decoders(run):
    """One frame for each, since any could have been left out of a bundle."""
    Path("frames").mkdir()
    grey = (SCAN // 10).astype(np.uint8)
    for name in COMPRESSIONS:
        tifffile.imwrite(f"frames/{name}.tif", grey, compression=name)
    for suffix in ("png", "jpg", "bmp", "gif", "webp"):
        Image.fromarray(grey).save(f"frames/grey.{suffix}")
    Image.fromarray(TRUTH).save("frames/fax.tif", compression="group4")
    for syntax in (uid.ExplicitVRLittleEndian, uid.RLELossless, *MAKE["DICOM_CODECS"]):
        MAKE["dicom"](f"frames/{syntax.keyword}.dcm", grey[None], syntax)
    MAKE["mrc"]("frames/scan.mrc", SCAN)
    MAKE["lif"](Path("frames/scan.lif"), ("YX", SCAN))
    MAKE["czi"](Path("frames/scan.czi"), [({}, SCAN)], compression=6)
    MAKE["workbook"]("frames/scan.xlsx", SCAN.tolist())
    run("fit", "frames", "--workers=2", "--pixel-size=1", "--unit=px", "--measurements=areas.csv")
    areas = column("areas.csv", "area")
    assert len(areas) == len(list(Path("frames").iterdir()))
    np.testing.assert_allclose(areas, TRUTH.sum(), rtol=0.02)
    print(f"A batch of {len(areas)} formats in two processes: every area within 2%")


def xdotool(*words):
    return subprocess.run(["xdotool", *map(str, words)], capture_output=True, text=True).stdout.split()


def try_window(command):
    def wait(what, found):
        deadline = time.monotonic() + PATIENCE
        while not (result := found()):
            assert app.poll() is None and time.monotonic() < deadline, f"No {what}"
            time.sleep(0.2)
        return result

    def window(title):
        """Wait for it and focus it, since no window manager does."""
        name = wait(f"window called {title}", lambda: xdotool("search", "--onlyvisible", "--name", title))[0]
        xdotool("windowfocus", "--sync", name, "sleep", 1)
        return name

    os.environ.update(XDG_CONFIG_HOME=str(Path.cwd()), XDG_DATA_HOME=str(Path.cwd()))
    os.environ.pop("WAYLAND_DISPLAY", None)
    os.environ.pop("QT_QPA_PLATFORM", None)
    app = subprocess.Popen([*command, "scan.tif"], stdin=subprocess.DEVNULL, start_new_session=True)
    try:
        window("^scan.*Boundary")
        xdotool("key", "ctrl+e")
        window(re.escape(EXPORTERS["vertices"].label))
        xdotool("key", "Return")
        wait("export", Path("scan-boundary.csv").exists)
        check_boundary("scan-boundary.csv")

        main = window("^scan.*Boundary")
        xdotool("key", "ctrl+w")
        window("^Boundary$")
        width, height = map(int, xdotool("getwindowgeometry", main)[-1].split("x"))
        xdotool("mousemove", "--window", main, width // 2 - 300, height // 2, "click", 1)  # a thumbnail
        window(". Boundary$")
        xdotool("key", "F1")
        window("^Boundary manual")
        xdotool("key", "Escape")
        window(". Boundary$")
        xdotool("key", "ctrl+q")
        assert app.wait(PATIENCE) == 0
        assert not list(Path().rglob("errors.log"))
        print("The window opened the TIFF, exported it, opened an example and the manual, and quit")
    finally:
        with suppress(ProcessLookupError):
            os.killpg(app.pid, signal.SIGKILL)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        Path().chmod(0o777)  # the copy may run as another user
        tifffile.imwrite("scan.tif", SCAN, compression="lzw")
        {"fit": try_fit, "window": try_window}[sys.argv[1]](sys.argv[2:])
