"""Choosing how a figure looks, beside a preview of it."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QCheckBox, QWidget

from ...files.exporters import EXPORTERS
from ...files.plots.page import COLOURS
from ...files.style import WIDEST_LINE, Style
from ..canvas.layers import Layers
from ..state.worker import Worker
from ..widgets.controls import Dropdown, Form, label
from ..widgets.layout import column, dress, holding, row
from ..widgets.numbers import NumberBox
from ..widgets.prompts import ask_form

PREVIEW = QSize(520, 480)
THINNEST = 0.05  # points, a fifth of a dot at the figure's resolution
INKS = dict(zip(COLOURS, ("Blue", "Red", "Green", "Pink", "Orange", "Sky blue")))
INKS |= {"#F0E442": "Yellow", "#FFFFFF": "White", "#000000": "Black"}


class FigureForm(QWidget):
    def __init__(self, layers: Layers) -> None:
        super().__init__()
        session, self.span = layers.session, layers.look.span
        style = self.chosen = session.document.style
        self.result = session.result()
        self.worker = Worker(session)  # not the form's, which a preview may outlast
        self.preview = label("Drawing…", "faint", wrap=True)
        self.preview.setFixedSize(PREVIEW)
        self.preview.setAlignment(Qt.AlignmentFlag.AlignCenter)
        kept = {style.figure_crop: "As last time"} if style.figure_crop else {}
        self.crop = Dropdown({None: "All that is fitted", layers.visible: "As in the window"} | kept)
        own = {style.line_colour: style.line_colour} if style.line_colour else {}
        self.colour = Dropdown({None: "Auto", **own, **INKS})
        self.thickness = NumberBox("Line width", optional=True, limits=(THINNEST, WIDEST_LINE))
        self.numbers = dress(QCheckBox("Numbers"), checked=style.numbers)
        self.band = dress(QCheckBox("95% band"), checked=style.band)
        self.crop.display(style.figure_crop)
        self.crop.setMinimumContentsLength(15)
        self.colour.display(style.line_colour)
        self.thickness.display(style.line_width)
        width = holding(row(self.thickness, label("pt", "faint")))
        form = Form(
            ("Show", self.crop),
            ("Colour", self.colour),
            ("Line width", width),
            ("", self.numbers),
            ("", self.band),
        )
        form.setRowVisible(self.crop, bool(session.scene and session.scene.raster))
        self.setLayout(row(self.preview, column(form, None), spacing=16))
        for field, signal in (
            ("figure_crop", self.crop.chosen),
            ("line_colour", self.colour.chosen),
            ("line_width", self.thickness.entered),
            ("numbers", self.numbers.toggled),
            ("band", self.band.toggled),
        ):
            signal.connect(partial(self._set, field))
        self._draw()

    def _set(self, field: str, value: Any) -> None:
        self.chosen = replace(self.chosen, **{field: value})
        self._draw()

    def _draw(self) -> None:
        result, span, style = self.result, self.span, self.chosen

        def work() -> bytes:
            document, fit = result()
            return EXPORTERS["figure_png"].render(replace(document, span=span, style=style), fit)

        self.worker.cancel()
        self.worker.submit(work, self._show, lambda error: self.preview.setText(str(error)))

    def _show(self, content: bytes) -> None:
        (page := QPixmap()).loadFromData(content)
        ratio = self.devicePixelRatioF()
        page = page.scaled(
            PREVIEW * ratio, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
        )
        page.setDevicePixelRatio(ratio)
        self.preview.setPixmap(page)


def ask_figure(parent: QWidget, layers: Layers) -> Style | None:
    form = FigureForm(layers)
    accepted = ask_form(parent, "Figure", form)
    form.worker.close()
    return form.chosen if accepted else None
