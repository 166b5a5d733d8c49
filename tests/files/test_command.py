import shlex
from dataclasses import fields, replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

import boundary_gui
from boundary_gui import InputError, Picture, Scale, cli
from boundary_gui.cli import options
from boundary_gui.cli.fit_options import fit_parser
from boundary_gui.engine.settings import Settings
from boundary_gui.files import plain
from boundary_gui.files.command import as_command, as_python, needs_project
from boundary_gui.files.project import Document, open_document, save_project
from boundary_gui.files.readers import Reading

STROKE = np.array([(-1e-7, 1 / 3), (33.1, 30), (32, 64)])


def assert_repeats(document, project=None):
    expected = np.concatenate([curve.xy for curve in boundary_gui.fit(document).curves])
    program, *words = shlex.split(as_command(document, project))
    assert (program, cli.main([*words, "--out", "again{page}.csv", "--workers", "1"])) == ("boundary-gui", 0)
    again = f"again{document.frame}.csv"
    assert_allclose(np.loadtxt(again, delimiter=",", skiprows=1, usecols=(1, 2)), expected, atol=1e-8)
    exec(as_python(document, project), names := {})
    assert_allclose(np.concatenate([curve.xy for curve in names["fit"].curves]), expected, atol=1e-8)


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_traced_page_is_repeated_from_options_alone(gap_stack):
    document = open_document(gap_stack.rename("it's a gap.tif"), Reading(page=2))
    stroke = np.array([(31 + 1 / 3, 0), (35, 30), (32, 64)])
    document = replace(document, settings=Settings(trace=(stroke,), trace_width=7.5), scale=Scale(2, 3, "µm"))
    document = replace(document, traced_on=2)
    assert not needs_project(document)
    assert_repeats(document)


def test_a_table_is_repeated_with_its_columns(tmp_path):
    a, b, c = np.random.default_rng(0).random((3, 200))
    np.savetxt("t.csv", np.column_stack([a, b, c, c > a]), delimiter=";", header="a, mm;b;c;d", comments="")
    document = open_document("t.csv", Reading(columns=("a, mm", "c", "d")))
    assert_repeats(replace(document, settings=Settings("horizon", "steps", pieces=3)))


def test_masks_edits_and_drawings_are_repeated_from_the_project(gap_stack):
    document = open_document(gap_stack)
    values = document.data.values
    for changed in (
        replace(document, settings=Settings(exclude=np.indices(values.shape)[1] > 50)),
        replace(document, data=replace(document.data, values=np.roll(values, 5), pages=1)),
        Document(Picture(values), settings=Settings(pieces=2)),
    ):
        with pytest.raises(InputError, match="save it as a project"):
            as_command(changed)
        save_project("work.boundary", changed)
        assert_repeats(changed, "work.boundary")


def test_every_setting_survives_the_command_line(gap_stack):
    settings = Settings(
        **{"geometry": "horizon", "family": "net", "rule": "jump", "pieces": 3, "degree": 2, "reach": 4},
        **{"constant": 1e-9, "levels": (-1e-5, 0.1 + 0.2), "trace": (STROKE, STROKE + 1), "mend": (STROKE,)},
        **{"trace_width": 3.0, "delete": ((-1.5, 2.0), (3.0, 4.0)), "side": "dark", "texture": True},
        **{"force": True, "cut": 0.25, "holdout_share": 0.3, "folds": 7, "seed": 2**60 + 1},
        **{"reading": "texture fine +0", "keep_margins": True},
        **{"min_area": 2.5, "max_area": 90.0, "drop_at_frame": True, "fill_holes": True},
        names=("-top", "", ' a, "b"'),
        **{
            "trace_widths": (2.5, 9.0),
            "trace_follows": ("line", "exact"),
            "trace_adds": True,
            "split": (STROKE,),
        },
    )
    document = open_document(gap_stack)
    words = shlex.split(
        as_command(replace(document, data=replace(document.data, pages=1), settings=settings))
    )
    given = options.given(fit_parser().parse_args(words[2:]), Settings)
    assert given.keys() == {field.name for field in fields(Settings)} - {"exclude", "marks", "like", "start"}
    assert plain.encode(Settings(**given), np.ndarray.tolist) == plain.encode(settings, np.ndarray.tolist)
