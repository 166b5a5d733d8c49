"""The choice of a family for each curve, by how well it predicts each column from all the others."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np

from ..charts.tube import Tube
from ..progress import report
from . import polygon, rough, shapes
from .evidence import Evidence
from .proposal import Proposal, Z, outline
from .shapes import Problem
from .sites import Sites, Strip, lay_out
from .smooth import Spline
from .topology import Way

SPLINE_CHARGE = 0.5  # nats per degree of freedom, for strengths that were estimated from all the columns
SHORTEST = 12  # columns of a curve that is worth a contest


def contest(
    evidence: Evidence, tube: Tube, strip: Strip, spline: Spline, way: Way | None
) -> list[list[Proposal]]:
    """What each family proposes for each curve, best first."""
    half = Z * np.sqrt(spline.variance)
    figures = (
        spline.dimension,
        tube.sums(strip.at(spline.mean)),
        tube.sums(spline.sites.held_out),
        spline.area_variance,
    )
    offers = [
        [
            Proposal(
                "smooth",
                "a smooth curve",
                round(size),
                size,
                gain,
                held_out,
                SPLINE_CHARGE * size,
                rows,
                area,
            )
        ]
        for rows, (size, gain, held_out, area) in zip(
            outline(tube, spline.mean, spline.mean - half, spline.mean + half), np.transpose(figures).tolist()
        )
    ]
    # Curves of one image are alike, so a rival that loses this often in a row, longest first, is let off.
    patience: dict[Callable[[Problem], Proposal | None], int] = {
        shapes.conic: 8,
        shapes.harmonics: 8,
        polygon.propose: 8,
        partial(rough.propose, evidence, way): 2,
    }
    left = dict(patience)
    for index in np.argsort(-tube.sizes * tube.spacing, kind="stable"):
        if not any(left.values()) or tube.sizes[index] < SHORTEST:
            break
        report()
        span, part, (first,) = tube.span(index), tube.part(index), offers[index]
        sites = Sites(spline.sites.weight[span], spline.sites.pull[span], spline.sites.held_out[span])
        own = Strip(strip.gain[span], strip.step)
        problem = Problem(
            part, own, lay_out(part).window(), sites, spline.mean[span], first.dimension, first.merit
        )
        tried = {rival: rival(problem) for rival, turns in left.items() if turns}
        offers[index] = sorted(filter(None, [first, *tried.values()]), key=lambda offer: -offer.merit)
        left |= {
            rival: patience[rival] if offer is offers[index][0] else left[rival] - 1
            for rival, offer in tried.items()
        }
    return offers
