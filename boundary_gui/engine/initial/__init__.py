"""First curves say roughly where the boundaries are, and how many. Each module is one source of them."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..evidence.noise import NoiseProfile
from ..evidence.sample import Sample
from ..evidence.sides import Evidence
from ..progress import report
from ..settings import Settings, Trace
from . import drawing, masks, scattered, search, strokes
from .first import FirstCurves
from .masks import RoughMask


def first_curves(
    sample: Sample, noise: NoiseProfile | None, settings: Settings, mask: RoughMask | None
) -> list[FirstCurves]:
    """A mask's outlines, a set for each trace, or else what the data show, if any. Points have no `noise`."""
    cut = given_cut(sample, settings)
    if noise is None:
        found = scattered.find(sample, settings.cut if cut is None else cut, settings.geometry)
    elif mask:
        found = masks.outlines(sample, noise, mask, settings.geometry)
    elif settings.only_traced:
        return strokes.snap(sample, noise, charted(settings), cut)
    elif sample.binary and (high := drawing.mask(sample.sums.view(bool), sample.seen)) is not None:
        found = drawing.outlines(sample, high, settings.geometry)
    elif division := search.find(sample, noise, settings.geometry, cut, settings.force):
        report()
        curves, facing = division.curves()
        evidence = Evidence(sample, division.light, division.variances, noise.grain, division.grid.bandwidth)
        found = FirstCurves(curves, replace(evidence, adapt=cut is None, whitening=noise.whitening), facing)
    else:
        return []
    return [found] if found and found.curves else []


def charted(settings: Settings) -> list[Trace]:
    """The traces that are first curves. The settings must give the trace width."""
    assert settings.trace_width
    return list(filter(settings.charted, settings.traces(settings.trace_width)))


def given_cut(sample: Sample, settings: Settings) -> float | None:
    """Given levels say where to cut. Their true gap, and so how sure the fit is, is measured."""
    return settings.levels and float(np.mean(settings.levels) - sample.offset) / sample.span
