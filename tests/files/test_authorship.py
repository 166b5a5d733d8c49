"""A command replaces its own outputs, and nothing else unless it is told to."""

import zipfile
from pathlib import Path

import numpy as np
import pytest
import roifile
import tifffile
from PIL import Image

from boundary_gui.cli import main

FRONT = (np.indices((24, 32))[0] > 9).astype(np.uint8) * 255
PHOTOGRAPH = np.random.default_rng(0).integers(0, 256, (20, 1500, 3), np.uint8)
OUTPUTS = (
    "--out mask.png --out mask.tif --out vertices.csv --out outlines.svg --out regions.geojson "
    "--out rois.zip --out result.json --out figure.pdf --figure figure.png "
    "--measurements measurements.csv --plot plot.png"
)
FURTHER = (
    "--series series.csv --totals totals.csv --thickness along.csv --real-vertices real.csv "
    "--labels labels.tif --phases phases.tif --histogram sizes.png --histogram-of length"
)
STUDY = "study --values 16 24 --rules penalty --repeats 1"


def text(content):
    return lambda path: path.write_text(content)


def image(pixels, **options):
    return lambda path: Image.fromarray(pixels).save(path, **options)


def rois(path):
    roifile.roiwrite(path, [roifile.ImagejRoi.frompoints([[1, 1], [5, 2], [3, 8]], name="cell-1")])


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.fromarray(FRONT).save("a.png")
    Image.fromarray(0 * FRONT).save("blank.png")


@pytest.mark.parametrize(
    "words, make",
    [
        ("fit a.png --out x.png", image(PHOTOGRAPH)),
        ("fit a.png --out x.png", image(FRONT)),
        ("fit a.png --out x.png", image(FRONT, compress_level=1)),
        ("fit a.png --out x.png", text("\x89PNG, but damaged")),
        ("fit a.png --out x.tif", image(FRONT, compression="tiff_adobe_deflate")),
        (
            "fit a.png --out x.tif",
            lambda path: tifffile.imwrite(path, FRONT, imagej=True, compression="zlib"),
        ),
        ("fit a.png --figure x.png", image(PHOTOGRAPH, dpi=(300, 300))),
        ("fit a.png --plot x.png", image(PHOTOGRAPH)),
        ("fit a.png --out x.pdf", image(FRONT)),
        ("fit a.png --out x.csv", text("x,y,label\n1,2,0\n")),
        ("fit a.png --out x.csv", text("curve,x,y\n1,2,0\n")),
        ("fit a.png --measurements x.csv", text("number,area\n1,2\n")),
        ("fit a.png --measurements x.csv", text("kind,number,area,my remark\n")),
        ("fit a.png --out x.zip", rois),
        ("fit a.png --out x.svg", text('<svg xmlns="http://www.w3.org/2000/svg"/>')),
        ("fit a.png --out x.geojson", text('{"type": "FeatureCollection", "features": [\n{"id": 1}\n]}')),
        ("fit a.png --out x.json", text("{}")),
        (f"{STUDY} --out x.csv", text("x,y,label\n1,2,0\n")),
        (f"{STUDY} --out x.png", image(PHOTOGRAPH)),
    ],
)
def test_anothers_file_is_replaced_only_with_overwrite(words, make, capsys):
    make(path := Path(words.split()[-1]))
    before = path.read_bytes()
    assert main(words.split()) == 2
    assert path.read_bytes() == before and "--overwrite" in capsys.readouterr().err
    assert main([*words.split(), "--overwrite"]) == 0
    assert path.read_bytes() != before
    assert main(words.split()) == 0


@pytest.mark.parametrize(
    "words",
    [
        f"fit a.png {OUTPUTS}",
        f"fit blank.png {OUTPUTS}",
        *(f"fit {name}.png {FURTHER}" for name in ("a", "blank")),
        "fit a.png blank.png --workers 1 --pixel-size 2 --unit µm --measurements m.csv --out r.zip",
        "study --vary margin --values 0.5 0.9 --side 16 --repeats 1 --out s.csv",
    ],
)
def test_a_command_runs_again_over_its_own_outputs(words):
    assert (main(words.split()), main(words.split())) == (0, 0)


def test_the_outputs_of_the_first_release_are_known():
    with zipfile.ZipFile(Path(__file__).with_name("version-0.1-exports.zip")) as archive:
        assert sorted(archive.namelist()) == sorted(OUTPUTS.split()[1::2])
        archive.extractall()
    assert main(["fit", "a.png", *OUTPUTS.split()]) == 0


def test_a_mask_that_was_retouched_is_no_longer_ours():
    assert main(["fit", "a.png", "--out", "m.png"]) == 0
    with Image.open("m.png") as mask:
        mask.putpixel((0, 0), 255)
        mask.save("m.png")
    assert main(["fit", "a.png", "--out", "m.png"]) == 2


def test_an_empty_file_may_be_replaced_but_never_an_input():
    Path("empty.csv").touch()
    assert main(["fit", "a.png", "--out", "empty.csv"]) == 0
    assert main(["fit", "a.png", "--out", "a.png", "--overwrite"]) == 2
