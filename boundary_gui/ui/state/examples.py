"""Simulated scenes to start from. Each teaches one thing."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ...engine.base import Array
from ...engine.measures import Scale
from ...engine.settings import Settings
from ...engine.simulation import Noise, region
from ...files.atomic import replacing
from ...files.document import Document
from ...files.picture import Picture
from ...files.project import open_document
from . import choices, specimens
from .specimens import SIZE

FRAMES, INTERVAL = 12, 7200  # of the example of a series, and the seconds between them
POINTS_SIZE = (512, 512)  # of a drawing that is seen only at points
POINTS, POINTS_NOISE = 1500, Noise(levels=(0.2, 0.8))


@dataclass(frozen=True)
class Example:
    title: str
    blurb: str
    lesson: str
    make: Callable[[], Document]
    view: str = "Size"  # the tab that shows the lesson
    tool: str = "Pan"
    frame: Callable[[int], Array] | None = None  # of a series, whose first is what `make` gives

    def opened(self, folder: Path) -> Document:
        """A series is read from a file, so its stack is written to this folder."""
        document = self.make()
        if not self.frame:
            return document
        import tifffile

        with suppress(OSError):  # writing will give the reason
            folder.mkdir(parents=True, exist_ok=True)
        with replacing(path := folder / f"{self.title}.tif") as stream:
            pages, size = np.array([self.frame(k) for k in range(FRAMES)]), document.units.x
            facts = {"axes": "TYX", "unit": "um", "finterval": INTERVAL}
            tifffile.imwrite(stream, pages, imagej=True, resolution=(1 / size, 1 / size), metadata=facts)
        return open_document(path)


def only_explored(example: Document, now: Document) -> bool:
    """Whether no more has changed than the model, the noise and the frame, which are no work to lose."""
    settings = replace(now.settings, geometry=example.settings.geometry, **choices.model(example.settings))
    turned = {name: getattr(example, name) for name in ("noise", "count", "reading", "pages", "other_edits")}
    rest = replace(now, settings=example.settings, data=now.data or example.data, **turned)
    pairs = ((settings, example.settings), (rest, example))
    return not now.edits and all(
        value is getattr(old, name) for new, old in pairs for name, value in vars(new).items()
    )


def _micrograph(values: Array, pixel: float, **settings: Any) -> Document:
    picture = Picture(values, pixel_size=(pixel, pixel), unit="µm", scale_source="the example")
    return Document(picture, settings=Settings(**settings))


def blank(size: tuple[int, int] = SIZE) -> Array:
    return np.zeros(size, bool)


def _centred(shape: str, seed: int = 0) -> Array:
    """A shape in its own proportions, in the middle of the wider picture."""
    return np.pad(region(shape, (SIZE[0], SIZE[0]), seed), ((0, 0), ((SIZE[1] - SIZE[0]) // 2,) * 2))


def _cells() -> Array:
    y, x = np.ogrid[: SIZE[0], : SIZE[1]]
    discs = [(105, 120, 78), (105, 128, 30), (262, 72, 42), (318, 178, 36), (218, 200, 20)]
    return np.asarray(np.logical_xor.reduce([np.hypot(x - cx, y - cy) < radius for cx, cy, radius in discs]))


def _layers() -> Array:
    y, x = np.ogrid[: SIZE[0], : SIZE[1]]
    return np.asarray((y - 14 * np.sin(x / 45 + y / 70) + 0.04 * x + 16) // 52 % 2 == 1)


def _gap() -> Array:
    y, x = np.ogrid[: SIZE[0], : SIZE[1]]
    return np.asarray((x < 135 + 14 * np.sin(y / 26)) | (x > 250 + 18 * np.sin(y / 37 + 2)))


JOBS = (
    Example(
        "A scratch assay",
        "Closure over time",
        "Every frame is fitted by the grain of the cells: click the plot or a frame to see its gap.",
        lambda: _micrograph(specimens.scratch(0), 2.5),
        "Series",
        frame=specimens.scratch,
    ),
    Example(
        "Touching nuclei",
        "Counted one by one",
        "Objects that touch are told apart: press D, then click a line to join two, or drag to cut one.",
        lambda: _micrograph(specimens.nuclei(), 0.65, geometry="objects"),
        "Measurements",
    ),
    Example(
        "Layers of a coating",
        "Thickness all along",
        "Each front has a name, and the thickness between any two is plotted below.",
        lambda: _micrograph(specimens.coating(), 0.2, geometry="layers", names=("surface", "bond", "metal")),
        "Measurements",
    ),
    Example(
        "A texture to mark",
        "Teach it in two strokes",
        "Paint a stroke on the fine grain, and with Shift one on the coarse: the fit learns what you mean.",
        lambda: _micrograph(specimens.fibres(), 0.5),
        "Measurements",
        "Mark",
    ),
    Example(
        "A gap",
        "Widths in real units",
        "With the pixel size set, the width between two fronts comes in micrometres.",
        lambda: Document(drawing=_gap(), noise=Noise("gaussian", (0, 1.5)), scale=Scale(0.5, 0.5, "µm")),
        "Measurements",
    ),
    Example(
        "One layer of many",
        "Trace the edge you mean",
        "Drag roughly along one of these edges: the trace snaps to it, and the others are left out.",
        lambda: Document(drawing=_layers(), noise=Noise("correlated", (0, 3))),
        "Profile",
        "Trace",
    ),
)
TEXTBOOK = (
    Example(
        "A noisy horizon",
        "Found with no tuning",
        "The orange curve needed no tuning, and the band round it holds the true edge 95 times in 100.",
        lambda: Document(drawing=region("wave", SIZE), noise=Noise(levels=(0.41, 0.59))),
    ),
    Example(
        "Too few, too many",
        "The two sliders",
        "Drag the partition size: too few pieces miss the shape, and too many chase the noise.",
        lambda: Document(drawing=region("zigzag", SIZE), noise=Noise(), settings=Settings(pieces=5)),
    ),
    Example(
        "Corners",
        "Models compete",
        "Each model predicts every stretch of the edge from the rest, and the best wins: click one below.",
        lambda: Document(drawing=_centred("triangle"), noise=Noise()),
        "Candidates",
    ),
    Example(
        "Barely there",
        "Signal, or only noise?",
        "Slide the two noise levels together, and see where the data stop showing a boundary.",
        lambda: Document(drawing=_centred("disc"), noise=Noise(levels=(0.44, 0.56))),
    ),
    Example(
        "Cells and holes",
        "Areas with intervals",
        "Each region is measured with a 95% interval: select a row below to light up its outline.",
        lambda: Document(drawing=_cells(), noise=Noise("photons", (1, 3))),
        "Measurements",
    ),
    Example(
        "Labelled points",
        "Two classes, one curve",
        "One label in five is wrong: choose the model Tree or Local mean to see its map of probabilities.",
        lambda: Document(drawing=region("ellipse", POINTS_SIZE), noise=POINTS_NOISE, count=POINTS),
        "Candidates",
    ),
)
EXAMPLES = (*JOBS, *TEXTBOOK)
