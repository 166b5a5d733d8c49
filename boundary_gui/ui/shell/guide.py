"""What the notice says: lessons, refusals, and a way on from every dead end."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject

from ...files.project.source import SourceChanged
from ..state.exporting import Exporting
from ..state.filing import Filing
from .notice import Notice
from .workspace import Workspace


class Guide(QObject):
    def __init__(self, filing: Filing, exporting: Exporting, space: Workspace, notice: Notice) -> None:
        super().__init__(filing)
        self.filing, self.session, self.space, self.notice = filing, filing.session, space, notice
        self.session.fitted.connect(self._follow_fit)
        self.session.changed.connect(partial(notice.drop, "problem"))
        notice.dismissed.connect(space.canvas.leave_room)
        for signal in (self.session.refused, filing.refused, exporting.failed):
            signal.connect(notice.say)
        for signal in (self.session.outdated, filing.outdated):
            signal.connect(self._offer_new_source)
        filing.needs_saving.connect(self._offer_saving)

    def _offer_saving(self, save: Callable[[], object]) -> None:
        text = "This fit rests on a drawing, an edit, marks or a mask, so it needs a saved project."
        self.notice.say(text, {"Save and copy": save})

    def _follow_fit(self) -> None:
        session, fit, scene = self.session, self.session.fit, self.session.scene
        self.notice.drop("none")
        ways: dict[str, Callable[[], object]] = {}
        untouched = scene and (not scene.truth if session.document.drawing is not None else not scene.raster)
        untouched = untouched or session.document is session.example  # whose lesson says what to do
        if session.cancelled:
            self.notice.say(session.reason, {"Fit again": session.retry}, "none")
        elif (fit and (fit.found or session.settings.delete)) or (untouched and self.notice.isVisible()):
            return
        elif fit:
            if not session.settings.force:
                ways["Show the best fit anyway"] = partial(session.configure, "Force a boundary", force=True)
            if scene and scene.raster:
                for tool in self.space.tools:
                    if tool.name in ("Mark", "Trace") and tool.applies():
                        ways[f"{tool.name} it"] = partial(self.space.choose_tool, tool.name)
            self.notice.say("No boundary found.", ways, "none")
        elif not untouched:
            self.notice.say(session.reason, topic="none")

    def _offer_new_source(self) -> None:
        text = str(SourceChanged(self.session.document.name))
        self.notice.say(text, {"Use it as it is now": self.filing.renew_source}, "source")

    def teach(self, tool: str, lesson: str) -> None:
        self.space.choose_tool(tool)
        self.notice.say(lesson, topic="lesson")
        self.space.canvas.leave_room(self.notice.geometry().bottom())
