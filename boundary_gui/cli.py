"""The command line: open the window, fit files, or run a study."""

from __future__ import annotations

import argparse
import logging
import multiprocessing
import os
import re
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NoReturn

from .engine.base import InputError
from .engine.measures import Scale
from .engine.progress import watching
from .engine.registry import FAMILIES, RULES
from .engine.settings import GEOMETRIES, SIDES, Settings
from .engine.simulation import SHAPES
from .files import options as kinds
from .files.atomic import refuse_unwritable
from .files.authorship import refuse_foreign
from .files.command import option
from .files.document import LINKS, Document, Edits
from .files.plot import plot_suffix, save_plot
from .files.project import load_project
from .files.readers import Reading
from .files.series import PLOTTED, trend_of
from .files.style import Style
from .files.table import Row, Table, unchannelled
from .files.teaching import taught

SOME_FAILED, REFUSED, INTERRUPTED = 1, 2, 130  # exit statuses

EXPORTS = {  # those that have an option of their own
    "measurements": "a CSV file; one table for all the inputs unless the path has {stem}",
    "totals": "the same for the count, area and area fraction of the objects and of each phase",
    "thickness": "along the layers: a .csv with a row for each column of pixels, or a plot as .png or .pdf",
    "real_vertices": "the boundary as a CSV file in real units",
    "labels": "a .tif in which each pixel has its region's number",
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
    "numbers": "write the numbers of regions and fronts on a figure",
    "band": "draw the 95%% band on a figure",
    "figure_crop": "the left, top, right and bottom of a figure, in pixels",
    "between": "the two fronts of --thickness; by default all neighbours",
    "histogram_of": "the column of --histogram; by default area",
    "overwrite": "replace files that Boundary did not write",
}
STUDY_HELP = {
    "shape": ", ".join(SHAPES),
    "vary": "the sample size, or the margin h with levels (1 - h)/2 and (1 + h)/2",
    "values": "the images' sides, the numbers of points, or the margins",
    "family": ", ".join(FAMILIES),
    "rules": ", ".join(RULES),
    "levels": "while the size varies",
    "side": "while the margin varies: the image's side, or the root of the number of points",
    "points": "scattered points instead of images; usual when the margin varies",
    "soft": "the mean passes smoothly from one level to the other",
    "repeats": "draws at each value",
    "seed": HELP["seed"],
}


class Parser(argparse.ArgumentParser):
    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._negative_number_matcher = re.compile(r"-[.,]?\d")  # or -1e3 and -0,5 are taken for options

    def error(self, message: str) -> NoReturn:
        raise InputError(message)


def main(arguments: Sequence[str] | None = None) -> int:
    multiprocessing.freeze_support()  # in a frozen build, a batch's workers start here too
    words = list(sys.argv[1:] if arguments is None else arguments)
    commands = {"fit": _fit, "study": _study}
    try:
        if words and words[0] in commands:
            logging.basicConfig(handlers=[logging.NullHandler()])  # decoders would add their own lines
            logging.captureWarnings(True)
            return commands[words[0]](words[1:])
        return _window(words)
    except InputError as error:
        _say(f"boundary-gui: {error}")
        return REFUSED
    except KeyboardInterrupt:
        return INTERRUPTED


def _window(words: list[str]) -> int:
    parser = Parser(
        prog="boundary-gui",
        usage="%(prog)s [FILE]\n       %(prog)s fit FILE... [options]\n       %(prog)s study [options]",
        description="Find the boundary in a noisy image. Without a command, open the window.",
        epilog="'boundary-gui fit --help' and 'boundary-gui study --help' list the commands' options.",
    )
    parser.add_argument("file", nargs="?", metavar="FILE", help="an image, a table of points, or a project")
    parser.add_argument("--version", action="store_true", help="print the version")
    options = parser.parse_args(words)
    if options.version:
        from importlib.metadata import version

        _print(f"boundary-gui {version('boundary-gui')}\n")
        return 0
    if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"} & os.environ.keys():
        raise InputError("There is no display to open the window on; 'boundary-gui fit' needs none.")
    from .ui.app import run

    return run(options.file)


def _fit_parser() -> Parser:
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
    kinds.add_fields(group, Style, HELP)
    group.add_argument("--overwrite", action="store_true", help=HELP["overwrite"])

    group = parser.add_argument_group("the fit")
    group.add_argument("--settings", metavar="PROJECT", help="start from this project's settings and units")
    special = {
        "names": {"type": kinds.names, "metavar": "NAME,..."},
        "marks": {"type": kinds.marks, "metavar": "IMAGE"},
        "start": {"type": kinds.labels, "metavar": "IMAGE"},
        "like": {"type": kinds.learned, "metavar": "PROJECT"},
    }
    kinds.add_fields(
        group, Settings, HELP, geometry={"choices": GEOMETRIES}, side={"choices": SIDES}, **special
    )
    corners = ("LEFT", "TOP", "RIGHT", "BOTTOM")
    group.add_argument("--crop", nargs=4, type=int, metavar=corners, help="ignore all outside this box")

    group = parser.add_argument_group("reading")
    columns = {"type": kinds.names, "metavar": "X,Y,LABEL"}
    kinds.add_fields(group, Reading, HELP, columns=columns, decimal={"choices": ".,", "metavar": "MARK"})
    group.add_argument("--pixel-size", nargs="+", type=kinds.number, metavar="N", help="one size, or x and y")
    group.add_argument("--unit", metavar="NAME", help="of the pixel size, such as µm")

    group = parser.add_argument_group("many frames")
    text = "follow: a series keeps its cue and side, and traces follow their edges; alike: traces stay put; "
    group.add_argument("--link", choices=LINKS, help=text + "apart: each frame is fitted on its own")
    group.add_argument(
        "--traced-on", type=int, metavar="FRAME", help="the frame that the traces are drawn on"
    )
    text = "the time from frame to frame, in place of the files' own"
    group.add_argument("--interval", type=kinds.number, metavar="SECONDS", help=text)
    group.add_argument("--workers", type=int, metavar="N", help="how many processes; by default one a core")
    group.add_argument("--scheduler", metavar="ADDRESS", help="send the work to this Dask scheduler")
    return parser


def _fit(words: list[str]) -> int:
    from .files.batch import Batch, Job
    from .files.frames import list_frames

    options = _fit_parser().parse_intermixed_args(words)
    if options.workers is not None and options.workers < 1:
        raise InputError("--workers must be at least 1.")
    if options.interval is not None and not 0 < options.interval < float("inf"):
        raise InputError("--interval must be a positive number of seconds.")
    base = taught(load_project(options.settings)) if options.settings else Document()
    settings, reading = kinds.given(options, Settings), kinds.given(options, Reading)
    # A mask or a stroke that was read from a file makes that file an input too.
    named = (
        word.partition("=")[2] or after for word, after in zip(words, [*words[1:], ""]) if _names_input(word)
    )
    protect = (*named, *filter(None, [base.source]))
    recipe = vars(base.recipe).keys() - vars(Edits()).keys()
    lent = [*recipe, "channel"] if options.settings else []  # to inputs that are projects
    style = kinds.given(options, Style)
    checked = replace(base.style, **style)
    job = Job(
        replace(base.recipe, **settings),
        _scale(options.pixel_size, options.unit) or base.scale,
        replace(base.reading, **reading),
        outputs=[
            *((None, path) for path in options.out),
            *((kind, path) for kind in EXPORTS for path in getattr(options, kind)),
        ],
        page=reading.get("page"),
        crop=options.crop,
        overrides=(*lent, *settings, *reading),
        protect=protect,
        reserved=(*options.plot, *options.series),
        overwrite=options.overwrite,
        edits=Job.of(base).edits,
        style=vars(checked) if options.settings else style,
        link=options.link or base.link,
        traced_on=options.traced_on or (1 if "trace" in settings else base.traced_on),
        interval=options.interval or base.interval,
    )
    for path in options.plot:
        plot_suffix(path)
    for path in options.series:
        if Path(path).suffix.lower() != ".csv":
            raise InputError(f"The name {path} must end in .csv.")
    batch = Batch(list_frames(options.files, job.page), job)
    if options.traced_on is not None and not 1 <= options.traced_on <= len(batch.frames):
        raise InputError(f"There is no frame {options.traced_on}: the inputs have {len(batch.frames)}.")
    try:
        with _progress():
            batch.fit(options.workers, options.scheduler)
    except (KeyboardInterrupt, InputError) as stop:
        if batch.shortfall and (batch.done or isinstance(stop, KeyboardInterrupt)):
            _say(f"boundary-gui: {batch.shortfall}")
        if batch.done:
            _hand_over(batch.save(), options)
        raise
    return _hand_over(batch.save(), options)


def _hand_over(table: Table, options: argparse.Namespace) -> int:
    """Print and plot a batch's results, and return the exit status."""
    firsts = [row for row in table.rows if "note" in row]  # a frame's first row has its note
    failed = [row for row in firsts if row["status"] == "failed"]
    if len(failed) == len(firsts) == 1:
        raise InputError(failed[0]["note"])
    stacks = {row["file"] for row in firsts if row["page"] > 1}

    def told(row: Row) -> str:
        if row["file"] not in stacks and row["note"].startswith(row["file"] + " "):
            return str(row["note"])
        return ("{file}, page {page}: {note}" if row["file"] in stacks else "{file}: {note}").format(**row)

    if options.out or any(getattr(options, kind) for kind in EXPORTS) or options.plot or options.series:
        _print("".join(told(row) + "\n" for row in firsts if row["status"] != "failed"))
    else:
        _print(table.text())
    for row in failed:
        _say(f"boundary-gui: {told(row)}")
    if len(failed) == len(firsts):
        return REFUSED
    if options.plot or options.series:
        trend = trend_of(table, options.plot_column)
        for path in options.plot:
            save_plot(path, trend.plot)
        for path in options.series:
            trend.table.save(path)
        _print("".join(f"Look at frame {frame}: {flag}\n" for frame, flag in trend.flags.items()))
        _print("".join(f"Rate of {trend.column}: {rate}\n" for rate in trend.rates))
    return SOME_FAILED if failed else 0


def _plotted(name: str) -> str:
    if unchannelled(name) not in PLOTTED:
        raise argparse.ArgumentTypeError(f"choose from {', '.join(PLOTTED)}")
    return name


def _names_input(word: str) -> bool:
    return word.partition("=")[0] in (
        "--exclude",
        "--trace",
        "--mend",
        "--settings",
        "--marks",
        "--like",
        "--split",
        "--start",
    )


def _scale(sizes: list[float] | None, unit: str | None) -> Scale | None:
    if sizes is None and unit is None:
        return None
    if sizes is None or unit is None or len(sizes) > 2:
        raise InputError("Give --pixel-size (one number, or one for x and one for y) and --unit together.")
    return Scale(sizes[0], sizes[-1], unit)


def _study(words: list[str]) -> int:
    from .engine.study import Study, run
    from .files.study import study_plot, study_table

    parser = Parser(
        prog="boundary-gui study",
        description="Repeat a simulated scene over sample sizes or margins, and print each rule's risk.",
    )
    kinds.add_fields(parser, Study, STUDY_HELP, vary={"choices": ("size", "margin")})
    text = "the table as .csv, or the plot as .png or .pdf; can be repeated"
    parser.add_argument("--out", action="append", default=[], type=Path, metavar="PATH", help=text)
    parser.add_argument("--overwrite", action="store_true", help=HELP["overwrite"])
    options = parser.parse_args(words)
    for path in options.out:
        if path.suffix.lower() not in (".csv", ".png", ".pdf"):
            raise InputError(f"The name {path} must end in .csv, .png or .pdf.")
    refuse_unwritable(options.out)
    if not options.overwrite:
        refuse_foreign(options.out)
    with _progress():
        outcome = run(Study(**kinds.given(options, Study)))
    table = study_table(outcome)
    _print(table.text())
    for path in options.out:
        if path.suffix.lower() == ".csv":
            table.save(path)
        else:
            save_plot(path, study_plot(outcome))
    return 0


@contextmanager
def _progress() -> Iterator[None]:
    """Show the share done on a terminal, and wipe it afterwards. Ctrl+C acts when the work next reports."""
    shown = ""

    def show(done: float | None, _: object) -> None:
        nonlocal shown
        if interrupted.is_set():
            raise KeyboardInterrupt
        if done and sys.stderr and sys.stderr.isatty() and (text := f"{done:4.0%}") != shown:
            shown = text
            print(text, end="\r", file=sys.stderr, flush=True)

    try:
        with _holding_interrupt() as interrupted, watching(show):
            yield
    finally:
        if shown:
            print(" " * len(shown), end="\r", file=sys.stderr)


@contextmanager
def _holding_interrupt() -> Iterator[threading.Event]:
    """Note the first Ctrl+C instead of raising it just anywhere, which can leave a pool's lock held."""
    interrupted, usual = threading.Event(), signal.default_int_handler

    def note(*_: object) -> None:
        interrupted.set()
        signal.signal(signal.SIGINT, usual)

    heeded = (
        threading.current_thread() is threading.main_thread() and signal.getsignal(signal.SIGINT) is usual
    )
    if heeded:
        signal.signal(signal.SIGINT, note)
    try:
        yield interrupted
    finally:
        if heeded:
            signal.signal(signal.SIGINT, usual)


def _print(text: str) -> None:
    """A console may lack the letters of a file's name, and a windowed build has no console."""
    if sys.stdout:
        encoding = sys.stdout.encoding or "utf-8"
        try:
            print(text.encode(encoding, "replace").decode(encoding), end="", flush=True)
        except BrokenPipeError:  # the reader has seen enough, as `head` does
            sys.stdout = None


def _say(line: str) -> None:
    if sys.stderr:
        print(" ".join(line.splitlines()), file=sys.stderr)
