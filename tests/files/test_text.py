import numpy as np
import pytest
from numpy.testing import assert_array_equal

from boundary_gui import InputError, load
from boundary_gui.files.readers import AmbiguousColumns, base
from boundary_gui.files.readers.tables import delimited
from boundary_gui.files.readers.text import read_curves

X, Y, LABEL = [0.5, 1250.25, -3, 4], [2, 7.5, 9, 1e-3], [1, 0, 0, 1]
CLEAN = "x,y,label\n0.5,2,1\n1250.25,7.5,0\n-3,9,0\n4,1e-3,1\n"


@pytest.fixture
def text(tmp_path):
    def write(content):
        (tmp_path / "a.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / "a.csv"

    return write


def relabelled(one, zero):
    return CLEAN.replace(",1\n", f",{one}\n").replace(",0\n", f",{zero}\n")


NUMBERED = relabelled("class 1", "class 0")
ROWS = CLEAN.split()[1:]
TABBED = [row.replace(",", "\t") for row in ROWS]
SAVED = {
    "clean": CLEAN,
    "no header": CLEAN[10:],
    **{f"separator {mark!r}": CLEAN.replace(",", mark) for mark in ("\t", ";", "|", " ", "   ", ", ")},
    **{f"decimal comma {mark!r}": CLEAN.replace(",", mark).replace(".", ",") for mark in "\t; "},
    "quoted decimal comma": 'x,y,label\n"0,5",2,1\n"1.250,25","7,5",0\n-3,9,0\n4,"0,001",1',
    "thousands": CLEAN.replace("1250.25", '"1,250.25"').replace("-3", "−3"),
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "latin-1 title": ("Größe in µm\n" + CLEAN).encode("latin-1"),
    "title, blanks, note": "Survey of 2024,,\n,,\n" + CLEAN.replace("\n", "\n\n") + "End of table\n",
    "numbers in the title": "Run,5,2024\n" + CLEAN,
    "units row": CLEAN.replace("label\n", "label\nmm,mm,-\n"),
    "numpy": "# " + CLEAN.replace(",", " "),
    "headings": CLEAN.replace("x,y,label", ' X (µm) ,"Y [mm]",CLASS'),
    "label is called y": CLEAN.replace("x,y,label", "x1,x2,y"),
    "reordered": "Label,Y,X\n1,2,0.5\n0,7.5,1250.25\n0,9,-3\n1,0.001,4\n",
    "survey": "site,lat,lon,depth,seen\na,2,0.5,3,1\nb,7.5,1250.25,4,0\nc,9,-3,8,0\nd,.001,4,1,1\n",
    "pandas": ",a,b,c\n0,0.5,2,1\n1,1250.25,7.5,0\n2,-3,9,0\n3,4,0.001,1\n",
    "R": '"x" "y" "z"\n"1" 0.5 2 TRUE\n"2" 1250.25 7.5 FALSE\n"3" -3 9 FALSE\n"4" 4 0.001 TRUE\n',
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "incomplete rows": CLEAN + "NA,3,1\n5,,0\n5,6,\n",
    "two files joined": CLEAN.replace("\n-3", "\nx,y,label\n-3"),
    **{
        f"labels {one}": relabelled(one, zero)
        for one, zero in [
            *[("+1", "-1"), ("1.0", "0.0"), ("2", "1"), ("True", "false"), ("Y", "N"), ("+", "-")],
            *[("pass", "FAIL"), ("inside", "outside"), ("alive", "dead"), ("solid", "liquid")],
            *[("active", "inactive"), ("metal", "non-metal")],
        ]
    },
    **{
        f"{name} between {mark!r}": content.replace(",", mark)
        for mark in "\t;|,"
        for name, content in {
            "numbered labels": NUMBERED,
            "numbered labels without headings": NUMBERED[10:],
            "numbered labels under a title": "Run 5 of 2024\n" + NUMBERED,
            "numbered labels and a gap": NUMBERED + "NA,3,class 1\n",
            "numbered sites": "site,x,y,label\n" + "".join(f"site {k},{row}\n" for k, row in enumerate(ROWS)),
            "numbers in a note": "x,y,label,note\n" + "".join(f"{row},1 2 3 4 cm\n" for row in ROWS),
        }.items()
    },
    "commas in a note": "x\ty\tlabel\tnote\n" + "".join(f"{row}\tat 1,2,3,4,5\n" for row in TABBED),
    "aligned with tabs": CLEAN.replace(",", "\t").replace("-3\t", "-3\t\t"),
    "units after spaces": "x (µm) y (µm) label\n" + CLEAN[10:].replace(",", " "),
    "decimal commas round the label": "x label y\n0,5 1 2,0\n1250,25 0 7,5\n-3,0 0 9,0\n4,0 1 0,001",
}


@pytest.mark.parametrize("name", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(text, name):
    points = load(text(SAVED[name]))
    assert (points.x.tolist(), points.y.tolist(), points.label.tolist()) == (X, Y, LABEL)


def test_a_long_table_sorted_by_class_reads_across_blocks(text, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK", 300)
    x, y = np.random.default_rng(0).normal(size=(2, 200)).tolist()
    rows = [f"{x[k]};{y[k]};{'yes' if k > 150 else 'no'}" + "\n" * (1 + (k == 99)) for k in range(200)]
    points = load(text("".join(rows).replace(".", ",")))
    assert (points.x.tolist(), points.y.tolist(), points.label.sum()) == (x, y, 49)


def test_ambiguous_columns_are_asked_for(text):
    path = text("heat,load,time,broke\n1,5,9,0\n2.5,6,7,1\n3,4,8,1\n")
    with pytest.raises(AmbiguousColumns, match="--columns X,Y,LABEL") as raised:
        load(path)
    assert (raised.value.names, raised.value.rows[0]) == (
        ("heat", "load", "time", "broke"),
        ("1", "5", "9", "0"),
    )
    for columns in (("TIME", "heat", "broke"), (3, 1, 4), "time, heat, broke"):
        assert load(path, columns=columns).x.tolist() == [9, 7, 8]


def test_options_settle_the_rest(text):
    path = text("x\ty\tlabel\n1,250\t3\ta\n2,500\t4\tb\n7\t5\tc\n")
    assert load(path, decimal=",", positive="B").x.tolist() == [1.25, 2.5, 7]
    assert load(path, decimal=".", positive="B").x.tolist() == [1250, 2500, 7]
    assert load(path, decimal=".", positive="B").label.tolist() == [0, 1, 0]
    assert load(text(relabelled("seen", "")), positive="seen").label.tolist() == LABEL


@pytest.mark.parametrize(
    "content, cause",
    [
        ("", "is empty"),
        ("x,y,label\n", "neither an image nor a table"),
        ("x,y\n1,2\n3,4\n", "three columns"),
        (CLEAN.encode("utf-16-le"), "UTF-8"),
        (CLEAN.replace("-3", "about 3"), "Line 4 has 'about 3'"),
        (CLEAN.replace("-3", "#DIV/0!"), "Line 4 has '#DIV/0!'"),
        (CLEAN.replace("-3", "3,5"), "Line 4 has 4 cells"),
        (relabelled("yes", "no").replace("0.5", "half"), "Line 2 has 'half'"),
        ("x,y,label\n0,5,2,25,1\n1,5,7,5,0\n", "5 cells under 3 headings"),
        (NUMBERED.replace(",", " "), "4 cells under 3 headings"),
        ("x y label\n1 5 class 0\n2 7 class 1\n4 6 class 0\n", "Line 2 has 'class'"),
        ("label x y\nclass 0 1.5 2\nclass 1 3 4.5\nclass 0 7 1\n", "4 cells under 3 headings"),
        ("site id x y label\na 1.5 2 0\nb 3 4.5 1\nc 7 1 0\n", "4 cells under 5 headings"),
        (relabelled("seen", ""), "only label is seen.*--positive"),
        (CLEAN + "5,6", "Line 6 has 2 cells"),
        (CLEAN.replace("-3", '"3,5"'), "Line 4 has '3,5' where a number with '.'"),
        (CLEAN + "5,6,2\n", "two values, not 3 .* --positive"),
        ("x\ty\tlabel\n1,250\t3\t0\n2,500\t4\t1\n7\t5\t1\n", "'1,250'|'2,500'.*--decimal"),
        ("x;y;label\n1.250;3;0\n980;4;1\n7;5;1\n", "'1.250'.*--decimal"),
        ("1 2 3 9\n4 5 6 8\n7 8\n3 2 1 0\n", "Line 3 has 2 cells"),
    ],
)
def test_a_refusal_names_its_cause(text, content, cause):
    with pytest.raises(InputError, match=cause):
        load(text(content))


def test_limits_are_checked_before_parsing(text, monkeypatch):
    monkeypatch.setattr(base, "MAX_POINTS", 4)
    monkeypatch.setattr(base, "MAX_PIXELS", 15)
    assert len(load(text(CLEAN + "\n\n")).x) == 4
    with pytest.raises(InputError, match="more rows than the limit"):
        load(text(CLEAN + "bad,row,1\n"))
    with pytest.raises(InputError, match="4 x 4 pixels"):
        load(text("5 6 7 9\n" * 3 + "5 6 bad 9\n"))


@pytest.mark.parametrize(
    "content",
    [
        "5 1.5 0 7\n2 nan 3 1\n9 4 4 2\n",
        "Scan 7\n\n5;1,5;0;7;\n2;;3;1;\n9;4;4;2;\n",
        "0,1,2,3\n5,1.5,0,7\n2,,3,1\n9,4,4,2\n",
        ",0,1,2,3\n0,5,1.5,0,7\n1,2,,3,1\n2,9,4,4,2\n",
        '"V1" "V2" "V3" "V4"\n"1" 5 1.5 0 7\n"2" 2 NA 3 1\n"3" 9 4 4 2\n',
    ],
)
def test_matrices(text, content):
    assert_array_equal(load(text(content)).values, [[5, 1.5, 0, 7], [2, np.nan, 3, 1], [9, 4, 4, 2]])


@pytest.mark.parametrize(
    "matrix", [np.arange(48).reshape(6, 8), np.eye(6, 8), np.eye(40, 3), np.ones((1, 5))]
)
def test_a_matrix_is_not_taken_for_headings_or_points(tmp_path, matrix):
    np.savetxt(tmp_path / "a.txt", matrix, "%d")
    assert_array_equal(load(tmp_path / "a.txt").values, matrix)


def test_curves(text):
    two = read_curves(text("Curve;X;Y;note\n1;0,5;2;\n1;3;4;\n2;5;6;ok\n2;7;8;\n"))
    assert [xy.tolist() for xy in two] == [[[0.5, 2], [3, 4]], [[5, 6], [7, 8]]]
    assert read_curves(text("1\t2\n3\t4\n"))[0].tolist() == [[1, 2], [3, 4]]
    with pytest.raises(InputError, match="needs the columns x and y"):
        read_curves(text("curve,x,y\n1,2,\n1,3,\n"))


@pytest.mark.external
def test_public_tables(data):
    for path in (data / "points").glob("*_*.csv"):
        points = load(path)
        assert_array_equal(
            np.column_stack([points.x, points.y, points.label]), np.loadtxt(path, delimiter=",", skiprows=1)
        )
