"""The speed of every reader and exporter, of the command line's start, and of a batch.

    python benchmarks/files.py readers [SIDE ...]      beside Pillow's or numpy's own reading
    python benchmarks/files.py exporters [SIDE ...]    for one curve, and for a grid of discs
    python benchmarks/files.py batch [FRAMES] [SIDE]   the whole command, on one process and on two

With no arguments, all three run at their usual sizes.
"""

import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import tifffile
from PIL import Image

import boundary_gui
from boundary_gui.engine import simulation
from boundary_gui.files.document import Document
from boundary_gui.files.exporters import EXPORTERS
from boundary_gui.files.project import save_project


def seconds(work, repeats=3):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def photons(mask, seed=0):
    return simulation.noisy(mask, (20, 30), "photons", seed)


def pillow(path):
    with Image.open(path) as image:
        return np.array(image)


def readers(folder, *sides):
    for side in sides or (256, 4096):
        deep = photons(simulation.region("disc", (side, side)))
        grey = deep.astype(np.uint8)
        colour = np.dstack([grey, grey.T, grey[::-1]])
        for name, values in (("grey", grey), ("colour", colour)):
            for suffix in ("png", "jpg", "bmp", "pnm"):
                Image.fromarray(values).save(folder / f"{name}.{suffix}", compress_level=1)
        Image.fromarray(grey).save(folder / "grey.gif")
        tifffile.imwrite(folder / "lzw.tif", deep, compression="lzw")
        np.save(folder / "array.npy", deep)
        np.savetxt(folder / "matrix.txt", grey[: side // 4], "%d")
        points = simulation.scatter("disc", (0.2, 0.8), side**2 // 16)
        np.savetxt(folder / "points.csv", np.c_[points.x, points.y, points.label], "%g", ",")
        save_project(folder / "work.boundary", Document.of(deep))
        peers = {
            ".npy": np.load,
            ".txt": np.loadtxt,
            ".csv": partial(np.loadtxt, delimiter=","),
            ".boundary": None,
        }
        print(f"\nReading, {side}² pixels (text: a quarter; {len(points.x):,} points): ours, the peer's")
        for path in sorted(folder.iterdir()):
            peer = peers.get(path.suffix, pillow)
            beside = f"{seconds(partial(peer, path)):9.4f}" if peer else ""
            print(f"{path.name:16}{seconds(partial(boundary_gui.load, path)):9.4f}{beside}")


def exporters(_, *sides):
    for side in sides or (256, 4096):
        discs = np.tile(simulation.region("disc", (128, 128)), (side // 128,) * 2)
        for mask in (simulation.region("star", (side, side)), discs):
            document = Document.of(photons(mask))
            fit = boundary_gui.fit(document)
            print(f"\nExporting, {side}² pixels and {len(fit.curves)} curves: seconds")
            for name, exporter in EXPORTERS.items():
                print(f"{name:16}{seconds(partial(exporter.render, document, fit)):9.4f}")


def batch(folder, frames=200, side=512):
    def command(*words):
        line = [sys.executable, "-m", "boundary_gui", *map(str, words)]
        return seconds(partial(subprocess.run, line, check=True, stdout=subprocess.DEVNULL), repeats=1)

    wave = simulation.region("wave", (side // 2, side))
    gap = np.vstack([wave, wave[::-1]])
    tifffile.imwrite(folder / "stack.tif", np.array([photons(gap, seed) for seed in range(frames)]))
    work = ("fit", folder / "stack.tif", "--measurements", folder / "all.csv", "--out", folder / "all.zip")
    print(f"\n--help {command('--help'):.2f} s; one page {command(*work, '--page', 1):.2f} s")
    one, two = (command(*work, "--workers", workers) for workers in (1, 2))
    print(f"{frames} pages of {side}²: one process {one:.1f} s, two {two:.1f} s, ratio {one / two:.2f}")


if __name__ == "__main__":
    parts = {"readers": readers, "exporters": exporters, "batch": batch}
    for part in sys.argv[1:2] or parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[part](Path(scratch), *map(int, sys.argv[2:]))
