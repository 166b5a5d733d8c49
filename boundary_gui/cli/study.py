"""`boundary-gui study`: the risk of each rule, over repeated simulations."""

from __future__ import annotations

from pathlib import Path

from ..engine import study
from ..engine.base import InputError
from ..engine.registry import FAMILIES, RULES
from ..engine.simulation import SHAPES
from ..files.atomic import refuse_unwritable
from ..files.authorship import refuse_foreign
from ..files.plots.lines import save_plot
from ..files.plots.study import study_plot, study_table
from .options import OVERWRITE, Parser, add_fields, given
from .terminal import progress, write

HELP = {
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
    "seed": "fixes every random draw",
}


def run(words: list[str]) -> int:
    parser = Parser(
        prog="boundary-gui study",
        description="Repeat a simulated scene over sample sizes or margins, and print each rule's risk.",
    )
    add_fields(parser, study.Study, HELP, vary={"choices": ("size", "margin")})
    text = "the table as .csv, or the plot as .png or .pdf; can be repeated"
    parser.add_argument("--out", action="append", default=[], type=Path, metavar="PATH", help=text)
    parser.add_argument("--overwrite", action="store_true", help=OVERWRITE)
    options = parser.parse_args(words)
    for path in options.out:
        if path.suffix.lower() not in (".csv", ".png", ".pdf"):
            raise InputError(f"The name {path} must end in .csv, .png or .pdf.")
    refuse_unwritable(options.out)
    if not options.overwrite:
        refuse_foreign(options.out)
    with progress():
        outcome = study.run(study.Study(**given(options, study.Study)))
    table = study_table(outcome)
    write(table.text())
    for path in options.out:
        if path.suffix.lower() == ".csv":
            table.save(path)
        else:
            save_plot(path, study_plot(outcome))
    return 0
