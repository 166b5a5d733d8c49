"""The status bar: what is under the cursor, and how far long work has come."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QStatusBar

from ...engine.base import Array
from ...files.picture import Picture
from ..canvas.shading import CAPTIONS
from ..canvas.widget import Canvas
from ..state.exporting import Exporting
from ..state.filing import Filing
from ..state.worker import Worker
from ..widgets.controls import icon_button, label
from ..widgets.layout import holding, row
from ..widgets.numbers import number_text
from ..widgets.progress import Progress

PATIENCE = 300  # ms of work before its progress is shown
READING_TIME = 6000  # ms that a message stays
PLACE_DIGITS, VALUE_DIGITS, MAP_DIGITS = 5, 6, 8


class Status(QStatusBar):
    def __init__(self, filing: Filing, exporting: Exporting, canvas: Canvas) -> None:
        super().__init__(sizeGripEnabled=False)
        self.session, self.canvas = filing.session, canvas
        self.place, self.caption, self.zoom, self.task = (label(style="faint") for _ in range(4))
        self.place.setContentsMargins(8, 0, 0, 0)
        self.zoom.setContentsMargins(8, 0, 8, 0)
        self.progress = Progress()
        self.progress.setFixedWidth(130)
        self.stop = icon_button("Cancel", self._cancel, "close")
        self.stop.setFixedSize(18, 18)
        self.work = holding(row(self.task, self.progress, self.stop))
        self.work.hide()
        self.addWidget(self.place, 1)
        for part in (self.caption, self.work, self.zoom):
            self.addPermanentWidget(part)
        self.setFixedHeight(self.fontMetrics().height() + 11)
        self._timer = QTimer(self, singleShot=True, interval=PATIENCE)
        self._timer.timeout.connect(self.work.show)
        # Each kind of work with its worker, and the way to cancel it. The first that is busy is shown.
        self._tasks: dict[str, tuple[Worker, Callable[[], None] | None]] = {
            "Reading": (filing.reader, filing.reader.cancel),
            "Exporting": (exporting.worker, exporting.cancel),
            "Fitting": (self.session.worker, self.session.cancel),
            "Fitting the frames": (self.session.series.worker, self.session.series.stop),
            "Writing": (filing.writer, None),
        }
        for worker, _ in self._tasks.values():
            worker.busy_changed.connect(self._follow_work)
            worker.progressed.connect(self.progress.follow)
        canvas.hovered.connect(self._describe)
        canvas.view_changed.connect(self._follow_view)
        canvas.layers.look_changed.connect(self._follow_view)
        self.session.opened.connect(self._follow_view)
        self.session.opened.connect(self.place.clear)
        filing.done.connect(lambda text: self.showMessage(text, READING_TIME))

    def _describe(self, place: Array | None) -> None:
        scene, parts = self.session.scene, []
        if scene and place is not None:
            if not isinstance(scene.data, Picture):
                parts = [f"x {number_text(place[0], PLACE_DIGITS)}   y {number_text(place[1], PLACE_DIGITS)}"]
            elif (place >= 0).all() and (place < scene.frame[2:]).all():
                (x, y), units = place.astype(int), self.session.units
                value = float(scene.data.values[y, x])
                parts = [
                    f"x {x}   y {y}",
                    f"value {number_text(value, VALUE_DIGITS)}" if np.isfinite(value) else "no data",
                ]
                if on_map := scene.data.georeference:
                    real = (number_text(each, MAP_DIGITS) for each in on_map.coordinates(place))
                    parts.append(f"({'; '.join(real)}) on the map")
                elif units.unit != "px":
                    real = (number_text(each) for each in place * (units.x, units.y))
                    parts.append(f"({'; '.join(real)}) {units.unit}")
        self.place.setText("      ".join(parts))

    def _follow_view(self) -> None:
        scene, layers = self.session.scene, self.canvas.layers
        self.zoom.setText(f"{self.canvas.view.scale[0]:.0%}" if scene and scene.raster else "")
        caption = (
            CAPTIONS.get(layers.shading, "") if layers.look.overlay else "The overlay is hidden: H shows it."
        )
        self.caption.setText(caption if scene else "")

    def _task(self) -> str | None:
        return next((name for name, (worker, _) in self._tasks.items() if worker.busy), None)

    def _follow_work(self) -> None:
        if (task := self._task()) is None:
            self._timer.stop()
            self.work.hide()
            self.progress.follow(None)
            return
        self.stop.setVisible(self._tasks[task][1] is not None)
        self.task.setText("Comparing sizes" if task == "Fitting" and not self.session.pending else task)
        if not (self._timer.isActive() or self.work.isVisible()):
            self._timer.start()

    def _cancel(self) -> None:
        if (task := self._task()) and (cancel := self._tasks[task][1]):
            cancel()
