"""The parts of a picture that are not the scene.

A margin has a shape that only an instrument or a program draws, and lies round a scene that is noisy and
shows something by itself. A flat area that fails either test is ground, or one side of the boundary.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import spatial

from ..base import Array
from ..progress import report
from . import plain
from .cells import grey_of, grown
from .regions import Regions

SMALLEST = 32  # pixels a side
SAMPLES = 256  # pixels of a line that say whether it is flat
DEEPEST = 0.4  # of the image, that a border or a bar may take from one side
FLAT = 0.95  # share of a line's pixels that have one value, if it is flat
GROUND = 0.6  # share of a data bar that is its ground, between the letters
THIN = 0.1  # share of the image, below which a border needs no scene inside it to be one
NOISY = 0.3  # share of neighbouring pixels that differ, above which the scene is no clean drawing
STRAIGHT = 1.0  # mean depth in pixels of the gaps between a tilted scene and its convex hull
ABRUPT = 0.85  # of the scene's contrast that its first pixels have, if no lens has blurred its edge
REACH = 0.03  # of the image's side: a scene this near the frame reaches it
WIDE = 0.42  # least radius of a field of view, over the image's shorter side
CENTRED = 0.1  # of the shorter side, that its centre may be off the image's
ROUND = 0.01  # of its radius, that its edge may stray
FRINGE = 3  # pixels of a round field that its soft edge darkens
RIPPLE = 0.25  # of the scene's own steps between pixels, that compression leaves in a flat area
DEEPER = 4  # pixels inside a scene's edge, where any blur has ended
PATCHES = 16  # to the shorter side: the size of the corners that show a surround's level
DISTINCT = 4  # of their deviations, by which the middle must differ from them


@dataclass(frozen=True, eq=False)
class Margin:
    kind: str  # "border", "data bar", "empty corners" or "round field"
    pixels: Array  # (rows, columns), true where it is


def find_margins(planes: Array, valid: Array | None = None) -> list[Margin]:
    """The margins of (rows, columns, channels) planes, outermost first. They do not overlap."""
    if min(planes.shape[:2]) < SMALLEST:
        return []
    grey = grey_of(planes)
    if valid is None:
        valid = np.broadcast_to(True, grey.shape)
    elif grey.dtype.kind == "f":
        grey = np.where(valid, grey, 0)
    strips, box = _strips(grey, valid)
    found = [Margin(kind, _placed(grey.shape, places)) for kind, places in strips.items()]
    for search in (_corners, _surround):
        report()
        if (outside := search(grey[box])) is None:
            continue
        inner, outside = valid[box] & ~outside, valid[box] & outside
        if outside.any() and _is_scene(grey[box], inner) and _shows_something(grey[box], inner):
            kind = "round field" if search is _surround or _circle(plain.sampled(inner)) else "empty corners"
            return [*found, Margin(kind, _placed(grey.shape, [box], outside))]
    return found


def _placed(shape: tuple[int, ...], places: list[tuple[slice, slice]], values: Array | bool = True) -> Array:
    pixels = np.zeros(shape, bool)
    for place in places:
        pixels[place] = values
    return pixels


def _shows_something(grey: Array, inner: Array) -> bool:
    return not plain.Sides(grey[..., None], inner, inner).are_even()


def _is_scene(grey: Array, inner: Array) -> bool:
    """Whether the inner pixels are noisy, and have more than the two values of a mask or of tossed coins."""
    grey, inner = plain.sampled(grey), plain.sampled(inner)
    differing = (grey[:, 1:] != grey[:, :-1])[inner[:, 1:] & inner[:, :-1]]
    return bool(differing.size and differing.mean() > NOISY and len(np.unique(grey[inner])) > 2)


def _strips(grey: Array, valid: Array) -> tuple[dict[str, list[tuple[slice, slice]]], tuple[slice, slice]]:
    """The borders and data bars, and the box that they leave."""
    spans = [slice(0, n) for n in grey.shape]
    found: dict[str, list[tuple[slice, slice]]] = {}
    for axis in (0, 1, 0):  # wide side borders hide where a top one ends, until they are gone
        lines = np.moveaxis(grey[spans[0], spans[1]], axis, 0)
        start, stop = spans[axis].start, spans[axis].stop
        (first, first_kind), (last, last_kind) = _strip(lines), _strip(lines[::-1])
        for kind, part in ((first_kind, slice(start, start + first)), (last_kind, slice(stop - last, stop))):
            if kind:
                found.setdefault(kind, []).append((spans[0], part) if axis else (part, spans[1]))
        spans[axis] = slice(start + first, stop - last)
    box = spans[0], spans[1]
    if found and _is_scene(grey[box], valid[box]):
        thin = grey[box].size > (1 - THIN) * grey.size
        if thin or "data bar" in found or _shows_something(grey[box], valid[box]):
            return found, box
    return {}, (slice(None), slice(None))


def _strip(lines: Array) -> tuple[int, str]:
    """How many of the first lines are a border or a data bar, and which.

    The strip is mostly of one value, and ends all at once: a flat line, then lines that are not.
    """
    some = np.linspace(0, lines.shape[1] - 1, min(SAMPLES, lines.shape[1])).round().astype(int)
    ripple = RIPPLE * np.median(np.abs(np.diff(lines[len(lines) // 2, some].astype(np.float32))))
    if _flatness(lines[:4, some], ripple)[1].max() < FLAT:
        return 0, ""
    lines = lines[: int(DEEPEST * len(lines)), some].astype(np.float32)
    level, flatness = _flatness(lines, ripple)
    for depth in np.flatnonzero((flatness[:-1] >= FLAT) & (flatness[1:] < FLAT))[::-1] + 1:
        strip, beyond = lines[:depth], lines[depth : depth + 3]
        ground = np.abs(strip - np.sort(level[:depth])[depth // 2]) <= ripple
        continued = max(np.mean(np.abs(beyond - level[k]) <= ripple) for k in (depth // 2, depth - 1))
        if continued < 1 - GROUND and (flatness[:depth] >= FLAT).all():
            return int(depth), "border"
        if continued < 1 - GROUND and ground.mean() > GROUND:
            return int(depth), "data bar"
    return 0, ""


def _flatness(lines: Array, ripple: float) -> tuple[Array, Array]:
    """Each line's median, and the share of its pixels that have that value."""
    level = np.median(lines.astype(np.float32), axis=1)
    return level, np.mean(np.abs(lines - level[:, None]) <= ripple, axis=1)


def _corners(grey: Array) -> Array | None:
    """The pixels of one value that lie round a convex scene, as when that has been turned or projected."""
    patches = [grey[::down, ::across][:3, :3] for down in (1, -1) for across in (1, -1)]
    fills = [patch[0, 0] for patch in patches if (patch == patch[0, 0]).all()]
    if not fills:
        return None
    fill = max(fills, key=fills.count)
    if not _is_scene(grey, grey != fill):
        return None
    outside = _from_corners(grey == fill)
    report()
    rows = np.flatnonzero(~outside.all(axis=1))
    left, right = outside[rows].argmin(axis=1), grey.shape[1] - outside[rows, ::-1].argmin(axis=1)
    hull = spatial.ConvexHull(np.concatenate([np.c_[rows + k, x] for k in (0, 1) for x in (left, right)]))
    first = ~outside & grown(outside)
    if hull.volume - np.count_nonzero(~outside) > STRAIGHT * np.count_nonzero(first):
        return None
    gaps = np.array([rows[0], len(grey) - 1 - rows[-1], left.min(), grey.shape[1] - right.max()])
    reached = np.count_nonzero(gaps <= REACH * np.repeat(grey.shape, 2))
    if reached < 2:  # an object on a clipped ground
        return None
    if reached == len(gaps) and len(fills) > 2:
        return outside
    # A burnt-out sky over a straight horizon has this shape too, but fades into the scene.
    deeper = grown(outside, DEEPER) & ~outside & ~first
    near, far = (np.abs(grey[band] - float(fill)).mean() for band in (first, deeper))
    return outside if near > ABRUPT * far else None


def _surround(grey: Array) -> Array | None:
    """The pixels outside a wide, central and exact circle, beyond which the image is even."""
    small = plain.sampled(grey)
    size = max(min(small.shape) // PATCHES, 2)
    corners = np.array(
        [small[::down, ::across][:size, :size] for down in (1, -1) for across in (1, -1)], float
    )
    level, spread = corners.mean(), corners.std()
    middle = small[tuple(slice(n // 4, n - n // 4) for n in small.shape)]
    contrast = float(np.median(middle[::4, ::4])) - level
    if abs(contrast) <= DISTINCT * spread:
        return None
    if not (
        circle := _circle(
            Regions.of(~_from_corners((small - level) / contrast < 0.5)[None]).as_outlines().masks[0]
        )
    ):
        return None
    (offset, radius), stride = circle, round(len(grey) / len(small))
    y, x = (np.arange(n) - (n - 1) / 2 - stride * off for n, off in zip(grey.shape, offset))
    return np.asarray(np.hypot(y[:, None], x) > stride * radius - FRINGE)


def _circle(field: Array) -> tuple[Array, float] | None:
    """If the field is a wide, central circle: how far its centre is off, and a radius that is all inside."""
    edge, short = np.argwhere(field & grown(~field)), min(field.shape)
    if len(edge) < short:
        return None
    # A circle's equation is linear in its centre and in its squared radius less that of the centre.
    centre = np.linalg.lstsq(np.c_[2 * edge, np.ones(len(edge))], np.square(edge).sum(axis=1))[0][:2]
    distances, offset = np.hypot(*(edge - centre).T), centre - (np.array(field.shape) - 1) / 2
    radius, stray = distances.mean(), distances.std()
    if radius < WIDE * short or np.hypot(*offset) > CENTRED * short or stray > ROUND * radius:
        return None
    return offset, float(radius - 2 * stray)


def _from_corners(mask: Array) -> Array:
    """The regions of a mask that hold a corner of the image."""
    corners = np.array([0, mask.shape[1] - 1, mask.size - mask.shape[1], mask.size - 1])
    return np.asarray(Regions.of(mask[None]).holding(corners)[0])
