"""The noise laid over a drawing, and the fit's error against the drawing."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtGui import QAction

from ...engine.evidence.points import MAX_POINTS
from ...engine.measures.truth import wrong_share
from ...engine.simulation import NOISES, Noise
from ...files.picture import Picture
from ..state.scene import high_side
from ..state.session import Session
from ..widgets.controls import Dropdown, Form, button, label
from ..widgets.dial import Dial
from ..widgets.numbers import NumberBox
from .base import Panel

COUNTS = (20, 100_000)  # the slider's range; the box takes more
LEVEL_REACH = 4  # times a kind's usual high level, to which the sliders go


def renew_noise(session: Session) -> None:
    if noise := session.document.noise:
        session.edit("New noise", noise=replace(noise, seed=noise.seed + 1), data=None)


def add_noise(session: Session) -> None:
    """Take a binary image as the truth of a simulation."""
    if (scene := session.scene) and isinstance(scene.data, Picture) and scene.pair:
        drawing = scene.data.values == scene.pair[1]
        settings = replace(session.settings, levels=None)
        session.edit("Add noise", drawing=drawing, noise=Noise(), settings=settings, data=None)


class NoisePanel(Panel):
    def __init__(self, session: Session, renew: QAction) -> None:
        super().__init__(session)
        self.kind = Dropdown({name: kind.label for name, kind in NOISES.items()})
        self.count = Dial("Points", NumberBox(whole=True, limits=(COUNTS[0], MAX_POINTS)), log=True)
        self.levels = [
            Dial(f"Level {side}", tip=f"The mean {side} the drawing") for side in ("outside", "inside")
        ]
        self.error = label(style="heading")
        self.error.setToolTip("The share of the picture on which the fit and the drawing differ")
        self.form = Form(
            ("Kind", self.kind),
            ("Points", self.count),
            ("Outside", self.levels[0]),
            ("Inside", self.levels[1]),
            ("Error", self.error),
        )
        self.renew = button("New noise", renew.trigger, "noise", renew.toolTip())
        self.arrange("Noise", (self.renew,), self.form)
        self.kind.chosen.connect(
            lambda name: self._change("Kind of noise", kind=name, levels=NOISES[name].levels)
        )
        self.count.moved.connect(lambda count: session.edit("Number of points", count=count, data=None))
        for place, dial in enumerate(self.levels):
            dial.moved.connect(partial(self._set_level, place))
        self.glide(self.count, *self.levels)
        session.fitted.connect(self._score)
        session.opened.connect(self.error.clear)
        session.lagged.connect(self.error.clear)

    def refresh(self) -> None:
        document = self.session.document
        self.setVisible(document.drawing is not None and document.noise is not None)
        if noise := document.noise:
            kind = NOISES[noise.kind]
            self.kind.display(noise.kind)
            self.count.display(document.count, COUNTS)
            self.form.setRowVisible(self.kind, not document.count)
            self.form.setRowVisible(self.count, bool(document.count))
            for dial, level in zip(self.levels, noise.levels):
                dial.box.limits = (kind.least, kind.most)
                dial.display(level, (0, min(kind.most, max(LEVEL_REACH * kind.levels[1], *noise.levels))))

    def _change(self, name: str, **fields: Any) -> None:
        if noise := self.session.document.noise:
            self.session.edit(name, noise=replace(noise, **fields), data=None)

    def _set_level(self, place: int, value: float) -> None:
        if noise := self.session.document.noise:
            self._change(
                "Noise level", levels=(noise.levels[0], value) if place else (value, noise.levels[1])
            )

    def _score(self) -> None:
        document, scene = self.session.document, self.session.scene
        if not self.session.fit:
            self.error.clear()
        elif document.settings.trace:
            self.error.setText("–")  # a trace fits only part of the drawing
        elif scene and document.drawing is not None:
            self.session.ask(
                lambda _, fit: wrong_share(fit, high_side(document), scene.frame),
                lambda share: self.error.setText(f"{share:.2%} against the truth"),
            )
