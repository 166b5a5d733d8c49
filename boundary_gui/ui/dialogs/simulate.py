"""Asking which scene to simulate."""

from __future__ import annotations

from PySide6.QtWidgets import QWidget

from ...engine import simulation
from ...engine.simulation import SHAPES, Noise
from ...files.document import Document
from ..state.examples import POINTS, POINTS_NOISE, POINTS_SIZE, blank
from ..state.specimens import SIZE
from ..widgets.controls import Dropdown, Form, label
from ..widgets.layout import holding, row
from ..widgets.numbers import NumberBox
from ..widgets.prompts import ask_form

SIDES = (8, 8192)  # pixels along a side of a new drawing


def ask_scene(parent: QWidget) -> Document | None:
    shape = Dropdown({None: "Nothing: I will draw"} | {name: name.capitalize() for name in SHAPES})
    shape.display("wave")
    kind = Dropdown({None: "An image", POINTS: "Labelled points"})
    width, height = (NumberBox(name, whole=True, limits=SIDES) for name in ("Width", "Height"))
    width.display(SIZE[1])
    height.display(SIZE[0])
    size = holding(row(width, label("×", "faint"), height, label("pixels", "faint")))
    kind.chosen.connect(lambda count: size.setEnabled(count is None))
    if not ask_form(parent, "Simulate", Form(("Shape", shape), ("Seen as", kind), ("Size", size))):
        return None
    pixels = POINTS_SIZE if kind.value else (height.value, width.value)
    drawing = blank(pixels) if shape.value is None else simulation.region(shape.value, pixels)
    return Document(drawing=drawing, noise=POINTS_NOISE if kind.value else Noise(), count=kind.value)
