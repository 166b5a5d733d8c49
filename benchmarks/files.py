"""The speed of every reader and exporter, of the command line's start, and of a batch.

    python benchmarks/files.py readers [SIDE ...]      beside Pillow's or numpy's own reading
    python benchmarks/files.py stacks [FRAMES ...]     one page of each format, however many the file has
    python benchmarks/files.py exporters [SIDE ...]    for one curve, and for a grid of discs
    python benchmarks/files.py batch [FRAMES] [SIDE]   the whole command, on one process and on two

With no arguments, all four run at their usual sizes.
"""

import os
import runpy
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import tifffile
from PIL import Image
from pydicom import uid

import boundary_gui
from boundary_gui.engine import simulation
from boundary_gui.files.document import Document
from boundary_gui.files.exporters import EXPORTERS
from boundary_gui.files.project import save_project
from boundary_gui.files.style import Style

MAKE = runpy.run_path(str(Path(__file__).parents[1] / "tests/files/makers.py"))
DISC = 40  # pixels a side for each disc of a grid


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
        MAKE["workbook"](folder / "sheet.xlsx", grey[: side // 64].tolist())
        np.savetxt(folder / "matrix.txt", grey[: side // 4], "%d")
        points = simulation.scatter("disc", (0.2, 0.8), side**2 // 16)
        np.savetxt(folder / "points.csv", np.c_[points.x, points.y, points.label], "%g", ",")
        save_project(folder / "work.boundary", Document.of(deep))
        peers = {
            ".npy": np.load,
            ".txt": np.loadtxt,
            ".csv": partial(np.loadtxt, delimiter=","),
            **dict.fromkeys((".boundary", ".xlsx")),
        }
        sizes = f"{side}² pixels (text: 1/4; a sheet: 1/64; {len(points.x):,} points)"
        print(f"\nReading, {sizes}: ours, the peer's")
        for path in sorted(folder.iterdir()):
            peer = peers.get(path.suffix, pillow)
            beside = f"{seconds(partial(peer, path)):9.4f}" if peer else ""
            print(f"{path.name:16}{seconds(partial(boundary_gui.load, path)):9.4f}{beside}")


def animation(path, pages):
    first, *others = (Image.fromarray(page.astype(np.uint8)) for page in pages)
    first.save(path, save_all=True, append_images=others)


STACKS = {
    "lzw.tif": partial(tifffile.imwrite, photometric="minisblack", compression="lzw"),
    "imagej.tif": partial(tifffile.imwrite, imagej=True, compression="zlib", metadata={"axes": "TYX"}),
    "timed.ome.tif": lambda path, pages: tifffile.imwrite(
        path, pages, metadata={"axes": "TYX", "Plane": {"DeltaT": list(range(len(pages)))}}
    ),
    "plain.dcm": MAKE["dicom"],
    "jpeg-ls.dcm": partial(MAKE["dicom"], syntax=uid.JPEGLSLossless),
    "stack.mrc": MAKE["mrc"],
    "stack.lif": lambda path, pages: MAKE["lif"](path, ("TYX", pages)),
    "zstd.czi": lambda path, pages: MAKE["czi"](path, [({"T": t}, page) for t, page in enumerate(pages)], 6),
    "stack.npy": np.save,
    "packed.npz": np.savez_compressed,
    "film.gif": animation,
}


def stacks(folder, *counts):
    def page_time(name, count):
        STACKS[name](
            path := folder / f"{count}-{name}",
            np.random.default_rng(0).poisson(25, (count, 128, 128)).astype(np.uint16),
        )
        os.utime(path, (0, 0))  # the pages of a file that was just written are listed again for each
        return seconds(lambda: [boundary_gui.load(path, page=page + 1) for page in range(count)], 1) / count

    counts = counts or (100, 1000)
    print(f"\nMilliseconds a page of 128², in stacks of {' and '.join(map(str, counts))}")
    for name in STACKS:
        print(f"{name:16}", *(f"{1e3 * page_time(name, count):9.2f}" for count in counts), flush=True)


def exporters(_, *sides):
    for side in sides or (640, 2040):
        discs = np.tile(simulation.region("disc", (DISC, DISC)), (side // DISC,) * 2)
        for mask in (simulation.region("star", (side, side)), discs):
            document = replace(Document.of(photons(mask)), style=Style(numbers=True))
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
    parts = {"readers": readers, "stacks": stacks, "exporters": exporters, "batch": batch}
    for part in sys.argv[1:2] or parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[part](Path(scratch), *map(int, sys.argv[2:]))
