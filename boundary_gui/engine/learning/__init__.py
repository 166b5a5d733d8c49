"""Dividing an image into phases, as taught by a few strokes.

`teach` lets classifiers compete on held-out strokes, and returns a `Lesson`. `divide` applies a lesson to an
image, with or without strokes of its own. `peeling` then says in what order the phases are parted, and on
what cue each final curve is best placed.

Planes are (rows, columns, channels). Marks are (rows, columns): 0 unmarked, 1 on the object, 2 on the rest,
3 and up on further phases.
"""

from ..lessons import Classifier, Lesson
from .division import Phases, divide
from .edges import Placement, among, edge, peeling
from .lesson import Example, teach

__all__ = [
    "Classifier",
    "Example",
    "Lesson",
    "Phases",
    "Placement",
    "among",
    "divide",
    "edge",
    "peeling",
    "teach",
]
