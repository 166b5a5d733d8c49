"""What a fit returns: curves, and the regions between them.

x runs right and y down; pixel (row r, column c) covers [c, c + 1] x [r, r + 1].
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .base import TINY, Z95, Array, Frame
from .geometry import winding
from .geometry.curves import is_closed, length, subdivide
from .geometry.regions import Region, regions
from .geometry.surface import Surface
from .geometry.view import FieldOfView
from .settings import Learned, Settings

if TYPE_CHECKING:
    from .readings import Margin

OBJECTS = "objects"  # the geometry that is offered as another reading
MOST_OTHERS, SEVERAL = 3, 5  # readings; objects
CONVEX = 0.93  # solidity: two equal discs that overlap by a fifth of their width have less
CERTAIN = 3  # half widths of a band from its curve, beyond which a side is as good as certain


class Complexity(NamedTuple):
    """What rules may charge a model for, besides its dimension."""

    choices: float = 0  # the log of the number of partitions among which this one was found
    shape: float | None = None  # what `penalty` charges for, if not the dimension
    vc: float | None = None  # the VC dimension, if better known than by the bound for any drawn curve
    # The log of the number of labellings, if better known than from `vc`; put off if it is costly.
    entropy: float | Callable[[], float] = np.inf


class Nats(NamedTuple):
    """A curve's log-likelihood in its tube, less that of the tube's centre line."""

    fitted: float
    predictive: float  # with each column predicted from all the others
    charge: float  # for what that cannot see: choices made on all the columns

    @property
    def merit(self) -> float:
        return self.predictive - self.charge


@dataclass(frozen=True, eq=False)
class Candidate:
    """One model's best fit: a curve, or a surface of means. A family fits it, and a rule scores it."""

    family: str
    size: int  # in the family's own noun: pieces, corners, leaves and so on
    dimension: float
    contrast: float = np.nan  # mean squared residual
    score: float = np.nan  # what the rule minimised
    degree: int | None = None  # of a polynomial, or the order of a net's differences
    reach: int | None = None  # the bound on a net's differences
    penalty: float = np.nan  # the part of the score that the rule added
    shape: float = np.nan  # the `penalty` rule's penalty at a constant of 1
    error: float = np.nan  # share of the fitted labels that it gets wrong; NaN on grey data
    held_out: float = np.nan  # its loss on data that it did not see, if the rule left any out
    trained: float = np.nan  # the same loss on the data that it did see
    note: str = ""  # what the curve is, in words, where family and size do not say
    xy: Array | None = field(default=None, repr=False)

    # The rest serves the choice and the assembly, and is not kept in a finished fit.
    curve: int = field(default=0, repr=False)  # which of its chart's curves it is for
    surface: Surface | None = field(default=None, repr=False)
    breaks: Array | None = field(default=None, repr=False)
    band: Array | None = field(default=None, repr=False)  # with `area_variance`, if it has a posterior
    area_variance: float = field(default=0, repr=False)
    nats: Nats = field(default=Nats(0, 0, 0), repr=False)
    complexity: Complexity = field(default=Complexity(), repr=False)
    caveat: str = field(default="", repr=False)  # a sentence, if the search was not the family's usual one


@dataclass(frozen=True, eq=False)
class Curve:
    """One boundary. The high level lies on the side of (-dy, dx), to the right on an image.

    A closed curve ends where it starts. An open one ends on the border of the view, unless it was traced
    or meets the edge of another phase or object.
    """

    xy: Array = field(repr=False)
    closed: bool
    candidates: tuple[Candidate, ...] = field(default=(), repr=False)
    chosen: Candidate | None = None
    band: Array | None = field(default=None, repr=False)  # (2, N, 2): the 95% band's low and high edge
    area_error: float | None = None  # standard error of the signed area between the curve and the truth
    breaks: Array | None = field(default=None, repr=False)  # (M, 2): where its pieces meet
    phase: int | None = None  # among three or more, the one on its high side
    saturated: str = ""  # "low" or "high", if most of that side is at the limit of the image's values
    divides: bool = False  # whether it lies between two objects that touch, and so has no high side

    @property
    def rows(self) -> Array:
        """Each vertex with the band's edges beside it, or with itself twice more if there is no band."""
        return np.hstack([self.xy, *((self.xy,) * 2 if self.band is None else self.band)])

    def stretch(self, rows: Array) -> Curve:
        """A part of the curve. The uncertainty of an area is shared out by length."""
        xy, *edges = np.hsplit(rows, 3)
        share = length(xy) / length(self.xy)
        return replace(
            self,
            xy=xy,
            closed=is_closed(xy),
            band=None if self.band is None else np.array(edges),
            area_error=self.area_error and self.area_error * share**0.5,
            breaks=self.breaks if share == 1 else None,
        )


@dataclass(frozen=True, eq=False)
class Origin:
    """How an image was read, before any curve was fitted."""

    ignored: tuple[Margin, ...] = ()
    learned: Learned = field(default_factory=Learned)
    cue: str = "brightness"
    doubt: str = ""
    others: tuple[str, ...] = ()  # the names of its other fair readings
    # Pixels by which the cue's edge may lie off the image's, which no band is narrower than.
    vagueness: float = 0
    dark: bool = False  # whether the high side is the darker one, as a marked object may be
    phases: tuple[int, ...] = (1, 2)  # the marked phase of the high side, then those of the low
    bright: bool | None = None  # whether the objects are the high side, if that is already known
    borders: Array = field(default_factory=lambda: np.empty(0, object))  # shapely's lines between objects


@dataclass(frozen=True, eq=False)
class Fit:
    """The boundary found in an image, or among labelled points."""

    curves: tuple[Curve, ...]
    levels: tuple[float, float]
    geometry: str  # one of the settings' geometries: as found, when it was left to the data
    frame: Frame
    shape: tuple[int, int]  # rows and columns of `mask` and `band`, which tile the frame
    view: FieldOfView = field(repr=False)  # the frame, less any margins that were left out
    settings: Settings = field(repr=False)
    summary: str  # what was chosen and why, in plain words
    candidates: tuple[Candidate, ...] = field(default=(), repr=False)
    chosen: Candidate | None = None
    mean: Callable[[Array, Array], Array] | None = field(default=None, repr=False)  # a classifier's own
    constant: float | None = None  # the penalty constant in force, whether given or found
    cut: float | None = None  # for points, where `mean` classifies: it does even if no curve divides them
    origin: Origin = field(default_factory=Origin, repr=False)
    reread: Callable[[str], Fit] | None = field(default=None, repr=False)  # fits another reading, by its name
    partition: list[Region] | None = field(default=None, repr=False)  # if the curves' sides cannot tell it
    numbers: tuple[int, ...] = field(default=(), repr=False)  # of the objects, if not 1, 2, 3 and so on

    @property
    def doubt(self) -> str:
        """Empty, or a sentence on why this may not be the boundary that was meant."""
        return self.origin.doubt

    @property
    def ignored(self) -> tuple[Margin, ...]:
        """The borders, data bars and the like that were recognised and left out."""
        return self.origin.ignored

    @cached_property
    def alternatives(self) -> tuple[Fit, ...]:
        """Up to three other fair readings of the image."""
        if not self.reread:
            return ()
        fits = [self.reread(OBJECTS)] if self.settings.geometry == "auto" and self._may_touch else []
        fits = [fit for fit in fits if any(curve.divides for curve in fit.curves)]
        others = map(self.reread, self.origin.others[: MOST_OTHERS - len(fits)])
        return (*(fit for fit in others if fit.found), *fits)

    @property
    def _may_touch(self) -> bool:
        """Whether there are several objects, most of them convex and some not, and none told apart yet."""
        import shapely

        if self.geometry != "regions" or len(self.objects) < SEVERAL:
            return False
        shells = [shapely.Polygon(region.rings[0]) for region in self.objects]
        return bool(
            0.5 < np.mean(shapely.area(shells) > CONVEX * shapely.area(shapely.convex_hull(shells))) < 1
        )

    @property
    def learned(self) -> Learned:
        """What `like` takes from this fit."""
        return replace(self.origin.learned, side=self.side(self.bright) if self.found else "auto")

    def side(self, high: bool) -> str:
        """The word for the high side, or the low."""
        return "bright" if high != self.origin.dark else "dark"

    @property
    def found(self) -> bool:
        return bool(self.curves)

    @cached_property
    def rings(self) -> list[Array]:
        """Closed curves whose winding number is positive on the high side."""
        if self.partition is not None:
            return [ring for region in self.partition if region.bright for ring in region.rings]
        return self.view.outlines([curve.xy for curve in self.curves])

    @cached_property
    def bright(self) -> bool:
        """Whether the object is the high side. Unless told, it is the side that holds less of the border."""
        if self.origin.bright is not None:
            return self.origin.bright
        like = self.settings.like
        if (side := like.side if like and self.settings.side == "auto" else self.settings.side) != "auto":
            return side == "bright"
        return self.geometry == "horizon" or self.view.share_of_border(self.rings) <= 0.5

    @cached_property
    def regions(self) -> list[Region]:
        """All the pieces into which the curves cut the view, the largest first."""
        if self.partition is not None:
            return self.partition
        return regions([curve.xy for curve in self.curves], self.view) if self.found else []

    @cached_property
    def objects(self) -> list[Region]:
        """The regions that are not the ground, or all of several phases, or the layers between fronts."""
        if self.geometry == "layers" and len(self.curves) > 1:
            layers = (region for region in self.regions if len(region.curves) > 1)
            # In order of position, as the fronts are: the ends of all fronts differ only across the image.
            return sorted(layers, key=lambda each: np.mean([self.curves[k].xy[[0, -1]] for k in each.curves]))
        ground = 0 if self.bright else 1
        return [region for region in self.regions if region.phase or region.level != ground]

    @cached_property
    def numbered(self) -> dict[int, Region]:
        """The objects by the numbers that measurements and exports give them. A deletion leaves a gap."""
        return dict(zip(self.numbers or range(1, len(self.objects) + 1), self.objects))

    @cached_property
    def mask(self) -> Array:
        """The pixels whose centres lie on the high side."""
        return winding.fill(self.rings, self.frame, self.shape)

    @cached_property
    def labels(self) -> Array:
        """The number of the object that each pixel's centre lies in, or 0."""
        return self._painted(np.array(list(self.numbered), np.int32))

    @cached_property
    def phases(self) -> Array:
        """Each pixel's phase if three or more were marked, or else 1 on the objects; 0 elsewhere."""
        return self._painted(np.array([region.phase or 1 for region in self.objects], np.uint8))

    def _painted(self, values: Array) -> Array:
        rings = [ring for region in self.objects for ring in region.rings]
        marks = values.repeat([len(region.rings) for region in self.objects])
        return winding.fill(rings, self.frame, self.shape, marks)

    @property
    def ribbons(self) -> list[Array]:
        """The ring round each curve's band."""
        bands = [curve.band for curve in self.curves if curve.band is not None]
        return [np.concatenate([low, high[::-1], low[:1]]) for low, high in bands]

    @cached_property
    def band(self) -> Array:
        """The pixels in view whose centres lie inside the pointwise 95% band."""
        inside, seen = (
            winding.fill(rings, self.frame, self.shape) for rings in (self.ribbons, self.view.parts)
        )
        return np.asarray(inside & seen)

    def predict(self, x: ArrayLike, y: ArrayLike) -> Array:
        """Whether each point lies on the high side."""
        x, y = np.broadcast_arrays(np.asarray(x, float), np.asarray(y, float))
        if self.mean and self.cut is not None:
            return self.mean(x, y) > self.cut
        return winding.contains(self.rings, self.frame, x, y)

    def probability(self, x: ArrayLike, y: ArrayLike) -> Array:
        """The fitted mean at each point, in the data's units."""
        x, y = np.broadcast_arrays(np.asarray(x, float), np.asarray(y, float))
        if self.mean:
            return self.mean(x, y)
        return np.where(self.predict(x, y), self.levels[1], self.levels[0])

    def confidence(self, x: ArrayLike, y: ArrayLike) -> Array:
        """The probability that each point lies on the high side, as the band implies it."""
        from scipy import spatial, special

        x, y = np.broadcast_arrays(np.asarray(x, float), np.asarray(y, float))
        high = self.predict(x, y)
        banded = [np.hstack([c.xy, *c.band]) for c in self.curves if c.band is not None]
        if not banded:
            return high.astype(float)
        dense = np.concatenate([subdivide(rows, 0.5) for rows in banded])
        reach = np.linalg.norm(dense[:, 2:].reshape(-1, 2, 2) - dense[:, None, :2], axis=2) + TINY
        distance, nearest = spatial.KDTree(dense[:, :2]).query(
            np.stack([x, y], -1), distance_upper_bound=CERTAIN * reach.max() + 1
        )
        z = Z95 * distance / reach[np.minimum(nearest, len(dense) - 1), high.astype(int)]
        return np.asarray(special.ndtr(np.where(high, z, -z)))
