"""The automatic fit of an image: a pilot finds rough curves, and each is then refined in its own tube."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from .. import planar, tangles
from ..base import Array
from ..progress import report
from ..result import Candidate, Curve, Fit
from ..settings import Settings, usual_width
from . import noise, noiseless, pilot, pixels, strokes, topology
from .evidence import Evidence
from .proposal import Proposal, exact
from .refine import Fitted, refine

# Simulated errors of area are this much wider than the chosen model says: its choice and bias add to them.
AREA_ALLOWANCE = 1.4


@dataclass(frozen=True, eq=False)
class Draft:
    """Rough curves that share their levels."""

    curves: list[Array]
    evidence: Evidence | None = None  # None if the curves are exact already
    way: topology.Way | None = None
    snap: float = np.inf  # how near the frame an open curve must stop to be led on to it

    def finished(self, refined: bool) -> Fitted:
        """The curves, longest first."""
        fitted: Fitted = [(xy, []) for xy in self.curves]
        if self.evidence is None:
            fitted = [(offer.rows, [offer]) for offer in map(exact, self.curves)]
        elif refined:
            fitted = refine(self.evidence, self.curves, self.way, self.snap)
        return _longest_first(fitted)


def _longest_first(fitted: Fitted) -> Fitted:
    return sorted(fitted, key=lambda entry: -planar.arc(entry[0])[-1])


def fit_image(values: Array, valid: Array | None, settings: Settings) -> Fit:
    """The whole automatic fit. Pixels that are not `valid` may hold anything."""
    return _fit(values, valid, settings, refined=True)


def locate(values: Array, valid: Array | None, settings: Settings) -> Fit:
    """The pilot alone: rough curves, the levels and the geometry."""
    return _fit(values, valid, settings, refined=False)


def _fit(values: Array, valid: Array | None, settings: Settings, refined: bool) -> Fit:
    image = pixels.read(values, valid)
    grain = noise.measure(image)
    width = settings.trace_width or usual_width(values.shape)
    # Given levels say where to cut. How far apart they truly are, and so how sure the fit is, is measured.
    cut = (sum(settings.levels) / 2 - image.offset) / image.span if settings.levels else None

    def snapped(stroke: Array, directed: bool) -> Draft:
        evidence, xy = strokes.snap(image, grain, stroke, width, directed)
        return Draft([xy], replace(evidence, light=evidence.light.about(cut), adapt=cut is None), snap=width)

    drafts = [snapped(stroke, False) for stroke in settings.trace] or _drafts(image, grain, cut, settings)
    if refined:
        report(0.2, [xy for draft in drafts for xy in draft.curves])
    # Untangling can pinch an island off a horizon, which is one curve unless it is exact.
    single = settings.geometry == "horizon" and all(draft.evidence for draft in drafts)
    fitted = [entry for draft in drafts for entry in draft.finished(refined)[: 1 if single else None]]
    if settings.force and not fitted:  # a curve through mere noise can shrink away as it is refined
        fitted = [entry for draft in drafts for entry in draft.finished(False)]
    for stroke in settings.mend if fitted else ():
        index, stroke = strokes.nearest_stretch([rows for rows, _ in fitted], np.asarray(stroke, float))
        for patch, _ in snapped(stroke, True).finished(refined)[:1]:
            rows, offers = fitted[index]
            fitted[index] = strokes.splice(rows, patch, image.frame), offers
    if len(drafts) > 1 or len(settings.mend):
        apart = tangles.untangle([rows for rows, _ in fitted], image.frame)
        fitted = [(rows, fitted[index][1]) for index, rows in apart]
    evidence = drafts[0].evidence if drafts else None
    return _result(image, evidence, _longest_first(fitted), settings)


def _drafts(image: pixels.Pixels, grain: noise.Noise, cut: float | None, settings: Settings) -> list[Draft]:
    if image.binary and (high := noiseless.mask(image.unit.view(bool), image.valid)) is not None:
        high = topology.constrain(high, 2 * high.view(np.int8) - 1, settings.geometry)
        return [Draft(noiseless.outlines(high))]
    if not (found := pilot.find(image, grain, settings.geometry, cut, settings.force)):
        return []
    report()
    curves, way = found.curves()
    evidence = Evidence(image, found.light, found.variances, grain.grain, found.grid.bandwidth)
    return [Draft(curves, replace(evidence, adapt=cut is None, whitening=grain.whitening), way)]


def _result(image: pixels.Pixels, evidence: Evidence | None, fitted: Fitted, settings: Settings) -> Fit:
    shape, geometry = image.unit.shape, settings.geometry
    levels = evidence.light.means if evidence else (0.0, 1.0) if fitted else (image.mean,) * 2
    low, high = settings.levels or (image.offset + image.span * level for level in levels)
    curves = tuple(Curve(rows[:, :2].copy(), planar.is_closed(rows)) for rows, _ in fitted)
    if geometry == "auto":
        geometry = _geometry(curves, shape)
    fit = Fit(curves, (low, high), geometry, image.frame, (shape[0], shape[1]), settings, _summary(fitted))
    if evidence and evidence.light.size > 2:
        fit = replace(fit, midway=lambda x, y: image.offset + image.span * evidence.light.middle(x, y))
    if not fitted or not fitted[0][1]:
        return fit
    contrast = image.contrast(
        fit.mask, ((low - image.offset) / image.span, (high - image.offset) / image.span)
    )
    per_nat = evidence.squares_per_nat / image.count if evidence else 0.0
    curves = tuple(
        _scored(curve, *entry, image.frame[2:], contrast, per_nat) for curve, entry in zip(curves, fitted)
    )
    return replace(fit, curves=curves, candidates=curves[0].candidates, chosen=curves[0].chosen)


def _geometry(curves: tuple[Curve, ...], shape: tuple[int, ...]) -> str:
    if len(curves) != 1:
        return "regions"
    across = np.abs(curves[0].xy[-1] - curves[0].xy[0]) / shape[::-1]
    return "outline" if curves[0].closed else "horizon" if across.max() > 0.5 else "regions"


def _scored(
    curve: Curve,
    rows: Array,
    offers: list[Proposal],
    corner: tuple[float, ...],
    contrast: float,
    per_nat: float,
) -> Curve:
    """The curve with its band and its candidates, whose nats are put on the scale of the contrast."""
    best = offers[0]
    candidates = tuple(
        Candidate(
            offer.family,
            offer.size,
            round(offer.dimension, 1),
            contrast + (best.gain - offer.gain) * per_nat,
            score=contrast + (best.gain - offer.merit) * per_nat,
            xy=curve.xy if offer is best else offer.rows[:, :2],
            penalty=offer.charge * per_nat,
            held_out=contrast + (best.gain - offer.held_out) * per_nat,
            note=offer.note,
        )
        for offer in offers
    )
    band = np.stack([rows[:, 2:4], rows[:, 4:]]).clip(0, corner)
    return replace(
        curve,
        candidates=candidates,
        chosen=candidates[0],
        band=band,
        area_error=AREA_ALLOWANCE * best.area_variance**0.5,
        breaks=best.breaks,
    )


def _summary(fitted: Fitted) -> str:
    if not fitted:
        return "No boundary found: nothing in the image stands out from its noise."
    offers = [offers[0] for _, offers in fitted if offers]
    if not offers:
        return "A rough fit."
    if len(fitted[0][1]) == 1 and offers[0].family == "rough":
        return "The image has no noise, so its outline is followed exactly."
    if len(offers) == 1:
        return f"Auto chose {offers[0].note}, which best predicts held-out data."
    kinds = Counter(offer.family for offer in offers).most_common()
    counts = ", ".join(f"{count if len(kinds) > 1 else 'all'} {family}" for family, count in kinds)
    return f"Auto found {len(offers)} curves ({counts}), each of the kind that best predicts held-out data."
