"""The whole automatic fit beside one untuned run of each peer, and its peak memory."""

import subprocess
import sys
import tempfile
import timeit
import tracemalloc
from pathlib import Path

import numpy as np
import peers

import boundary_gui
from boundary_gui.engine.simulation import noisy, region

LEVELS = {"binary": (0.35, 0.65), "gaussian": (0, 0.7)}
SQUARES = [(side, side) for side in (128, 256, 1024, 4096, 8192)]
CASES = [
    *((shape, "binary", size, 1) for size in SQUARES for shape in ("wave", "blobs")),
    *(("blobs", "gaussian", size, 1) for size in SQUARES[1:4]),
    ("wave", "binary", (128, 16384), 1),
    *(("disc", "binary", (96, 96), tiles) for tiles in (3, 10, 32)),
]
LARGEST_CUT = 2048**2  # beyond it one graph cut takes many seconds


def seconds(work, repeat=3):
    return min(timeit.repeat(work, number=1, repeat=repeat))


def command(image):
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "image.npy"), Path(folder, "curves.csv")
        np.save(source, image)
        line = [sys.executable, "-m", "boundary_gui", "fit", source, "--out", target]
        return seconds(lambda: subprocess.run(line, check=True, capture_output=True), 1)


def measure(shape, noise, size, tiles):
    image = noisy(np.tile(region(shape, size, 77), (tiles, tiles)), LEVELS[noise], noise, 77)
    ours, blur = (
        seconds(lambda: boundary_gui.fit(image).mask),
        seconds(lambda: peers.blur_and_contour(image), 2),
    )
    cut = np.nan
    if image.size <= LARGEST_CUT:
        cut = seconds(lambda: peers.graph_cut(peers.log_ratio(image, noise, LEVELS[noise]), 0.75), 2)
    tracemalloc.start()
    curves = len(boundary_gui.fit(image).curves)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    print(
        f"{shape:6} {noise:9} {image.shape[1]:6} x {image.shape[0]:<5} {curves:6} {ours * 1e3:7.0f} "
        f"{command(image) * 1e3:8.0f} {ours / cut:6.2f} {ours / blur:6.2f} {peak / image.size:8.1f}",
        flush=True,
    )


if __name__ == "__main__":
    print(f"{'':31} curves      ms  command   /cut  /blur  bytes/px")
    for case in CASES:
        measure(*case)
