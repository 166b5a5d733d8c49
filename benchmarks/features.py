"""The cost of each feature, on a small input and on ten times the pixels and objects, or the frames.

    python benchmarks/features.py [SIDE [FEATURE ...]]      SIDE is the small image's

Each reads a TIFF, fits, measures and exports: in a Python that has done so before, and as a whole command.
Seconds are the processor's, and memory is the command's peak. Growth is the large time over the small one.
"""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import chdir, redirect_stdout
from dataclasses import replace

import numpy as np
import tifffile
from scipy import ndimage

from boundary_gui import cli
from boundary_gui.engine.settings import Settings
from boundary_gui.engine.simulation import region
from boundary_gui.files.document import Document
from boundary_gui.files.project import save_project
from boundary_gui.files.teaching import taught

CELL = 32  # pixels a side for each object
FRAMES = 3  # of the small series
# A process starts with its parent's peak as its own, so a bare Python runs the command.
PEAK = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def noisy(levels):
    return np.random.default_rng(0).normal(1000 + 400 * levels, 150).astype(np.uint16)


def touching(side):
    """The labels of pairs of discs that touch."""
    y, x = np.indices((side, side))
    across, down = x % (2 * CELL) - CELL + 0.5, y % CELL - CELL / 2 + 0.5
    whole = (x < side - side % (2 * CELL)) & (y < side - side % CELL)
    return (1 + x // CELL + y // CELL * side) * (whole & (np.hypot(abs(across) - 10, down) < 11))


def grainy(side):
    """Blobs that differ from their ground in grain, and marks on a few rows of both."""
    truth = region("blobs", (side, side))
    depth = ndimage.distance_transform_cdt(truth) - ndimage.distance_transform_cdt(~truth)
    rows = np.arange(side)[:, None] % (side // 4) < 3
    grain = np.random.default_rng(1).uniform(-1.5, 1.5, truth.shape)
    return noisy(truth * grain), (rows * ((depth > 6) + 2 * (depth < -6))).astype(np.uint8)


# Each feature writes any further inputs, and gives its image and its options.
def marks(side):
    image, strokes = grainy(side)
    tifffile.imwrite("marks.tif", strokes)
    return image, "--marks marks.tif"


def like(side):
    image, strokes = grainy(side)
    save_project("marked.boundary", taught(replace(Document.of(image), settings=Settings(marks=strokes))))
    return image[::-1], "--like marked.boundary"


def trace(side):
    return noisy(np.indices((side, side))[0] > side / 2), f"--trace 0,{side / 2 - 3};{side},{side / 2 + 3}"


def objects(side):
    return noisy(touching(side) > 0), "--geometry objects --labels labels.tif --totals totals.csv"


def start(side):
    tifffile.imwrite("start.tif", np.roll(touching(side), 1, axis=0).astype(np.uint32))
    return noisy(touching(side) > 0), "--start start.tif --labels labels.tif"


def layers(side):
    y, x = np.indices((side, side)) / side
    layer = np.digitize(y + 0.03 * np.sin(9 * x), (0.25, 0.5, 0.75))
    return noisy(np.choose(layer, (0, 2, 1, 3))), "--geometry layers --thickness along.csv"


def series(side, frames=FRAMES):
    off_centre = abs(np.indices((side, side))[1] / side - 0.5)
    gaps = off_centre > np.linspace(0.3, 0.1, frames)[:, None, None]
    return noisy(gaps), "--series series.csv --out rois.zip"


FEATURES = {feature.__name__: feature for feature in (marks, like, trace, objects, start, layers, series)}


def cost(image, options):
    """Seconds in this process, seconds as a command, and the command's megabytes."""
    tifffile.imwrite("image.tif", image, photometric="minisblack")
    words = ["fit", "image.tif", "--measurements", "all.csv", "--workers", "1", *options.split()]
    begun = time.process_time()
    with redirect_stdout(None):
        assert cli.main(words) == 0
    here, before = time.process_time() - begun, os.times().children_user + os.times().children_system
    peak = subprocess.check_output([sys.executable, "-c", PEAK, sys.executable, "-m", "boundary_gui", *words])
    return here, os.times().children_user + os.times().children_system - before, int(peak) / 1024


def main(side="256", *names):
    side = int(side)
    heading = f"{'Python':>14}{'command':>9}{'MB':>6}"
    print(f"{'small':>24}{'large':>29}\n{'':10}{heading * 2}  growth")
    for name in names or FEATURES:
        make, larger = FEATURES[name], (side, 10 * FRAMES) if name == "series" else (round(side * 10**0.5),)
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            _, small, large = (cost(*make(*size)) for size in ((side,), (side,), larger))  # the first imports
        cells = ("{:14.2f}{:9.2f}{:6.0f}" * 2).format(*small, *large)
        print(f"{name:10}{cells}{large[0] / small[0]:8.1f}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
