"""The options of `boundary-gui fit`, and their help."""

from __future__ import annotations

import argparse
from typing import Any

from ..engine.registry import FAMILIES, RULES
from ..engine.settings import GEOMETRIES, SIDES, Settings
from ..files.batch.trend import PLOTTED
from ..files.command import names, option
from ..files.document import LINKS
from ..files.readers import Reading
from ..files.style import Style
from ..files.table import unchannelled
from . import inputs
from .options import OVERWRITE, Parser, add_fields, number

EXPORTS = {  # those that have an option of their own
    "measurements": "a CSV file; one table for all the inputs unless the path has {stem}",
    "totals": "the same for the count, area and area fraction of the objects and of each phase",
    "thickness": "along the layers: a .csv with a row for each column of pixels, or a plot as .png or .pdf",
    "real_vertices": "the boundary as a CSV file in real units",
    "labels": "a .tif in which each pixel has its region's number",
    "phases": "a .tif in which each pixel has the number of its phase's marks",
    "figure": "the picture with its boundary and a scale bar, as .png or .pdf",
    "histogram": "of a measurement, as .png or .pdf",
}
HELP = {
    "geometry": "one curve across the image, one closed curve, any regions, single objects, or layers",
    "family": f"auto, all (they compete under the rule), {', '.join(FAMILIES)}",
    "rule": f"auto, {', '.join(RULES)}",
    "pieces": "the partition size; it fixes the model, so no rule runs",
    "degree": "of a polynomial, or the order of a net's differences",
    "reach": "the most lattice steps that a net's differences may take",
    "constant": "the penalty constant",
    "levels": "the low and the high level, in the data's units",
    "exclude": "an image whose non-black pixels are ignored",
    "trace": 'a rough curve to snap to an edge, as "x,y x,y ..." or a CSV file; can be repeated',
    "mend": "a stroke that replaces the stretch of curve between its ends; can be repeated",
    "trace_width": "how far from a stroke, in pixels, its edge may lie",
    "trace_widths": "the same for each trace in turn",
    "trace_follows": "for each trace in turn: edge, line (a thin one), or exact (kept as drawn)",
    "trace_adds": "add the traces to the curves that are found without them",
    "delete": "drop the curve at this x and y; can be repeated",
    "side": "which side is the object; auto is the enclosed one",
    "texture": "fit local grain instead of brightness",
    "force": "give the best boundary even when the data show none",
    "cut": "for points, the probability at which the boundary is drawn",
    "holdout_share": "the share of the data that a hold-out rule keeps back",
    "folds": "for the rule vfold",
    "seed": "fixes every random draw",
    "marks": "an image: 1 on some of the object, 2 on some of the rest, 3 and up on further phases, else 0",
    "split": "a stroke that cuts the objects that it crosses; can be repeated",
    "start": "a mask or a label image from elsewhere, whose outlines are refined",
    "like": "fit as this project's image is: by its cue, what its marks taught, and its side",
    "reading": "one of the image's other readings, by the name that its note gives",
    "keep_margins": "fit borders, data bars and round fields of view as part of the scene",
    "min_area": "leave out objects of fewer pixels than this",
    "max_area": "leave out objects of more pixels than this",
    "drop_at_frame": "leave out objects that the frame or a margin cuts",
    "fill_holes": "count all that an object encloses as part of it",
    "names": "one for each front, from the top or the left, parted by commas",
    "page": "fit only this page of a stack, counted from 1",
    "channel": "auto, grey, red, green, blue, alpha, or a number from 1",
    "columns": "a table's x, y and label, by heading or by number from 1",
    "positive": "the label that counts as 1",
    "decimal": "a table's decimal mark",
    "line_colour": "of a figure's curves: a name, or #RRGGBB",
    "line_width": "of a figure's curves, in points",
    "numbers": "write regions' numbers and fronts' names on a figure",
    "band": "draw the 95%% band on a figure",
    "figure_crop": "the left, top, right and bottom of a figure, in pixels",
    "between": "the two fronts of --thickness; by default all neighbours",
    "histogram_of": "the column of --histogram; by default area",
}


def fit_parser() -> Parser:
    parser = Parser(
        prog="boundary-gui fit",
        allow_abbrev=False,
        usage="%(prog)s FILE... [options]",
        description="Fit images, stacks, folders, point tables or projects. With no output named, print the "
        "measurements. In a path, {stem} stands for each input's name and {page} for its page.",
    )
    parser.add_argument("files", nargs="+", metavar="FILE", help=argparse.SUPPRESS)
    group = parser.add_argument_group("output")
    for name, text in (
        ("--out", ".csv vertices, .svg, .geojson, .zip ImageJ ROIs, .png or .tif mask, .pdf figure, .json"),
        *((option(kind), text) for kind, text in EXPORTS.items()),
        ("--plot", "a measurement against time or frame, as .png or .pdf"),
        ("--series", "a CSV file of what that plot shows, with the frames that should be looked at"),
    ):
        group.add_argument(name, action="append", default=[], metavar="PATH", help=text)
    group.add_argument("--plot-column", type=_plotted, metavar="NAME", help=", ".join(PLOTTED))
    add_fields(group, Style, HELP)
    group.add_argument("--overwrite", action="store_true", help=OVERWRITE)

    group = parser.add_argument_group("the fit")
    text = "start from this project's settings and units"
    group.add_argument("--settings", type=parser.opening(inputs.project), metavar="PROJECT", help=text)
    strokes = {"type": parser.opening(inputs.strokes), "metavar": "STROKE", "action": "extend"}
    special: dict[str, dict[str, Any]] = {
        **dict.fromkeys(("trace", "mend", "split"), strokes),
        "geometry": {"choices": GEOMETRIES},
        "side": {"choices": SIDES},
        "names": {"type": names, "metavar": "NAME,..."},
        "exclude": {"type": parser.opening(inputs.mask), "metavar": "MASK"},
        "marks": {"type": parser.opening(inputs.marks), "metavar": "IMAGE"},
        "start": {"type": parser.opening(inputs.labels), "metavar": "IMAGE"},
        "like": {"type": parser.opening(inputs.learned), "metavar": "PROJECT"},
    }
    add_fields(group, Settings, HELP, **special)
    corners = ("LEFT", "TOP", "RIGHT", "BOTTOM")
    group.add_argument("--crop", nargs=4, type=int, metavar=corners, help="ignore all outside this box")
    group.add_argument("--oval", action="store_true", help="crop to the circle or ellipse that fills the box")

    group = parser.add_argument_group("reading")
    columns = {"type": names, "metavar": "X,Y,LABEL"}
    add_fields(group, Reading, HELP, columns=columns, decimal={"choices": ".,", "metavar": "MARK"})
    group.add_argument("--pixel-size", nargs="+", type=number, metavar="N", help="one size, or x and y")
    group.add_argument("--unit", metavar="NAME", help="of the pixel size, such as µm")

    group = parser.add_argument_group("many frames")
    text = "follow: a series keeps its cue and side, and traces follow their edges; alike: traces stay put; "
    group.add_argument("--link", choices=LINKS, help=text + "apart: each frame is fitted on its own")
    group.add_argument(
        "--traced-on", type=int, metavar="FRAME", help="the frame that the traces are drawn on"
    )
    text = "the time from frame to frame, in place of the files' own"
    group.add_argument("--interval", type=number, metavar="SECONDS", help=text)
    group.add_argument("--workers", type=int, metavar="N", help="how many processes; by default one a core")
    group.add_argument("--scheduler", metavar="ADDRESS", help="send the work to this Dask scheduler")
    return parser


def _plotted(name: str) -> str:
    if unchannelled(name) not in PLOTTED:
        raise argparse.ArgumentTypeError(f"choose from {', '.join(PLOTTED)}")
    return name
