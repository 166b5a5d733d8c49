"""Tools whose strokes say where curves go."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from PySide6.QtGui import QPainter

from ...engine import settings
from ...engine.base import Array
from ...engine.geometry.curves import looped
from ..canvas.overlay import SELECTED
from ..state import choices
from ..widgets import theme
from ..widgets.controls import Dropdown
from ..widgets.layout import holding, row
from ..widgets.lines import Polylines
from .pointing import REACH
from .stencil import OnImage, Stamp, Width

if TYPE_CHECKING:
    from ..canvas.widget import Canvas


class _Stroking(OnImage):
    """A rough stroke, whose curve lies within the tool's reach."""

    width: Width

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self.width = Width("Reach")
        self.width.bar.setToolTip("How far from your stroke the edge may lie")
        self.width.slider.sliderPressed.connect(self.session.hold)
        self.width.slider.sliderReleased.connect(self.session.release)

    def drag(self, place: Array) -> None:
        super().drag(place)
        self.wet(Stamp(np.array(self.places[-2:]), 2 * self.width.value), theme.colour(theme.SKY))

    def stroke(self, places: Array) -> Array:
        xy = np.clip(places, 0, self.scene.frame[2:]).round(2)
        return np.asarray(xy[np.r_[True, np.diff(xy, axis=0).any(axis=1)]])

    def paint(self, painter: QPainter) -> None:
        super().paint(painter)
        self.ring(painter, self.width.value)
        if self.places:
            self.sketch(painter, np.array(self.places))

    def usual_width(self) -> float:
        return self.session.settings.trace_width or settings.usual_width(self.shape)


class Mend(_Stroking):
    name, icon, key = "Mend", "mend", "M"
    hint = "Redraw a wrong stretch, starting and ending on the curve."

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self.options = self.width.bar
        self.width.moved.connect(self._widen)
        self.session.changed.connect(self._follow)

    def act(self, places: Array) -> None:
        self.landed()
        if not self.is_click(places):
            self._set(self.name, mend=(*self.session.settings.mend, self.stroke(places)))

    def _set(self, text: str, **fields: Any) -> None:
        """A trace that took its reach from `trace_width` keeps the reach that it has."""
        kept = choices.traces(self.session.settings.traces(self.usual_width()))
        self.session.configure(text, trace_width=float(self.width.value), **kept, **fields)

    def _widen(self) -> None:
        if self.session.settings.mend:
            self._set("Mend reach")

    def _follow(self) -> None:
        if value := self.session.settings.trace_width:
            self.width.set(value)


class Trace(_Stroking):
    """Its controls hold for the next trace, and for one that a click has picked."""

    name, icon, key = "Trace", "trace", "T"
    hint = "Draw roughly along it. Shift-click removes a trace."

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._picked: Array | None = None  # the stroke of that one
        self.follows = Dropdown({"edge": "Edge", "line": "Thin line", "exact": "As drawn"}, "What it follows")
        self.adds = Dropdown({False: "Only these", True: "Add to Auto"}, "Whether other curves are found too")
        for choice in (self.follows, self.adds):
            choice.setAccessibleName(choice.toolTip())
        self.options = holding(row(self.follows, self.adds, self.width.bar, spacing=10))
        self.width.moved.connect(lambda value: self._change("Trace reach", width=float(value)))
        self.follows.chosen.connect(lambda value: self._change("What a trace follows", follows=value))
        self.adds.chosen.connect(lambda value: self.session.configure("Add traces", trace_adds=value))
        self.session.changed.connect(self._follow)

    @property
    def traces(self) -> list[settings.Trace]:
        return self.session.settings.traces(self.usual_width()) if self.session.scene else []

    def applies(self) -> bool:
        return super().applies() and not self.session.document.is_taught

    def act(self, places: Array) -> None:
        self.landed()
        self._picked = None
        if not self.is_click(places):
            new = settings.Trace(looped(self.stroke(places)), float(self.width.value), self.follows.value)
            adds = self.session.settings.trace_adds or self.session.settings.start is not None
            self.session.configure(self.name, trace_adds=adds, **choices.traces([*self.traces, new]))
        elif (k := self._under_pointer()) is not None and self.other:
            self.session.configure("Remove trace", **choices.traces(self.traces[:k] + self.traces[k + 1 :]))
        elif k is not None:
            self._picked = self.traces[k].xy
            self._follow()

    def paint(self, painter: QPainter) -> None:
        super().paint(painter)
        lines = Polylines.of([trace.xy for trace in self.traces if trace.xy is self._picked])
        lines.draw(painter, self.canvas.view, self.canvas.area, SELECTED.colour, SELECTED.width, True)

    def _under_pointer(self) -> int | None:
        lines, pointer = Polylines.of(self.session.settings.trace), self.canvas.pointer
        return None if pointer is None else lines.nearest(self.canvas.view, pointer, REACH)

    def _change(self, text: str, **fields: Any) -> None:
        if any(trace.xy is self._picked for trace in self.traces):
            changed = [replace(t, **fields) if t.xy is self._picked else t for t in self.traces]
            self.session.configure(text, **choices.traces(changed))

    def _follow(self) -> None:
        self.adds.display(self.session.settings.trace_adds)
        for trace in self.traces:
            if trace.xy is self._picked:
                self.width.set(trace.width)
                self.follows.display(trace.follows)
