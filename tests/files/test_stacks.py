"""A stack is listed once for all its pages, and again when it changes."""

import os
import runpy
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal
from PIL import Image

from boundary_gui import load
from boundary_gui.files.batch.frames import list_frames
from boundary_gui.files.readers.base import per_file

MAKE = runpy.run_path(str(Path(__file__).with_name("makers.py")))


def animation(path, pages):
    first, *others = map(Image.fromarray, pages)
    first.save(path, save_all=True, append_images=others, lossless=True)


WRITERS = {
    "plain.tif": lambda path, pages: tifffile.imwrite(path, pages, metadata=None, compression="lzw"),
    "imagej.tif": lambda path, pages: tifffile.imwrite(path, pages, imagej=True, metadata={"axes": "TYX"}),
    "a.ome.tif": lambda path, pages: tifffile.imwrite(
        path, pages, compression="zlib", metadata={"axes": "TYX"}
    ),
    "a.czi": lambda path, pages: MAKE["czi"](path, [({"T": t}, page) for t, page in enumerate(pages)], 5),
    "a.npz": np.savez_compressed,
    **dict.fromkeys(("a.gif", "a.png", "a.webp"), animation),
}


@pytest.mark.parametrize("name", WRITERS)
def test_pages_are_right_in_any_order_on_any_thread_and_after_a_rewrite(name, tmp_path):
    path, random = tmp_path / name, np.random.default_rng(0)
    for count in (6, 7):
        WRITERS[name](path, pages := random.integers(0, 256, (count, 9, 12), np.uint8))
        os.utime(path, (0, 0))
        order = random.integers(0, count, 30).tolist()
        with ThreadPoolExecutor(3) as threads:
            pictures = list(threads.map(lambda k: load(path, page=k + 1), order))
        assert_array_equal([picture.values for picture in pictures], pages[order])
        assert {picture.pages for picture in pictures} == {count}


def test_a_file_is_remembered_only_once_it_has_settled(tmp_path):
    (path := tmp_path / "a").touch()
    listing = per_file(1)(lambda _: object())
    assert listing(path) is not listing(path)
    os.utime(path, (0, 0))
    assert listing(path) is listing(path)


def test_a_scanners_files_need_no_suffix_beside_others(tmp_path):
    for name in ("IM2", "1.2.840.10", "DICOMDIR"):
        MAKE["dicom"](tmp_path / name, np.ones((1, 4, 4), np.uint8))
    Image.new("L", (4, 4)).save(tmp_path / "view.png")
    assert [frame.path.name for frame in list_frames([tmp_path])] == ["1.2.840.10", "IM2", "view.png"]
