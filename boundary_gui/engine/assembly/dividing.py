"""Cutting a fit's objects along lines, so that those which touch share the curve between them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

import numpy as np
import shapely
from scipy import sparse

from ..base import TINY, Z95, Array
from ..geometry import clipping
from ..geometry.curves import band, is_closed, length
from ..geometry.regions import described
from ..measures.shape import polygons
from ..result import Curve, Fit
from ..settings import usual_width
from . import filters

SLIVER = 5.0  # pixels of area; a smaller piece is where a line only grazes an outline
# Where touching objects meet is inferred, not seen. Its band reaches a pixel, and this share of its length.
UNSEEN = 0.05
NEAR = 8.0  # pixels from a line, within which a place joins its two objects
GROUND, BORDER = -1, -2  # what lies across an edge, if no other piece does

Place = tuple[float, float]


@dataclass(frozen=True)
class Deletions:
    curves: tuple[Place, ...] = ()  # by a whole curve, which goes
    joins: tuple[Place, ...] = ()  # by the line between two objects, which become one
    objects: tuple[Place, ...] = ()  # by the outline of an object that touches others, which goes

    @staticmethod
    def of(whole: Fit, places: Sequence[Place]) -> Deletions:
        """What each place means in the fit from which nothing has been deleted."""
        tree = shapely.STRtree([shapely.linestrings(curve.xy) for curve in whole.curves])
        cut = {k for region in whole.objects for k in region.curves if whole.curves[k].divides}
        parted = {k for region in whole.objects if not cut.isdisjoint(region.curves) for k in region.curves}
        kinds: tuple[list[Place], ...] = [], [], []
        for place in places:
            for k in tree.query_nearest(shapely.points(place), usual_width(whole.shape), all_matches=False):
                kinds[1 if k in cut else 2 if k in parted else 0].append(place)
        return Deletions(*map(tuple, kinds))


def divided(fit: Fit, lines: Array, deletions: Deletions) -> Fit:
    """The fit with its objects cut along shapely's `lines`."""
    if not (fit.found and len(lines)):
        return fit
    shapes, tree = dict(zip(fit.regions, polygons(fit.regions))), shapely.STRtree(lines)
    joins = shapely.multipoints(np.reshape(deletions.joins, (-1, 2)))
    pieces = {}
    for region in fit.objects:
        near = lines[tree.query(shapes[region], "intersects")]
        if len(near) and len(found := _pieces(shapes[region], near, joins)) > 1:
            pieces[region] = found
    old = {k for region in pieces for k in region.curves}
    curves = [curve for k, curve in enumerate(fit.curves) if k not in old]
    for region, found in pieces.items():
        curves += _curves(fit, [fit.curves[k] for k in region.curves], found)
    parts = [pieces.get(region, [shape]) for region, shape in shapes.items()]
    levels = np.repeat([region.level for region in shapes], list(map(len, parts)))
    regions = described(np.concatenate(parts), levels, [curve.xy for curve in curves], fit.view)
    fit = replace(fit, curves=tuple(curves), partition=regions, geometry="objects")
    if deletions.objects:
        nearest = shapely.STRtree(polygons(fit.objects)).nearest(shapely.points(deletions.objects))
        fit = filters.without(fit, fit.regions, fit.objects, {fit.objects[k] for k in nearest})
    count = len(fit.objects)
    return replace(
        fit, summary=f"{count} object{'s' * (count != 1)}, told apart where they touch. {fit.summary}"
    )


def _pieces(shape: shapely.Polygon, lines: Array, joins: shapely.MultiPoint) -> Array:
    """A polygon cut along lines, but for those by a join, and those that only cut off a sliver."""
    network = shapely.union_all([shape.boundary, *shapely.segmentize(lines, 1)])
    faces = shapely.get_parts(shapely.polygonize([network]))
    faces = faces[shapely.contains(shape, shapely.point_on_surface(faces))]
    one, other = shapely.STRtree(faces).query(faces, "touches")
    shared = shapely.intersection(faces[one], faces[other])
    lengths = shapely.length(shared)
    longest = np.zeros(len(faces))
    np.maximum.at(longest, one, lengths)
    merged = (shapely.area(faces)[one] < SLIVER) & (lengths == longest[one])
    for place in shapely.get_parts(joins):
        distances = np.where(lengths > 0, shapely.distance(shared, place), np.inf)
        merged |= (distances <= distances.min(initial=np.inf) + TINY) & (distances <= NEAR)
    merged &= lengths > 0
    links = sparse.coo_array((merged[merged], (one[merged], other[merged])), (len(faces),) * 2)
    count, group = sparse.csgraph.connected_components(links, directed=False)
    return np.array([shapely.union_all(faces[group == k]) for k in range(count)], object)


def _curves(fit: Fit, outlines: Sequence[Curve], pieces: Array) -> list[Curve]:
    """Each stretch of the outlines that bounds one piece, and each line between two."""
    rings = [
        (k, shapely.get_coordinates(ring))
        for k, piece in enumerate(shapely.orient_polygons(pieces))
        for ring in shapely.get_rings(piece)
    ]
    owner = {edge: k for k, xy in rings for edge in _edges(xy)}
    stretches, lines = [], []
    for k, xy in rings:
        across = np.array([owner.get(edge[::-1], GROUND) for edge in _edges(xy)])
        across[fit.view.borders((xy[1:] + xy[:-1]) / 2)] = BORDER
        start = int(np.argmax(across != np.roll(across, 1)))
        for other, run in groupby(np.roll(np.arange(len(across)), -start), across.__getitem__):
            edges = list(run)
            own = xy[[*edges, edges[-1] + 1]]
            if other == GROUND:
                stretches.append(own if fit.bright else own[::-1])
            elif other > k:
                lines.append(_divider(own))
    rows, made = [curve.rows for curve in outlines], []
    for k, own in clipping.carried(stretches, rows, np.arange(len(rows))) if stretches else ():
        made.append(outlines[k].stretch(own))
    return [*made, *lines]


def _edges(ring: Array) -> list[tuple[complex, complex]]:
    places = (ring @ (1, 1j)).tolist()
    return list(pairwise(places))


def _divider(xy: Array) -> Curve:
    half = 1 + UNSEEN * length(xy)
    return Curve(xy, is_closed(xy), band=band(xy, half), area_error=half * length(xy) / Z95, divides=True)
