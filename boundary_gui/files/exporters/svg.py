"""The regions, filled, and the curves, stroked, as SVG in the pixels of the image, or of the mask of points.

In the points' own units no one width of line would suit both axes, and viewers lose their last digits.
"""

from __future__ import annotations

from xml.sax.saxutils import escape

from ...engine.base import Array
from ...engine.result import Fit
from ..document import Document
from ..plots.page import CURVE


def render(document: Document, fit: Fit) -> bytes:
    left, top, right, bottom = fit.frame
    rows, columns = fit.shape
    if document.has_points:  # their y runs up
        top, bottom = bottom, top

    def drawn(xy: Array) -> str:
        pixels = (xy - (left, top)) * (columns / (right - left), rows / (bottom - top))
        return ("%.12g,%.12g " * len(xy) % tuple(pixels.ravel().tolist())).rstrip()

    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{columns}" height="{rows}" '
        f'viewBox="0 0 {columns} {rows}" preserveAspectRatio="none">',
        f"<title>{escape(''.join(filter(str.isprintable, document.name)))}</title>",
        f'<g id="regions" fill="{CURVE}" fill-opacity="0.25">',
    ]
    for number, region in fit.numbered.items():
        outline = " ".join(f"M {drawn(ring[:1])} L {drawn(ring[1:])} Z" for ring in region.rings)
        lines.append(f'<path id="region-{number}" fill-rule="evenodd" d="{outline}"/>')
    lines += [
        "</g>",
        f'<g id="curves" fill="none" stroke="{CURVE}" stroke-width="1" stroke-linejoin="round">',
    ]
    for number, curve in enumerate(fit.curves, 1):
        lines.append(
            f'<polyline id="curve-{number}" vector-effect="non-scaling-stroke" points="{drawn(curve.xy)}"/>'
        )
    return "\n".join([*lines, "</g>", "</svg>", ""]).encode()
