"""`boundary-gui fit`: from the options to a batch, and from its table to what is printed and plotted."""

from __future__ import annotations

import math
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from ..engine.base import InputError
from ..engine.measures import Scale
from ..engine.settings import Settings
from ..files.batch import Batch
from ..files.batch.frames import list_frames, passed_over
from ..files.batch.job import Crop, Job
from ..files.batch.trend import trend_of
from ..files.document import Document, Edits
from ..files.plots.lines import plot_suffix, save_plot
from ..files.readers import Reading
from ..files.style import Style
from ..files.table import Row, Table
from .fit_options import EXPORTS, fit_parser
from .options import given
from .terminal import REFUSED, SOME_FAILED, complain, progress, write


def run(words: list[str]) -> int:
    parser = fit_parser()
    options = parser.parse_intermixed_args(words)
    _check(options)
    job = _job(options, parser.opened)
    batch = Batch(list_frames(options.files, job.page), job)
    if options.traced_on is not None and not 1 <= options.traced_on <= len(batch.frames):
        raise InputError(f"There is no frame {options.traced_on}: the inputs have {len(batch.frames)}.")
    for sentence in passed_over(options.files, batch.frames):
        complain(sentence)
    try:
        with progress():
            batch.fit(options.workers, options.scheduler)
    except (KeyboardInterrupt, InputError) as stop:
        if batch.shortfall and (batch.done or isinstance(stop, KeyboardInterrupt)):
            complain(batch.shortfall)
        if batch.done:
            _hand_over(batch.save(), job, options)
        raise
    return _hand_over(batch.save(), job, options)


def _check(options: Namespace) -> None:
    if options.workers is not None and options.workers < 1:
        raise InputError("--workers must be at least 1.")
    if options.interval is not None and not 0 < options.interval < math.inf:
        raise InputError("--interval must be a positive number of seconds.")
    if options.oval and not options.crop:
        raise InputError("--oval needs the box that it fills: give --crop too.")
    for path in options.plot:
        plot_suffix(path)
    for path in options.series:
        if Path(path).suffix.lower() != ".csv":
            raise InputError(f"The name {path} must end in .csv.")


def _job(options: Namespace, opened: list[str]) -> Job:
    """The options over the project of `--settings`, or over the defaults."""
    base = options.settings or Document()
    settings, reading, style = (given(options, kind) for kind in (Settings, Reading, Style))
    styled = replace(base.style, **style)  # which checks them
    recipe = vars(base.recipe).keys() - vars(Edits()).keys()
    lent = [*recipe, "channel"] if options.settings else []  # to inputs that are projects
    return Job(
        replace(base.recipe, **settings),
        _scale(options.pixel_size, options.unit) or base.scale,
        replace(base.reading, **reading),
        outputs=[
            *((None, path) for path in options.out),
            *((kind, path) for kind in EXPORTS for path in getattr(options, kind)),
        ],
        page=reading.get("page"),
        crop=options.crop and Crop(options.crop, options.oval),
        overrides=(*lent, *settings, *reading),
        protect=(*opened, *filter(None, [base.source])),
        reserved=(*options.plot, *options.series),
        overwrite=options.overwrite,
        edits=Job.of(base).edits,
        style=vars(styled) if options.settings else style,
        link=options.link or base.link,
        traced_on=options.traced_on or (1 if "trace" in settings else base.traced_on),
        interval=options.interval or base.interval,
    )


def _scale(sizes: list[float] | None, unit: str | None) -> Scale | None:
    if sizes is None and unit is None:
        return None
    if sizes is None or unit is None or len(sizes) > 2:
        raise InputError("Give --pixel-size (one number, or one for x and one for y) and --unit together.")
    return Scale(sizes[0], sizes[-1], unit)


def _hand_over(table: Table, job: Job, options: Namespace) -> int:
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

    if job.outputs or job.reserved:
        write("".join(told(row) + "\n" for row in firsts if row["status"] != "failed"))
    else:
        write(table.text())
    for row in failed:
        complain(told(row))
    if len(failed) == len(firsts):
        return REFUSED
    if options.plot or options.series:
        trend = trend_of(table, options.plot_column)
        for path in options.plot:
            save_plot(path, trend.plot)
        for path in options.series:
            trend.table.save(path)
        write("".join(f"Look at frame {frame}: {flag}\n" for frame, flag in trend.flags.items()))
        write("".join(f"Rate of {trend.column}: {rate}\n" for rate in trend.rates))
    return SOME_FAILED if failed else 0
