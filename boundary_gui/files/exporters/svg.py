"""The regions, filled, and the curves, stroked, as SVG in the image's own coordinates."""

from __future__ import annotations

from xml.sax.saxutils import escape

import numpy as np

from ...engine.base import Array
from ...engine.result import Fit
from ..document import Document
from ..page import CURVE


def render(document: Document, fit: Fit) -> bytes:
    x0, y0, x1, y1 = fit.frame
    rows, columns = fit.shape
    up = f' transform="matrix(1 0 0 -1 0 {y0 + y1:.12g})"' if document.has_points else ""
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{columns}" height="{rows}" '
        f'viewBox="{x0:.12g} {y0:.12g} {x1 - x0:.12g} {y1 - y0:.12g}" preserveAspectRatio="none">',
        f"<title>{escape(''.join(filter(str.isprintable, document.name)))}</title>",
        f'<g id="regions" fill="{CURVE}" fill-opacity="0.25"{up}>',
    ]
    for number, region in enumerate(fit.objects, 1):
        outline = " ".join(f"M {_points(ring[:1])} L {_points(ring[1:])} Z" for ring in region.rings)
        lines.append(f'<path id="region-{number}" fill-rule="evenodd" d="{outline}"/>')
    # Some programs ignore `vector-effect`, so curves are in the drawing's pixels, where 1 is a fine line.
    corner, pixel = np.zeros(2), np.ones(2)
    if document.has_points:
        corner, pixel = np.array([x0, y1]), np.array([(x1 - x0) / columns, (y0 - y1) / rows])
        up = f' transform="matrix({pixel[0]:.12g} 0 0 {-pixel[1]:.12g} {x0:.12g} {y0:.12g})"'
    lines += ["</g>", f'<g id="curves" fill="none" stroke="{CURVE}" stroke-linejoin="round"{up}>']
    for number, curve in enumerate(fit.curves, 1):
        points = _points((curve.xy - corner) / pixel)
        lines.append(f'<polyline id="curve-{number}" vector-effect="non-scaling-stroke" points="{points}"/>')
    return "\n".join([*lines, "</g>", "</svg>", ""]).encode()


def _points(xy: Array) -> str:
    return ("%.12g,%.12g " * len(xy) % tuple(xy.ravel().tolist())).rstrip()
