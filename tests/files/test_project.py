import json
import os
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

import boundary_gui
from boundary_gui import InputError, Picture, Points, Scale
from boundary_gui.engine.settings import Settings
from boundary_gui.engine.simulation import Noise
from boundary_gui.files import plain
from boundary_gui.files.project import Document, Pin, load_project, open_document, save_project, turn_to


def content(document):
    return plain.encode(document, lambda array: (array.dtype.str, array.shape, array.tobytes()))


@pytest.fixture
def work(tmp_path):
    colour = np.random.default_rng(0).integers(0, 256, (12, 16, 3), dtype=np.uint8)
    Image.fromarray(colour).save(tmp_path / "scan.png")
    stroke, mask = np.array([[0.1, 2], [15, 1 / 3]]), colour[..., 0] > 200
    settings = Settings(
        "horizon", pieces=np.int64(3), levels=(0, 0.7), exclude=mask, trace=[stroke], delete=[(1, 2)]
    )
    return replace(
        open_document(tmp_path / "scan.png"),
        drawing=~mask,
        noise=Noise(seed=4),
        settings=settings,
        scale=Scale(0.1, 0.3, "µm"),
        pinned=(Pin("first <b>", (stroke,), "Three steps.", settings),),
    )


def test_all_the_work_survives_moving_the_image_and_reopening_twice(work, tmp_path):
    save_project(tmp_path / "a.boundary", work)
    (tmp_path / "scan.png").unlink()
    save_project(tmp_path / "b.boundary", load_project(tmp_path / "a.boundary"))
    again = open_document(tmp_path / "b.boundary")
    assert content(again) == content(work)
    assert_array_equal(turn_to(again, channel="red").data.values, work.data.planes[..., 0])


@pytest.mark.parametrize(
    "data", [None, Points([1, 2], [3, 4], [0, 1]), Points([], [], []), Picture(np.eye(3) * np.nan)]
)
def test_every_kind_of_data(tmp_path, data):
    save_project(tmp_path / "a.boundary", Document(data))
    assert content(load_project(tmp_path / "a.boundary")) == content(Document(data))


def test_turning_a_page_keeps_the_settings(gap_stack):
    first = replace(open_document(gap_stack), settings=Settings(pieces=2), scale=Scale(3, 3, "mm"))
    last = turn_to(first, page=3)
    assert_array_equal(last.data.values, boundary_gui.load(gap_stack, page=3).values)
    assert (last.settings.pieces, last.units.unit, last.reading.page, last.data.time) == (2, "mm", 3, 120)


def rewrite(path, name, change):
    with zipfile.ZipFile(path) as archive:
        members = {member: archive.read(member) for member in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for member, old in members.items():
            archive.writestr(member, change(old) if member == name else old)


def test_a_newer_version_and_a_pickle_are_refused(work, tmp_path):
    path = tmp_path / "a.boundary"
    save_project(path, work)
    np.save(tmp_path / "objects.npy", np.array([[{}]]))
    rewrite(path, "0.npy", lambda _: (tmp_path / "objects.npy").read_bytes())
    with pytest.raises(InputError, match="type object"):
        load_project(path)
    rewrite(path, "project.json", lambda old: json.dumps(json.loads(old) | {"version": 2}))
    with pytest.raises(InputError, match="version 2 project"):
        load_project(path)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="forks a process for each moment of the save")
def test_a_process_killed_at_any_point_of_a_save_leaves_a_project_that_opens(tmp_path):
    code = """if True:
        import io, itertools, os, signal, sys, numpy
        from boundary_gui import Picture
        from boundary_gui.files.project import Document, load_project, save_project
        old, new = (Document(Picture(numpy.full((40, 50), level))) for level in (1, 2))
        def die_at_call(frame, event, function):  # of the operating system, or of a file
            owner = getattr(function, "__self__", None)
            if (isinstance(owner, io.IOBase) or owner is sys.modules["posix"]) and next(calls) == moment:
                os.kill(os.getpid(), signal.SIGKILL)
        for moment in itertools.count():
            save_project(sys.argv[1], old)
            if not os.fork():
                calls = itertools.count()
                sys.setprofile(die_at_call)
                save_project(sys.argv[1], new)
                os._exit(0)
            killed = os.wait()[1]
            print(int(load_project(sys.argv[1]).data.values.mean()), end="", flush=True)
            if not killed: break
    """
    single = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    seen = subprocess.check_output(
        [sys.executable, "-c", code, tmp_path / "a.boundary"], text=True, env=single
    )
    assert seen.startswith("1" * 20) and set(seen.lstrip("1")) == {"2"}


@pytest.mark.skipif(sys.platform == "win32", reason="limits the size of files")
def test_a_full_disk_leaves_the_old_project_and_no_litter(work, tmp_path):
    import resource

    path = tmp_path / "saves" / "a.boundary"
    save_project(path, work)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, limits[1]))
    try:
        with pytest.raises(InputError, match=r"Cannot write .*a\.boundary"):
            save_project(path, Document(Picture(np.random.default_rng(0).random((600, 600)))))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert content(load_project(path)) == content(work)
    assert list(path.parent.iterdir()) == [path]


def test_work_that_would_not_reopen_never_replaces_a_project(work, tmp_path):
    save_project(tmp_path / "a.boundary", replace(work, settings=Settings(levels=np.array([0.0, 1]))))
    with pytest.raises(InputError, match="cannot be saved"):
        save_project(tmp_path / "a.boundary", replace(work, drawing=np.ones((2, 2), bool)))
    assert load_project(tmp_path / "a.boundary").settings.levels == (0, 1)


def test_a_version_1_file_still_opens_and_fits():
    document = load_project(Path(__file__).with_name("version-1.boundary"))
    assert document.data.values.shape == document.drawing.shape == document.settings.exclude.shape == (48, 64)
    assert (document.units, document.noise.levels) == (Scale(0.1, 0.3, "µm"), (0.1, 0.9))
    assert (len(document.settings.trace), len(document.pinned)) == (1, 1)
    assert (boundary_gui.fit(document).mask != document.drawing).mean() < 0.05
