"""How the image is read, shown and measured."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QCheckBox

from ...engine.measures import Scale
from ...files.picture import Picture
from ..canvas.layers import Layers
from ..dialogs.length import LENGTHS, unit_box
from ..state.session import Session
from ..widgets.controls import Dropdown, Form, label
from ..widgets.dial import Dial
from ..widgets.layout import dress, holding, row
from ..widgets.numbers import NumberBox, number_text
from .base import Panel

MIXES = {"auto": "Auto: all channels", "grey": "Brightness"}
NEGATIVE_REACH = 3  # times the black point, if that is below zero, to which the sliders go
TIME_DIGITS = 7  # whole seconds for months


class PicturePanel(Panel):
    def __init__(self, session: Session, layers: Layers) -> None:
        super().__init__(session)
        self.layers = layers
        self.dimensions = label(style="faint")
        self.channel = Dropdown(tip="The channel, or the mix of them, that is shown and fitted")
        self.texture = dress(
            QCheckBox("Always texture"), toolTip="Fit the grain, whichever cue Auto would take"
        )
        self.sizes = [
            NumberBox(f"Pixel {side}", optional=True, limits=LENGTHS) for side in ("width", "height")
        ]
        self.unit = unit_box()
        for box in self.sizes:
            box.setToolTip("Empty it for the file's own size, or use the scale tool.")
        self.source = label(style="faint", wrap=True)
        tip = "The value shown as {}. It does not change the fit."
        self.ends = [
            Dial(f"{name} point", NumberBox(optional=True), tip=tip.format(name.lower()))
            for name in ("Black", "White")
        ]
        self.form = Form(
            ("Channel", self.channel),
            ("Fit on", self.texture),
            ("Pixel width", holding(row(self.sizes[0], self.unit))),
            ("Height", self.sizes[1]),
            ("", self.source),
            ("Black", self.ends[0]),
            ("White", self.ends[1]),
        )
        self.arrange("Image", (self.dimensions,), self.form)

        self.channel.chosen.connect(self._set_channel)
        self.texture.clicked.connect(lambda on: session.configure("Texture", texture=on, levels=None))
        for place in (0, 1):
            self.sizes[place].entered.connect(partial(self._set_size, place))
            self.ends[place].moved.connect(partial(self._set_end, place))
        self.unit.textActivated.connect(self._set_unit)
        if line := self.unit.lineEdit():
            line.editingFinished.connect(lambda: self._set_unit(self.unit.currentText()))
        layers.look_changed.connect(self.refresh)

    def refresh(self) -> None:
        scene, session = self.session.scene, self.session
        self.setVisible(bool(scene and scene.raster))
        if not (scene and isinstance(picture := scene.data, Picture)):
            return
        time = "" if picture.time is None else f", at {number_text(picture.time, TIME_DIGITS)} s"
        self.dimensions.setText("{1} × {0} pixels".format(*picture.values.shape) + time)
        self.channel.offer({name: MIXES.get(name, name.capitalize()) for name in picture.channels})
        self.channel.display(picture.channel)
        self.form.setRowVisible(self.channel, bool(picture.channels))
        self.texture.setChecked(session.settings.texture)
        self.form.setRowVisible(self.texture, not session.document.is_taught)
        units, given = session.units, session.document.scale
        for box, size in zip(self.sizes, (units.x, units.y)):
            box.display(size if given else None, size)
        source = replace(session.document, data=picture).scale_source
        self.source.setText(f"From {source}")
        self.form.setRowVisible(self.source, bool(source))
        if not self.unit.hasFocus():
            self.unit.setCurrentText(units.unit)
        low, high = scene.span
        reach = (
            (low, high) if scene.pair else (max(2 * low - high, min(low, 0) * NEGATIVE_REACH), 2 * high - low)
        )
        digits = 2 - math.floor(math.log10(high - low))
        for place, dial in enumerate(self.ends):
            dial.display(
                self.layers.look.span and self.layers.look.span[place],
                reach,
                round(scene.span[place], digits),
            )

    def _set_channel(self, name: str) -> None:
        document = self.session.document
        reading = replace(document.reading, channel=name)
        settings = replace(document.settings, levels=None, reading="auto")
        self.session.edit("Channel", reading=reading, settings=settings, data=None)

    def _set_size(self, place: int, value: float | None) -> None:
        old, scale = self.session.units, None
        if value is not None:
            height = value if place or old.x == old.y else old.y  # square pixels stay square
            scale = Scale(old.x if place else value, height, "µm" if old.unit == "px" else old.unit)
        self.session.edit("Pixel size", scale=scale)

    def _set_unit(self, text: str) -> None:
        old, unit = self.session.units, text.strip()
        if unit and unit != old.unit:
            self.session.edit("Unit", scale=Scale() if unit == "px" else Scale(old.x, old.y, unit))

    def _set_end(self, place: int, value: float | None) -> None:
        scene = self.session.scene
        if value is None or not scene:
            self.layers.adjust(span=None)
            return
        low, high = self.layers.look.span or scene.span
        span = (low, value) if place else (value, high)
        if span[0] != span[1]:
            self.layers.adjust(span=span)
