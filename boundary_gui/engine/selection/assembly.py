"""From a ladder and a rule's choice to a fit."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from .. import planar
from ..base import Array
from ..models import Surface, Trace
from ..progress import report
from ..registry import FAMILIES
from ..result import Candidate, Curve, Fit
from ..rules.choice import Choice
from ..samples import Sample
from ..settings import Settings
from ..tangles import untangle
from .ladder import Ladder
from .survey import Survey, geometry_of

CUT_LENGTH = 2  # pixels to an edge where curves cross, since untangling cuts whole edges


def candidates(ladder: Ladder, choice: Choice | None) -> tuple[Candidate, ...]:
    blank, sample = np.full(len(ladder.models), np.nan), ladder.survey.sample
    split = choice is not None and choice.trained is not None
    columns = {
        "dimension": ladder.dimension,
        "contrast": ladder.losses.contrast,
        "shape": ladder.shape,
        "error": ladder.losses.error if sample.binary else blank,
        "score": choice.scores if choice else ladder.losses.contrast,
        "penalty": choice.penalty if choice else blank,
        "held_out": choice.loss if choice and split else blank,
        "trained": choice.trained if choice and split else blank,
    }
    rows: list[dict[str, Any]] = [dict(zip(columns, map(float, row))) for row in zip(*columns.values())]
    return tuple(
        Candidate(
            ladder.family,
            index.size,
            xy=sample.to_frame(model.traces[0].xy) if model.traces else None,
            degree=index.degree,
            reach=index.reach,
            **row,
        )
        for index, model, row in zip(ladder.indexes, ladder.models, rows)
    )


def name(candidate: Candidate) -> str:
    family = FAMILIES[candidate.family]
    words = family.noun.split()
    if candidate.size == 1:
        words = [word.replace("leaves", "leaf").removesuffix("s") for word in words]
    degree = f" of degree {candidate.degree}" if candidate.degree else ""
    return f"{family.label} with {candidate.size} {' '.join(words)}{degree}"


def empty(survey: Survey, settings: Settings) -> Fit:
    sample = survey.sample
    level = sample.unit[0] + sample.unit[1] * sample.total / sample.n
    levels = settings.levels or (level, level)
    return Fit((), levels, survey.geometry, sample.frame, sample.shape, settings, "No boundary found.")


def assemble(
    ladder: Ladder, choice: Choice | None, settings: Settings, listed: tuple[Candidate, ...] = ()
) -> Fit:
    """The fit of the model that a rule chose, or of a ladder's only model."""
    stage, best = ladder.stage, choice.best if choice else 0
    listed, model, sample = listed or candidates(ladder, choice), ladder.models[best], stage.sample
    chosen, (offset, span) = listed[best], sample.unit
    if model.surface:
        outlines = model.surface.level_set(stage.cut)
        curves = [Curve(sample.to_frame(xy), planar.is_closed(xy), listed, chosen) for xy in outlines]
    elif len(model.traces) > 1:
        curves = _curve_by_curve(ladder, choice, listed)
        listed, chosen = curves[0].candidates, curves[0].chosen or chosen
    else:
        inside = model.inside(sample)[1]
        curves = [_curve(sample, model.traces[0], listed, chosen)] if 0 < inside < sample.n else []

    if curves and FAMILIES[ladder.family].kind == "curve":
        curves = _untangled(curves, sample, stage.geometry)

    summary = f"{name(chosen)}, as set."
    if choice:
        summary = f"{choice.note} {name(chosen)} {choice.reason}. {model.note}".strip()
    elif model.note:
        summary += f" {model.note}"
    insisted = settings.force or settings.levels or not choice or sample.scattered
    blank = stage.levels[0] >= stage.levels[1] and not (model.surface and sample.scattered)
    if blank or not (stage.found or insisted):
        curves, summary = [], "No boundary found."
    elif not curves:
        summary = f"No boundary found. {summary}"
    geometry = geometry_of([curve.xy for curve in curves]) if model.surface else stage.geometry
    return Fit(
        tuple(curves),
        settings.levels or (offset + span * stage.levels[0], offset + span * stage.levels[1]),
        geometry,
        sample.frame,
        sample.shape,
        settings,
        summary,
        listed,
        chosen,
        mean=_mean(model.surface, sample) if model.surface else None,
        constant=choice.constant if choice else None,
        cut=stage.cut if sample.scattered else None,
    )


def _untangled(curves: list[Curve], sample: Sample, geometry: str) -> list[Curve]:
    """Curves are fitted one by one, so they can cross. Those that do not are left as they are."""
    dense = [planar.subdivide(sample.to_lattice(curve.xy), CUT_LENGTH) for curve in curves]
    report()
    parts = untangle(dense, sample.lattice)
    if len(curves) == 1 and geometry != "regions":
        parts = sorted(parts, key=lambda part: planar.arc(part[1])[-1])[-1:]
    return [
        curves[k]
        if xy is dense[k]
        else replace(curves[k], xy=sample.to_frame(xy), closed=planar.is_closed(xy))
        for k, xy in parts
    ]


def _mean(surface: Surface, sample: Sample) -> Callable[[Array, Array], Array]:
    """A surface in the data's own coordinates and units. It keeps no hold on the data."""
    (x0, y0, x1, y1), (rows, columns), (offset, span) = sample.frame, sample.shape, sample.unit
    return lambda x, y: (
        offset + span * surface.at((x - x0) * (columns / (x1 - x0)), (y - y0) * (rows / (y1 - y0)))
    )


def _curve(sample: Sample, trace: Trace, listed: tuple[Candidate, ...], chosen: Candidate) -> Curve:
    breaks = sample.to_frame(trace.breaks)
    return Curve(sample.to_frame(trace.xy), planar.is_closed(trace.xy), listed, chosen, breaks=breaks)


def _curve_by_curve(ladder: Ladder, choice: Choice | None, listed: tuple[Candidate, ...]) -> list[Curve]:
    """Under a shared constant each curve takes its own best size; otherwise sizes go with length."""
    sample, best = ladder.stage.sample, choice.best if choice else 0
    if not (choice and choice.shaped and choice.constant is not None):
        curves, order = [], sorted(range(len(listed)), key=lambda k: (k != best, listed[k].score))
        for traces in zip(*(model.traces for model in ladder.models)):
            report()
            rows = {traces[k].size: k for k in reversed(order)}  # a short curve repeats its sizes
            own = {
                m: replace(listed[k], size=m, xy=sample.to_frame(traces[k].xy))
                for m, k in sorted(rows.items())
            }
            curves.append(_curve(sample, traces[best], tuple(own.values()), own[traces[best].size]))
        return curves

    shapes = [
        np.array([t.dimension for t in traces]) / (ladder.n * ladder.gap) for traces, _ in ladder.by_curve
    ]
    picks = [
        int(np.argmin(added + choice.constant * shape)) for (_, added), shape in zip(ladder.by_curve, shapes)
    ]
    # A candidate's contrast is the whole picture's, with the other curves as chosen.
    whole = listed[0].contrast + sum(added[k] - added[0] for (_, added), k in zip(ladder.by_curve, picks))
    curves = []
    for (fits, added), shape, k in zip(ladder.by_curve, shapes, picks):
        report()
        table = zip(
            fits, (whole + added - added[k]).tolist(), shape.tolist(), (choice.constant * shape).tolist()
        )
        options = tuple(
            Candidate(ladder.family, t.size, t.dimension, c, c + p, sample.to_frame(t.xy), penalty=p, shape=s)
            for t, c, s, p in table
        )
        curves.append(_curve(sample, fits[k], options, options[k]))
    return curves
