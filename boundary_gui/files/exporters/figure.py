"""The figure, for a file or a notebook: the data, the curves, their band, and a scale."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from matplotlib import colormaps
from matplotlib.collections import LineCollection, PathCollection, PolyCollection
from matplotlib.colors import to_rgba_array
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.path import Path
from matplotlib.patheffects import withStroke
from matplotlib.text import Text
from matplotlib.textpath import TextPath
from matplotlib.transforms import IdentityTransform, ScaledTranslation

from ...engine.base import Array, InputError
from ...engine.evidence.points import Points
from ...engine.measures import Scale
from ...engine.measures.tags import tags
from ...engine.result import Fit
from ..colour import true_colours
from ..document import Document
from ..picture import Picture
from ..plots.lines import round_below
from ..plots.page import COLOURS, CURVE, INK, WIDTH, label, page

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Box: TypeAlias = tuple[int, int, int, int]  # left, top, right and bottom, in pixels
Span: TypeAlias = tuple[float, float]  # the values shown as black and as white

MARGIN, FOOT, NARROWEST = 0.08, 0.28, 2.5  # inches: round an image, under it, and of a page with its bar
POINTS_HEIGHT = 4.6  # inches
BAR_DROP, BAR_WIDTH, BAR_GAP = 9, 3, 5  # points: below the image, thick, and before its label
BAR_SHARE = 1 / 4  # of the image's width, at most
LINE_WIDTHS = (0.3, 0.9)  # points
FEW_CURVES = 100  # beyond these the line thins, as the objects shrink
NUMBER_SIZES, NUMBER_CASING = (2.5, 7), 0.2  # points, by the size of the region; and the share that is casing
DIGIT_WIDTH, DIGIT_HEIGHT = 0.636, 0.729  # of the size, in DejaVu Sans, which comes with matplotlib
BAND_OPACITY = 0.35
FINEST = 2000  # pixels along a side; a larger image is averaged down to what print can show
COARSE = 500  # pixels along a side; up to here each is drawn as a square, and beyond it they are smoothed
CLIPPED = 0.1  # per cent of the pixels left black and left white, so that a hot pixel sets no scale
SAMPLED = 200_000  # pixels, enough to find those
MOST_POINTS = 50_000  # more are thinned evenly, since they would only cover each other
MOST_VECTORS = 5000  # more dots are a bitmap in a PDF, which would be slow to open
DOT_ROOM = 0.01  # of each axis, left free so that no dot is cut
DOT_WIDTHS, DOTS_ACROSS = (0.6, 3.5), 100  # points: of a dot, and of a row of them if they stood in a square


def render(document: Document, fit: Fit, suffix: str) -> bytes:
    return page(lambda figure: fill(figure, document, fit), suffix)


def fill(figure: Figure, document: Document, fit: Fit) -> Axes:
    """Size an empty figure for the data, and draw on it."""
    if document.has_points:
        figure.set_size_inches(WIDTH, POINTS_HEIGHT)
        figure.set_layout_engine("constrained")
        return draw(figure.add_subplot(), document, fit)
    left, top, right, bottom = _box(document, fit)
    extent = np.array([(right - left) * document.units.x, (bottom - top) * document.units.y])
    width, height = extent / extent.max() * (WIDTH - 2 * MARGIN)
    across, up = max(width + 2 * MARGIN, NARROWEST), height + MARGIN + FOOT
    figure.set_size_inches(across, up)
    box = (1 - width / across) / 2, FOOT / up, width / across, height / up
    return draw(figure.add_axes(box), document, fit)


def draw(ax: Axes, document: Document, fit: Fit) -> Axes:
    """Draw in the curves' own coordinates. With no `span`, black and white are left to the data."""
    if isinstance(sample := document.sample, Points):
        _points(ax, sample)
    else:
        colours = true_colours(document.data) if isinstance(document.data, Picture) else None
        box = _box(document, fit)
        _image(ax, sample if colours is None else colours, box, document.units, document.span)
        _scale_bar(ax, box, document.units)
    style = document.style
    colour = style.line_colour or (INK if document.has_points else CURVE)
    bands = fit.ribbons if style.band and not fit.doubt else []
    width = max(LINE_WIDTHS[0], LINE_WIDTHS[1] * np.sqrt(FEW_CURVES / max(len(fit.curves), FEW_CURVES)))
    lines = LineCollection(
        [curve.xy for curve in fit.curves], colors=colour, linewidths=style.line_width or width
    )
    lines.set(joinstyle="round", capstyle="round")
    ax.add_collection(PolyCollection(bands, facecolors=colour, linewidths=0, alpha=BAND_OPACITY), False)
    ax.add_collection(lines, autolim=False)
    if style.numbers:
        _numbers(ax, fit)
    return ax


def _box(document: Document, fit: Fit) -> Box:
    """The part of an image that is shown."""
    (rows, columns), crop, exclude = fit.shape, document.style.figure_crop, fit.settings.exclude
    if crop is None and exclude is not None:
        x, y = (np.flatnonzero(~exclude.all(axis)) for axis in (0, 1))
        crop = x[0], y[0], x[-1] + 1, y[-1] + 1
    corners = np.clip(np.round((0, 0, columns, rows) if crop is None else crop), 0, (columns, rows) * 2)
    left, top, right, bottom = corners.astype(int).tolist()
    if left == right or top == bottom:
        raise InputError("The figure's crop holds none of the image.")
    return left, top, right, bottom


def _numbers(ax: Axes, fit: Fit) -> None:
    """White, in a dark casing. Regions may be thousands, so their numbers are one collection of outlines."""
    found, (x0, x1), (y0, y1) = tags(fit), sorted(ax.get_xlim()), sorted(ax.get_ylim())
    letters = np.maximum(list(map(len, found.texts)), 2)
    sizes = np.clip(found.room * 72 * WIDTH / max(x1 - x0, y1 - y0) / letters, *NUMBER_SIZES)
    shown = np.flatnonzero(((found.xy > (x0, y0)) & (found.xy < (x1, y1))).all(axis=1))
    regions, fronts = np.split(shown, [np.searchsorted(shown, len(found.polygons))])
    paths = [_numeral(found.texts[k]) for k in regions]
    for colour, widths in ((INK, NUMBER_CASING * sizes[regions]), ("white", 0)) if paths else ():
        numbers = PathCollection(paths, sizes[regions] ** 2, offsets=found.xy[regions], color=colour)
        numbers.set(linewidth=widths, joinstyle="round", zorder=Text.zorder)
        numbers.set(offset_transform=ax.transData, transform=IdentityTransform())
        ax.add_collection(numbers, autolim=False)
    for k in fronts:
        casing = withStroke(linewidth=NUMBER_CASING * sizes[k], foreground=INK)
        x, y = found.xy[k]
        name = ax.text(x, y, found.texts[k], size=sizes[k], color="white", ha="center", va="center")
        name.set(path_effects=[casing], parse_math=False)


def _numeral(digits: str) -> Path:
    """Their outlines at a size of 1, about the origin."""
    glyphs = [_digit(digit) for digit in digits]
    lefts = DIGIT_WIDTH * (np.arange(len(digits)) - len(digits) / 2)
    vertices = [glyph.vertices + np.array((left, -DIGIT_HEIGHT / 2)) for glyph, left in zip(glyphs, lefts)]
    return Path(np.concatenate(vertices), np.concatenate([glyph.codes for glyph in glyphs]))


@cache
def _digit(digit: str) -> Any:
    return TextPath((0, 0), digit, size=1, prop=FontProperties(family="DejaVu Sans"))


def _image(ax: Axes, values: Array, box: Box, scale: Scale, span: Span | None) -> None:
    left, top, right, bottom = box
    values = values[top:bottom, left:right]
    rows, columns = values.shape[:2]
    shown = _reduced(values)
    black, white = span or _usual_span(shown)
    if shown.ndim == 3:
        black = black if span else min(black, 0)  # a black above zero would change the hues
        shown = np.nan_to_num(np.clip((shown.astype(np.float32) - black) / (white - black), 0, 1), nan=1)
    ax.imshow(
        shown,
        colormaps["gray" if black < white else "gray_r"].with_extremes(bad="white"),
        vmin=min(black, white),
        vmax=max(black, white),
        origin="upper",
        extent=(left, right, bottom, top),
        aspect=scale.y / scale.x,  # true to shape in real units
        interpolation="none" if max(rows, columns) <= COARSE else "hanning",
        interpolation_stage="data",
    )
    ax.set_axis_off()


def _reduced(values: Array) -> Array:
    values = values.view(np.uint8) if values.dtype == bool else values
    for axis in (0, 1):
        if (length := values.shape[axis]) > FINEST:
            starts = np.arange(FINEST) * length // FINEST
            counts = (
                np.diff(starts, append=length).astype(np.float32).reshape(-1, *[1] * (values.ndim - 1 - axis))
            )
            values = np.add.reduceat(values, starts, axis, np.result_type(values.dtype, np.float32)) / counts
    return values


def _usual_span(values: Array) -> Span:
    known = values[np.isfinite(values)]
    if not known.size or known.min() == known.max():  # a blank image is black
        level = float(known[0]) if known.size else 0
        return level, level + 1 + abs(level)
    some = known[:: known.size // SAMPLED + 1]
    low, high = np.percentile(some, (CLIPPED, 100 - CLIPPED), method="nearest")
    return (float(low), float(high)) if low < high else (float(known.min()), float(known.max()))


def _scale_bar(ax: Axes, box: Box, scale: Scale) -> None:
    """A round length under the image's left corner. A tall image counts as half as wide as it is high."""
    left, top, right, bottom = box
    width, height = (right - left) * scale.x, (bottom - top) * scale.y
    length = round_below(BAR_SHARE * max(width, height / 2))
    below = ax.get_xaxis_transform() + ScaledTranslation(0, -BAR_DROP / 72, ax.figure.dpi_scale_trans)
    end = left + length / scale.x
    bar = Line2D([left, end], [0, 0], color=INK, linewidth=BAR_WIDTH, solid_capstyle="butt")
    ax.add_artist(bar).set(transform=below, clip_on=False)
    ax.annotate(
        f"{length:g} {scale.unit}",
        (end, 0),
        (BAR_GAP, 0),
        xycoords=below,
        textcoords="offset points",
        verticalalignment="center",
        parse_math=False,
    )


def _points(ax: Axes, points: Points) -> None:
    """In random order, so that neither label hides the other."""
    kept = np.random.default_rng(0).choice(len(points.x), min(len(points.x), MOST_POINTS), replace=False)
    width = np.clip(DOTS_ACROSS / np.sqrt(len(kept)), *DOT_WIDTHS)
    colours = to_rgba_array(COLOURS[:2])[points.label[kept].astype(int)]
    many = len(kept) > MOST_VECTORS
    ax.scatter(points.x[kept], points.y[kept], width**2, colours, linewidths=0, rasterized=many)
    ax.margins(DOT_ROOM)
    label(ax, "x", "y")
    keys = [
        Line2D(
            [], [], color=COLOURS[k], marker="o", markersize=DOT_WIDTHS[1], linestyle="", label=f"label {k}"
        )
        for k in (0, 1)
    ]
    ax.legend(handles=keys, loc="lower right", bbox_to_anchor=(1, 1), ncols=2, frameon=False, borderpad=0)
