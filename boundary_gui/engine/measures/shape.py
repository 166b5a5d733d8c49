"""Calliper widths, ellipses and solidity, of all regions at once."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from ..base import Array
from ..geometry import winding
from ..geometry.regions import Region

TURN = 2 * np.pi


def shapes(regions: Sequence[Region], sides: Callable[[Array], Array]) -> dict[str, Array]:
    """A value for each region, by column. `sides` gives the two sides of the pixel at each place."""
    start, end, ring = winding.edges([ring for region in regions for ring in region.rings])
    owner = np.repeat(np.arange(len(regions)), [len(region.rings) for region in regions])[ring]
    origins = np.array([region.rings[0].mean(axis=0) for region in regions])
    pixels = np.broadcast_to(sides(origins), (len(regions), 2, 2))
    # As x + iy in real units. A map's y runs up, so it is mirrored to turn the way that the image does.
    across, down = np.where(np.linalg.det(pixels) > 0, (pixels @ (1, 1j)).T, (pixels @ (1, -1j)).T)
    a, b = (x * across[owner] + y * down[owner] for x, y in ((xy - origins[owner]).T for xy in (start, end)))
    area, ellipses = _ellipses(a, b, owner)
    hull_area, callipers = _callipers(a, owner)
    return callipers | ellipses | {"solidity": np.minimum(area / hull_area, 1)}


def polygons(regions: Iterable[Region]) -> Array:
    import shapely

    return np.array([shapely.Polygon(region.rings[0], region.rings[1:]) for region in regions], object)


def _ellipses(a: Array, b: Array, owner: Array) -> tuple[Array, dict[str, Array]]:
    """The area inside the edges from `a` to `b`, and the ellipse with the same second moments."""
    triangles = (a.conj() * b).imag / 2  # between each edge and the origin
    area = np.bincount(owner, triangles)

    def mean(over_triangle: Array) -> Array:
        real, imaginary = (
            np.bincount(owner, triangles * part) for part in (over_triangle.real, over_triangle.imag)
        )
        return np.asarray((real + 1j * imaginary) / area)

    centre = mean((a + b) / 3)
    spread = mean((abs(a) ** 2 + (a.conj() * b).real + abs(b) ** 2) / 6).real - abs(centre) ** 2
    # Its size is the difference of the two principal variances, and its angle twice that of the greater.
    stretch = mean((a * a + a * b + b * b) / 6) - centre**2
    return area, {
        "major_axis": np.sqrt(8 * (spread + abs(stretch))),
        "minor_axis": np.sqrt(8 * np.maximum(spread - abs(stretch), 0)),
        "angle": -np.angle(stretch, deg=True) / 2 % 180,
    }


def _callipers(vertices: Array, owner: Array) -> tuple[Array, dict[str, Array]]:
    """The convex hull's area and widths, by rotating callipers: each edge faces its farthest vertex."""
    import shapely

    hulls = shapely.convex_hull(shapely.linestrings(vertices.real, vertices.imag, indices=owner))
    xy, hull = shapely.get_coordinates(shapely.orient_polygons(hulls), return_index=True)
    corners, joined = xy @ (1, 1j), hull[1:] == hull[:-1]
    start, step, hull = corners[:-1][joined], np.diff(corners)[joined], hull[1:][joined]
    heading = np.angle(step) % TURN
    order = np.lexsort((heading, hull))
    start, step, heading = start[order], step[order], heading[order]
    first, after = (np.searchsorted(hull, hull, side) for side in ("left", "right"))
    # The farthest vertex starts the first edge that heads the opposite way or beyond, going round.
    opposite = np.searchsorted(2 * TURN * hull + heading, 2 * TURN * hull + (heading + np.pi) % TURN)
    reach = start[np.where(opposite < after, opposite, first)] - start
    return shapely.area(hulls), {
        "feret_max": np.maximum.reduceat(np.maximum(abs(reach), abs(reach - step)), np.unique(first)),
        "feret_min": np.minimum.reduceat(abs((step.conj() * reach).imag / step), np.unique(first)),
    }
