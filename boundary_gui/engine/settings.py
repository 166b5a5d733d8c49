"""Everything that a user can say about a fit. The fields are the keywords of `boundary_gui.fit`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, repeat

from .base import Array
from .lessons import Lesson

GEOMETRIES = ("auto", "horizon", "outline", "regions", "objects", "layers")
MANY = GEOMETRIES[3:]  # those that allow any number of curves
SIDES = ("auto", "dark", "bright")
FOLLOWS = ("edge", "line", "exact")  # what a trace may follow: a step, a thin line, or only the hand
WIDTH, LEAST_WIDTH = 1 / 30, 8.0  # of a trace, unless it is given: a share of the longer side, and pixels


@dataclass(frozen=True, eq=False)
class Learned:
    """How one image was fitted, so that others can be fitted like it."""

    reading: str = "auto"
    side: str = "auto"
    lesson: Lesson | None = None  # what its marks taught
    geometry: str = "auto"  # under which they did


@dataclass(frozen=True, eq=False)
class Trace:
    xy: Array
    width: float  # how far from the stroke, in pixels, its curve may lie
    follows: str = "edge"


@dataclass(frozen=True, eq=False)
class Settings:
    geometry: str = "auto"
    family: str = "auto"
    rule: str = "auto"
    pieces: int | None = None
    degree: int | None = None
    reach: int | None = None  # the most lattice steps that a net's differences may take
    constant: float | None = None
    levels: tuple[float, float] | None = None
    exclude: Array | None = None  # boolean image of the pixels to ignore
    trace: Sequence[Array] = ()  # rough (N, 2) curves, each of which snaps to an edge
    mend: Sequence[Array] = ()  # rough strokes, each replacing the stretch of curve between its ends
    trace_width: float | None = None  # how far from a stroke, in pixels, its edge may lie
    delete: Sequence[tuple[float, float]] = ()  # a curve that passes by one of these points is dropped
    side: str = "auto"  # which side is the object; "auto" is the enclosed one
    texture: bool = False  # fit local grain instead of brightness
    force: bool = False  # give the best boundary even when the data show none
    cut: float = 0.5  # for points, the probability at which the boundary is drawn
    holdout_share: float = 0.35
    folds: int = 5
    seed: int = 0
    marks: Array | None = None  # integer image: 0 unmarked, 1 on the object, 2 off it, 3 and up other phases
    like: Learned | None = None  # an earlier fit is taken as what it has `learned`
    reading: str = "auto"  # the name of one of the image's readings
    keep_margins: bool = False  # fit borders, data bars and the like as part of the scene
    trace_widths: Sequence[float] = ()  # for each trace in turn, in place of `trace_width`
    trace_follows: Sequence[str] = ()  # for each trace in turn, in place of "edge"
    trace_adds: bool = False  # whether the traces join the curves that are found without them
    min_area: float | None = None  # of an object that is kept, in pixels
    max_area: float | None = None
    drop_at_frame: bool = False  # leave out the objects that the frame or a margin cuts
    fill_holes: bool = False
    names: Sequence[str] = ()  # one for each front, in order of position; a name may be empty
    split: Sequence[Array] = ()  # strokes, each of which cuts the objects that it crosses
    start: Array | None = None  # a mask or a label image from elsewhere, whose outlines are the first curves

    @property
    def filters(self) -> bool:
        return bool(self.min_area or self.max_area or self.drop_at_frame or self.fill_holes)

    @property
    def only_traced(self) -> bool:
        """Whether the traces are all the curves that there are."""
        return bool(len(self.trace)) and not self.trace_adds

    @property
    def layered(self) -> bool:
        """Whether the curves may bound more than two levels."""
        return bool(len(self.trace)) or self.geometry == "layers"

    def traces(self, usual: float) -> list[Trace]:
        """Each trace with what holds for it. `usual` is the width of one that has no other."""
        widths = chain(self.trace_widths, repeat(self.trace_width or usual))
        return list(map(Trace, self.trace, widths, chain(self.trace_follows, repeat("edge"))))

    def charted(self, trace: Trace) -> bool:
        """Whether families and rules fit a trace. Any other is fitted on its own, and added."""
        return self.only_traced and trace.follows == "edge"

    @property
    def steered(self) -> bool:
        """Whether strokes or a mask say where the curves go."""
        return bool(len(self.trace) or len(self.mend)) or self.start is not None

    @property
    def taught(self) -> bool:
        """Whether marks, on this image or an earlier one, say what the object looks like."""
        return self.marks is not None or bool(self.like and self.like.lesson)


def usual_width(shape: tuple[int, ...]) -> float:
    """About how well a hand follows an edge when the whole picture is in view."""
    return max(LEAST_WIDTH, WIDTH * max(shape))
