import json
import os
import shutil
import subprocess
import sys
import zipfile
from dataclasses import fields, is_dataclass, replace
from pathlib import Path

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal
from PIL import Image

import boundary_gui
from boundary_gui import InputError, Picture, Points, Scale
from boundary_gui.engine.settings import Settings
from boundary_gui.engine.simulation import Noise
from boundary_gui.files.document import Edits
from boundary_gui.files.project import (
    Document,
    Pin,
    load_project,
    open_document,
    save_project,
    schema,
    turn_to,
)
from boundary_gui.files.readers import Reading

RELEASED = Path(__file__).with_name("version-1")  # files that release 0.1.0 wrote
LINE = np.array([[0, 1.5], [8, 2.5]])


def content(value):
    """A value in a form that can be compared."""
    if is_dataclass(value):
        return type(value), content(vars(value))
    if isinstance(value, dict):
        return {key: content(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [content(item) for item in value]
    return (value.dtype.str, value.shape, value.tobytes()) if isinstance(value, np.ndarray) else value


@pytest.fixture
def work(tmp_path):
    colour = np.random.default_rng(0).integers(0, 256, (12, 16, 3), dtype=np.uint8)
    Image.fromarray(colour).save(tmp_path / "scan.png")
    stroke, mask = np.array([[0.1, 2], [15, 1 / 3]]), colour[..., 0] > 200
    settings = Settings(
        "horizon", pieces=np.int64(3), levels=(0, 0.7), exclude=mask, trace=[stroke], delete=[(1, 2)]
    )
    settings = replace(settings, trace_widths=[2.5], trace_follows=["line"], trace_adds=True)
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
    rewrite(path, "project.json", lambda old: json.dumps(json.loads(old) | {"version": 3}))
    with pytest.raises(InputError, match="version 3 project"):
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
    document = load_project(RELEASED / "drawing.boundary")
    assert document.data.values.shape == document.drawing.shape == document.settings.exclude.shape == (48, 64)
    assert (document.units, document.noise.levels) == (Scale(0.1, 0.3, "µm"), (0.1, 0.9))
    assert (len(document.settings.trace), len(document.pinned)) == (1, 1)
    assert (boundary_gui.fit(document).mask != document.drawing).mean() < 0.05


def test_every_field_of_a_version_1_stack_is_kept(tmp_path):
    document = load_project(RELEASED / "stack.boundary")
    planes = tifffile.imread(RELEASED / "stack.tif")[1]
    colours = ("auto", "grey", "red", "green", "blue")
    picture = Picture(planes[..., 1], (0.5, 0.25), "µm", 2, 3, "green", colours, planes, 60)
    edits = Edits((LINE + 1, LINE + 2), ((1, 2), (3, 4.5)))
    settings = Settings(
        **{"geometry": "horizon", "family": "net", "rule": "penalty", "pieces": 4, "degree": 1, "reach": 2},
        **{"constant": 0.3, "levels": (10, 200), "exclude": np.eye(6, 8, dtype=bool), "trace": [LINE]},
        **{"trace_width": 3.5, "side": "dark", "texture": True, "force": True, "cut": 0.4},
        **{"holdout_share": 0.25, "folds": 3, "seed": 7},
        **vars(edits),
    )
    expected = Document(
        picture,
        str(RELEASED / "stack.tif"),  # it was saved in another folder, on another machine
        Reading(2, "green"),
        settings=settings,
        scale=Scale(0.1, 0.3, "mm"),
        pinned=(Pin("First <b>", (LINE, LINE + 3), "Four steps.", replace(settings, pieces=2, mend=()), 2),),
        other_edits={1: edits, 3: edits},
        fingerprint=open_document(RELEASED / "stack.tif").fingerprint,
        link="apart",  # as its pages were fitted when it was saved
    )
    assert content(document) == content(expected)
    save_project(tmp_path / "a.boundary", document)
    assert content(load_project(tmp_path / "a.boundary")) == content(expected)
    assert turn_to(document, page=3).data.time == 120


def test_every_field_of_version_1_points_is_kept():
    points = Points([0.5, 1, 2], [3, 4, 5.5], [0, 1, 1])
    reading = Reading(columns=("east", "north", "3"), positive="oak", decimal=",")
    settings = Settings(levels=(0.1, 0.9), delete=[(1, 2)])  # both were given as arrays, and stored as such
    table = Document(points, r"C:\Users\ada\sites.csv", reading, settings=settings)
    simulation = Document(
        points, drawing=np.tri(4, dtype=bool), noise=Noise("gaussian", (0.2, 0.8), 5), count=3
    )
    assert content(load_project(RELEASED / "table.boundary")) == content(table)
    assert content(load_project(RELEASED / "simulation.boundary")) == content(simulation)


def test_version_1_may_leave_keys_out_and_list_its_strokes(tmp_path):
    document = {"type": "Document", "settings": {"type": "Settings", "mend": [LINE.tolist()]}}
    with zipfile.ZipFile(tmp_path / "a.boundary", "w") as archive:
        archive.writestr("project.json", json.dumps({"version": 1, "document": document}))
    assert content(load_project(tmp_path / "a.boundary")) == content(Document(settings=Settings(mend=[LINE])))


def test_the_marks_and_the_lesson_of_an_earlier_version_2_file_still_teach():
    document = load_project(RELEASED.with_name("version-2") / "marked.boundary")
    assert (document.span, document.link, document.edits[2].delete) == ((3, 200), "apart", ((1, 2),))
    y, x = np.indices(document.shape) + 0.5
    dim = np.hypot(x - 16, y - 24) < 10  # a brighter disc lies beside it
    for page in (document, turn_to(document, page=2)):
        assert (boundary_gui.fit(page).mask != dim).mean() < 0.01


def test_the_schema_stores_every_field():
    def stored(*records):
        return {record.attribute(key) for record in records for key in record.keys}

    def names(kind):
        return {field.name for field in fields(kind)}

    for record in (schema.PICTURE, schema.POINTS, schema.READING, schema.NOISE, schema.SCALE, schema.PIN):
        assert stored(record) == names(record.build)
    assert stored(schema.EDITS) == names(Edits)
    assert stored(schema.RECIPE) == names(Settings) - names(Edits)
    derived = {"settings", "other_edits", "pages"}  # from the recipe, the edits and the data
    assert stored(schema.DOCUMENT) - {"recipe", "edits"} == names(Document) - derived


def write_stack(path, start=0):
    path.parent.mkdir(parents=True, exist_ok=True)
    tifffile.imwrite(path, np.arange(start, start + 100, dtype=np.uint8).reshape(2, 5, 10))
    return path


def test_each_page_keeps_its_own_edits(tmp_path):
    first = replace(
        open_document(write_stack(tmp_path / "s.tif")), settings=Settings(pieces=2, delete=[(1, 2)])
    )
    second = turn_to(first, page=2)
    assert content(second.settings) == content(Settings(pieces=2))
    save_project(tmp_path / "a.boundary", replace(second, settings=Settings(pieces=3, mend=[LINE])))
    again = load_project(tmp_path / "a.boundary")
    assert content(again.settings) == content(Settings(pieces=3, mend=[LINE]))
    assert content(turn_to(again, page=1).settings) == content(Settings(pieces=3, delete=[(1, 2)]))


@pytest.mark.parametrize("move", [shutil.move, shutil.copytree])
def test_a_project_finds_its_stack_when_their_folder_has_moved(tmp_path, move):
    stack = write_stack(tmp_path / "old" / "data" / "s.tif")
    save_project(tmp_path / "old" / "work" / "a.boundary", open_document(stack))
    move(tmp_path / "old", tmp_path / "new")
    document = load_project(tmp_path / "new" / "work" / "a.boundary")
    assert Path(document.source) == tmp_path / "new" / "data" / "s.tif"
    assert turn_to(document, page=2).data.values[0, 0] == 50


def test_a_project_moved_alone_is_not_misled_by_a_namesake(tmp_path):
    save_project(tmp_path / "a.boundary", open_document(write_stack(tmp_path / "s.tif")))
    write_stack(tmp_path / "other" / "s.tif", start=1)
    document = load_project(shutil.move(tmp_path / "a.boundary", tmp_path / "other"))
    assert turn_to(document, page=2).data.values[0, 0] == 50


def test_a_rewritten_stack_is_noticed_but_a_new_date_is_not(tmp_path):
    stack = write_stack(tmp_path / "s.tif")
    save_project(tmp_path / "a.boundary", open_document(stack))
    os.utime(stack, (0, 0))
    assert turn_to(load_project(tmp_path / "a.boundary"), page=2).data.values[0, 0] == 50
    write_stack(stack, start=1)
    os.utime(stack, (0, 0))
    document = load_project(tmp_path / "a.boundary")
    assert document.data.values[0, 0] == 0
    with pytest.raises(InputError, match=r"s\.tif has changed"):
        turn_to(document, page=2)


def test_a_version_1_project_notices_a_rewritten_stack_by_its_page(tmp_path):
    folder = shutil.copytree(RELEASED, tmp_path / "study")
    tifffile.imwrite(folder / "stack.tif", tifffile.imread(folder / "stack.tif")[:, ::-1], imagej=True)
    with pytest.raises(InputError, match="has changed"):
        turn_to(load_project(folder / "stack.boundary"), page=1)
