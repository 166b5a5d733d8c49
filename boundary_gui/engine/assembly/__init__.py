"""From a rule's choice to a fit: the chosen curves are made sound, edited, cut to the view and described."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import shapely

from .. import summary
from ..base import Array, Frame
from ..charts.plane import Chart, Losses
from ..charts.tubes import TubeChart
from ..evidence.sample import Sample
from ..geometry import clipping, winding
from ..geometry.curves import frame_ring, is_closed, unpacked
from ..geometry.runs import Runs
from ..geometry.surface import Surface
from ..geometry.view import FieldOfView
from ..progress import report
from ..result import Candidate, Curve, Fit, Origin
from ..rules.choice import Choice, Ranking
from ..selection.problem import Problem, geometry_of
from ..settings import Settings, Trace, usual_width
from . import edits, pieces
from .pieces import Piece

# A curve's candidates as a fit shows them, and the chosen one.
Listed = tuple[tuple[Candidate, ...], Candidate | None]
Stroked = Callable[[Trace, bool], Piece | None]  # fits a stroke on its own: a mend if True, or else a trace


@dataclass(frozen=True, eq=False)
class Extent:
    """What a fit covers: the whole image, also where only a crop of it was fitted."""

    frame: Frame
    shape: tuple[int, int]


def assemble(
    problem: Problem,
    choice: Choice | None,
    extent: Extent,
    settings: Settings,
    origin: Origin,
    stroked: Stroked,
) -> Fit:
    """The `choice` is None if the problem has nothing to fit."""
    sample, picture = problem.sample, choice.picture if choice else ()
    chart = problem.chart(picture[0].family) if picture else problem.plane
    surface = picture[0].surface if picture else None
    insisted = settings.force or settings.levels or settings.pieces or sample.scattered
    two_levels = chart.levels[0] < chart.levels[1] or (surface and sample.scattered)
    shown = bool(picture and two_levels and (chart.found or insisted))

    fitted = pieces.of(problem, chart, picture) if shown else []
    kept = fitted = [pieces.widened(piece, origin.vagueness) for piece in fitted]
    free = isinstance(chart, TubeChart) and not (chart.exact or settings.only_traced or origin.learned.lesson)
    if free and settings.geometry in ("horizon", "outline"):  # a crossing can pinch off an island
        kept = pieces.longest_first(kept)[:1]
    kept = _steered(kept, sample, settings, usual_width(extent.shape), stroked)
    if settings.geometry == "layers":
        kept = pieces.in_order(kept, sample.lattice)
    if settings.marks is not None and shown:
        marks = settings.marks[sample.source] * sample.counts
        kept = edits.obeying(kept, marks, origin.phases[0], sample.lattice)
    if not (shown or (kept and len(settings.trace))):
        return _blank(problem, choice, extent, settings)
    kept, view = _in_view(kept, chart, problem.parts)
    found, places = len(kept), sample.to_lattice(np.reshape(settings.delete, (-1, 2)))
    kept = pieces.longest_first(edits.without_deleted(kept, places, sample, extent.shape))

    edited = set(kept) != set(fitted) and not (surface or settings.layered)
    shift = _contrast(chart, view, kept) - float(chart.contrasts([picture])[0]) if edited else 0
    charted = [piece.curve for piece in kept if piece.curve is not None] or [0]
    listed = {k: _listed(choice.rankings[k], sample, shift) for k in set(charted)} if choice else {}
    curves = tuple(
        _curve(piece, ((), piece.model), None, sample)
        if piece.curve is None
        else _curve(piece, listed[piece.curve], picture[piece.curve].breaks, sample)
        for piece in kept
    )
    candidates, chosen = listed.get(charted[0], ((), None))
    low, high = (sample.offset + sample.span * level for level in chart.levels)
    as_found = surface or (settings.geometry == "auto" and (isinstance(chart, TubeChart) or not shown))
    return Fit(
        curves,
        settings.levels or (low, high),
        geometry_of([piece.xy for piece in kept], sample.shape) if as_found else chart.geometry,
        extent.frame,
        extent.shape,
        FieldOfView(*(tuple(map(sample.to_frame, rings)) for rings in (view.parts, view.filled))),
        settings,
        summary.of(curves, chosen, choice if shown else None, settings, origin, found),
        candidates,
        chosen,
        mean=_mean(surface, sample) if surface else None,
        constant=choice.constant if choice else None,
        cut=chart.cut if sample.scattered and len(kept) == found else None,
    )


def _blank(problem: Problem, choice: Choice | None, extent: Extent, settings: Settings) -> Fit:
    """The fit that finds no boundary, with any candidates that were tried."""
    sample = problem.sample
    levels = settings.levels or (sample.offset + sample.span * sample.mean,) * 2
    view = FieldOfView(tuple(map(sample.to_frame, problem.parts or [frame_ring(sample.lattice)])))
    fit = Fit((), levels, problem.geometry, extent.frame, extent.shape, view, settings, summary.NOTHING)
    if choice is None:
        return fit
    candidates, chosen = _listed(choice.rankings[0], sample, 0)
    return replace(fit, candidates=candidates, chosen=chosen, constant=choice.constant)


def _steered(kept: list[Piece], sample: Sample, s: Settings, usual: float, stroked: Stroked) -> list[Piece]:
    """The curves after the user's added traces and mends."""
    frame, width = sample.lattice, s.trace_width or usual
    traces = [trace for trace in s.traces(usual) if not s.charted(trace)]
    kept = edits.added(kept, [(new, t.width) for t in traces if (new := stroked(t, False))], frame)
    if kept and len(s.mend):
        mends = [sample.to_lattice(xy) for xy in s.mend]
        kept = edits.mended(kept, mends, lambda xy: stroked(Trace(sample.to_frame(xy), width), True), frame)
        kept = pieces.sound_traces(kept, frame) if s.layered else pieces.untangled(kept, frame, None)
    return kept


def _in_view(kept: list[Piece], chart: Chart, parts: list[Array] | None) -> tuple[list[Piece], FieldOfView]:
    """The curves cut off at the margins, and the view, which knows the side of any part that they miss."""
    frame = frame_ring(chart.data.lattice)
    view = FieldOfView(tuple(parts or [frame]))
    if kept and not parts:
        return kept, view
    inside = chart.inside if isinstance(chart, TubeChart) and not kept else None
    rings = winding.outlines([piece.xy for piece in kept], frame, inside)
    seen = shapely.MultiPolygon(list(map(shapely.Polygon, view.parts)))
    kept = pieces.derived(kept, clipping.within([piece.rows for piece in kept], seen))
    crossed = view.part_of([piece.xy for piece in kept])
    missed = [part for k, part in enumerate(view.parts) if k not in crossed]
    return kept, replace(
        view, filled=tuple(p for p in missed if FieldOfView((p,)).share_of_border(rings) > 0.5)
    )


def _contrast(chart: Chart, view: FieldOfView, kept: Sequence[Piece]) -> float:
    sample = chart.sample
    runs = Runs.inside(view.outlines([piece.xy for piece in kept]), sample.shape)
    total, count = runs.moved(sample.running, [[]])[:, 0]
    return float(Losses(*chart.loss(chart.two_levels(total, count, sample), sample)).contrast / sample.n)


def _listed(ranking: Ranking, sample: Sample, shift: float) -> Listed:
    """`shift` is what edits add to every contrast on the whole sample."""
    report()
    moved = ("contrast",) if "trained" in ranking.figures else ("contrast", "score", "held_out")
    figures = {name: (column + shift * (name in moved)).tolist() for name, column in ranking.figures.items()}
    listed = []
    for each, row in zip(ranking.candidates, zip(*figures.values())):
        facts: dict[str, Any] = {"dimension": each.dimension, **dict(zip(figures, row))}
        xy = None if each.xy is None else sample.to_frame(each.xy)
        listed.append(
            Candidate(
                each.family, each.size, degree=each.degree, reach=each.reach, note=each.note, xy=xy, **facts
            )
        )
    return tuple(listed), listed[ranking.best]


def _curve(piece: Piece, listed: Listed, breaks: Array | None, sample: Sample) -> Curve:
    xy, *edges = unpacked(piece.rows)
    x0, y0, x1, y1 = sample.frame
    cell = (x1 - x0) * (y1 - y0) / sample.sums.size
    return Curve(
        sample.to_frame(xy.copy()),
        is_closed(xy),
        *listed,
        sample.to_frame(np.clip(edges, 0, sample.lattice[2:]))
        if edges and piece.area_variance is not None
        else None,
        None if piece.area_variance is None else float(np.sqrt(piece.area_variance) * cell),
        None if breaks is None else sample.to_frame(breaks),
        saturated=piece.saturated,
    )


def _mean(surface: Surface, sample: Sample) -> Callable[[Array, Array], Array]:
    """A surface in the data's own coordinates and units. It keeps no hold on the data."""
    if exact := surface.exact:
        return lambda x, y: exact(np.c_[x.ravel(), y.ravel()]).reshape(x.shape)
    (x0, y0, x1, y1), (rows, columns), offset, span = sample.frame, sample.shape, sample.offset, sample.span
    return lambda x, y: (
        offset + span * surface.at((x - x0) * (columns / (x1 - x0)), (y - y0) * (rows / (y1 - y0)))
    )
