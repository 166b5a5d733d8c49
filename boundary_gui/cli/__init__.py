"""The command line: open the window, fit files, or run a study."""

from __future__ import annotations

import logging
import multiprocessing
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from ..engine.base import InputError
from .options import Parser
from .terminal import INTERRUPTED, REFUSED, complain, write

COMMANDS = ("fit", "study")  # each is a module with `run(words) -> status`


def main(arguments: Sequence[str] | None = None) -> int:
    multiprocessing.freeze_support()  # in a frozen build, a batch's workers start here too
    words = list(sys.argv[1:] if arguments is None else arguments)
    try:
        if not words or words[0] not in COMMANDS:
            return _window(words)
        logging.basicConfig(handlers=[logging.NullHandler()])  # decoders would add their own lines
        logging.captureWarnings(True)
        return int(import_module(f"{__name__}.{words[0]}").run(words[1:]))
    except InputError as error:
        complain(str(error))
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

        write(f"boundary-gui {version('boundary-gui')}\n")
        return 0
    if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"} & os.environ.keys():
        raise InputError("There is no display to open the window on; 'boundary-gui fit' needs none.")
    from ..ui.app import run

    return run(options.file)
