"""The page that matplotlib draws a figure or a plot on, as PNG or PDF. It needs no display."""

from __future__ import annotations

import io
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from ...engine.progress import report
from ..authorship import SOFTWARE, signed_png

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
CURVE = "#E69F00"  # shows on black, white and grey alike
INK = "#000000"
WIDTH = 5.0  # inches, which suits a journal's page
DPI = 300
STYLE = {
    "font.size": 8,
    "axes.titlesize": 9,
    **dict.fromkeys(("axes.linewidth", "xtick.major.width", "ytick.major.width"), 0.6),
    "pdf.fonttype": 42,  # TrueType, which editors can change and publishers accept
}
PLAIN_POWERS = (-5, 8)  # of ten, between which ticks are written out in full

_drawing = threading.Lock()  # matplotlib's style and fonts are shared by all threads


def page(draw: Callable[[Figure], object], suffix: str) -> bytes:
    """The file of what `draw` puts on an empty figure, whatever style the user has given matplotlib."""
    from matplotlib import style
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    with _drawing, style.context(["default", STYLE]):
        draw(figure := Figure(dpi=DPI))
        report()
        if suffix == ".pdf":
            figure.savefig(
                stream := io.BytesIO(), format="pdf", metadata={"Creator": SOFTWARE, "CreationDate": None}
            )
            return stream.getvalue()
        canvas: Any = FigureCanvasAgg(figure)
        canvas.draw()
        return signed_png(np.asarray(canvas.buffer_rgba())[..., :3], dpi=(DPI, DPI), compress_level=1)


def label(ax: Axes, x: str, y: str) -> None:
    """Name linear axes, with ticks that need no offset added. A name may hold a user's unit, such as $."""
    ax.set_xlabel(x, parse_math=False)
    ax.set_ylabel(y, parse_math=False)
    ax.ticklabel_format(useOffset=False, scilimits=PLAIN_POWERS)
