"""Damaged and odd files give a result or an InputError of one line, and nothing else."""

import json
import os
import runpy
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image
from pydicom import uid

from boundary_gui import InputError, Picture, Points, load
from boundary_gui.engine.settings import Settings
from boundary_gui.files.project import Pin, load_project, open_document, save_project

pytestmark = pytest.mark.filterwarnings("ignore")
TRIALS = int(os.environ.get("BOUNDARY_TRIALS", 60))
COLOUR = np.random.default_rng(0).integers(0, 256, (20, 24, 4), dtype=np.uint8)
MAKE = runpy.run_path(str(Path(__file__).with_name("makers.py")))
MAP = [(33550, "d", 3, (1, 1, 0)), (33922, "d", 6, (0,) * 6), (34735, "H", 8, (1, 1, 0, 1, 1024, 0, 1, 2))]


def project(path):
    Image.fromarray(COLOUR).save(path.with_suffix(".png"))
    mask, line = COLOUR[..., 0] > 99, np.eye(2)
    settings = Settings(levels=(0, 1), exclude=mask, trace=(line,), delete=((1, 2),))
    document = open_document(path.with_suffix(".png"))
    save_project(path, replace(document, drawing=mask, settings=settings, pinned=(Pin("a", (line,)),)))


WRITERS = {
    **{
        f"a.{kind}": lambda path: Image.fromarray(COLOUR[..., :3]).save(path)
        for kind in ("jpg", "bmp", "gif", "ppm", "webp")
    },
    "a.png": lambda path: Image.fromarray(COLOUR).save(path),
    "fax.tif": lambda path: Image.fromarray(COLOUR[..., 0] > 99).save(path, compression="group4"),
    "lzw.tif": lambda path: tifffile.imwrite(path, COLOUR, compression="lzw", tile=(16, 16)),
    "imagej.tif": lambda path: tifffile.imwrite(path, COLOUR[..., 0], imagej=True, metadata={"unit": "um"}),
    "ome.tif": lambda path: tifffile.imwrite(path, COLOUR.T, ome=True, metadata={"axes": "CYX"}),
    "map.tif": lambda path: tifffile.imwrite(path, COLOUR[..., 0], extratags=MAP, metadata=None),
    **{
        f"{syntax.keyword}.dcm": lambda path, syntax=syntax: MAKE["dicom"](path, COLOUR.T[:2].copy(), syntax)
        for syntax in (uid.ExplicitVRLittleEndian, uid.RLELossless, *MAKE["DICOM_CODECS"])
    },
    "a.mrc": lambda path: MAKE["mrc"](path, COLOUR.T.astype(np.int16)),
    "a.lif": lambda path: MAKE["lif"](path, ("CYX", COLOUR.T)),
    "a.czi": lambda path: MAKE["czi"](path, [({}, COLOUR[..., :3])]),
    "zstd.czi": lambda path: MAKE["czi"](path, [({}, COLOUR[..., 0])], 5),
    "a.xlsx": lambda path: MAKE["workbook"](path, COLOUR[..., 0].tolist()),
    "a.npy": lambda path: np.save(path, COLOUR[..., 0] / 3),
    "a.npz": lambda path: np.savez(path, COLOUR),
    "a.txt": lambda path: np.savetxt(path, COLOUR[..., 0], "%d"),
    "a.csv": lambda path: np.savetxt(path, COLOUR[0, :, :3] % (99, 99, 2), "%.1f", ",", header="x,y,label"),
    "a.boundary": project,
}


def is_sound(data):
    if isinstance(data, Points):
        return len(data.x) > 0
    return isinstance(data, Picture) and data.values.ndim == 2 and data.values.size > 0


@pytest.mark.parametrize("name", WRITERS)
def test_changed_bytes(tmp_path, name):
    path, rng = tmp_path / name, np.random.default_rng(list(name.encode()))
    WRITERS[name](path)
    whole = path.read_bytes()
    for _ in range(TRIALS):
        content = bytearray(whole)
        for _ in range(rng.integers(1, 4)):
            at = int(rng.integers(rng.choice([64, 256, len(content)]))) % len(content)
            content[at : at + rng.choice([1, 1, 1, 0, 9])] = rng.choice(
                [rng.bytes(1), b"\xff", b"0", b",", b"\n"]
            )
        path.write_bytes(content)
        try:
            assert is_sound(load(path))
        except InputError as error:
            assert "\n" not in str(error)


@pytest.mark.parametrize("name", [name for name in WRITERS if name[-3:] not in ("txt", "csv")])
def test_a_file_cut_short_is_refused_or_still_whole(tmp_path, name):
    path = tmp_path / name
    WRITERS[name](path)
    whole, values = path.read_bytes(), load(path).values
    for length in np.linspace(0, len(whole) - 1, 25).astype(int):
        path.write_bytes(whole[:length])
        try:
            np.testing.assert_array_equal(load(path).values, values)
        except InputError:
            continue


def test_any_value_in_any_place_of_a_project(tmp_path):
    path = tmp_path / "a.boundary"
    project(path)
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    index = json.loads(members.pop("project.json"))

    def places(node):
        for key in list(node) if isinstance(node, dict) else range(len(node)):
            yield node, key
            if isinstance(node[key], dict | list):
                yield from places(node[key])

    refused = 0
    for node, key in list(places(index)):
        kept = node[key]
        for node[key] in (None, -1, 1e300, "text", "1.npy", [], [[1]], {"type": "Popen"}):
            with zipfile.ZipFile(path, "w") as archive:
                for name, content in {**members, "project.json": json.dumps(index)}.items():
                    archive.writestr(name, content)
            try:
                document = load_project(path)
                assert document.data is None or is_sound(document.data)
                assert isinstance(document.settings.geometry, str) and document.units.x > 0
            except InputError:
                refused += 1
        node[key] = kept
    assert refused > 200


def test_what_is_no_file(tmp_path):
    for path, cause in ((tmp_path, "is a folder"), (tmp_path / "gone.png", "Cannot read .*gone.png")):
        with pytest.raises(InputError, match=cause):
            load(path)
