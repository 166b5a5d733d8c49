"""First curves say roughly where the boundaries are, and how many. Each module is one source of them."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..evidence.noise import NoiseProfile
from ..evidence.sample import Sample
from ..evidence.sides import Evidence
from ..progress import report
from ..settings import Settings, Trace
from . import drawing, layers, masks, scattered, search, strokes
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
    elif settings.geometry == "layers":
        return [strokes.as_found(sample, noise, front, cut) for front in layers.find(sample)]
    elif sample.binary and (high := drawing.mask(sample.sums.view(bool), sample.seen)) is not None:
        found = drawing.outlines(sample, high, settings.geometry)
    else:
        found = _searched(sample, noise, settings, cut)
    return [found] if found and found.curves else []


def charted(settings: Settings) -> list[Trace]:
    """The traces that are first curves. The settings must give the trace width."""
    assert settings.trace_width
    return list(filter(settings.charted, settings.traces(settings.trace_width)))


def _searched(sample: Sample, noise: NoiseProfile, s: Settings, cut: float | None) -> FirstCurves | None:
    mirror = noise.mirror
    there = replace(noise, xy=mirror.places(noise.xy))
    if not (division := search.find(noise.mirrored, there, s.geometry, cut, s.force)):
        return None
    report()
    curves, facing = division.curves()
    light = mirror.light(division.light)
    # Blocks that were kept coarse only for speed place a curve better than their width suggests.
    grid, enough = division.grid, noise.bandwidth(light.means[1] - light.means[0])
    bandwidth = float(np.clip(enough, grid.bandwidth / (1 + grid.large), grid.bandwidth))
    evidence = Evidence(sample, light, division.variances, noise.grain, bandwidth)
    return FirstCurves(
        [mirror.curve(xy) for xy in curves],
        replace(evidence, adapt=cut is None, whitening=noise.whitening),
        facing and (facing[0] * mirror.signs[0], facing[1] * mirror.signs[1]),
    )


def given_cut(sample: Sample, settings: Settings) -> float | None:
    """Given levels say where to cut. Their true gap, and so how sure the fit is, is measured."""
    return settings.levels and float(np.mean(settings.levels) - sample.offset) / sample.span
