"""The main window, which joins the commands to the parts that carry them out."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QByteArray, QMimeData, QSettings, Signal
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QMainWindow, QMessageBox, QStackedWidget, QWidget

from ...engine.base import InputError
from ...engine.evidence.points import Points
from ...engine.simulation import Noise
from ...files import command
from ...files.document import Document
from ...files.exporters import EXPORTERS
from ...files.style import Style
from ..dialogs.figure import ask_figure
from ..dialogs.simulate import ask_scene
from ..panels.fit import return_to_auto
from ..panels.noise import add_noise, renew_noise
from ..panels.pins import pin
from ..state import recovery
from ..state.examples import EXAMPLES, Example, blank
from ..state.exporting import Exporting
from ..state.filing import Filing
from ..state.pasting import local_files
from ..state.session import Session
from ..state.worker import Worker
from ..tools.pointing import delete_curves
from ..widgets import icons, theme
from ..widgets.layout import column, holding
from .actions import Actions
from .guide import Guide
from .notice import Notice
from .offer import Offer
from .quitting import Quitting
from .status import Status
from .welcome import Welcome
from .workspace import Workspace

SIZE = (1320, 820)  # at most; never more than the screen
ZOOM_STEP = 1.5
VIEW_SCALE = 2  # image pixels to a screen pixel in an exported view
TITLE_BAR = 40  # screen pixels


class Window(QMainWindow):
    closed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self._apply_theme(str(QSettings().value("theme", "system")))
        self.session, self.do = Session(self), Actions(self)
        self.filing = Filing(self.session, self)
        self.recovery, self.exporting = recovery.Recovery(self.filing), Exporting(self.filing)
        self.welcome = Welcome(self.do.open, self.do.new, self.show_example, self.filing.open)
        self.space = Workspace(self.session, self.do)
        self.canvas, self.layers = self.space.canvas, self.space.layers
        self.notice = Notice(self.welcome)
        self.stack = QStackedWidget()
        self.stack.addWidget(self.welcome)
        self.stack.addWidget(self.space)
        self.offer = Offer(self.recovery)
        self.setCentralWidget(holding(column(self.offer, self.stack, spacing=0)))
        self.status = Status(self.filing, self.exporting, self.canvas)
        self.setStatusBar(self.status)
        self.do.fill(self.menuBar(), list(self.space.tools.values()), self.space.explain)
        self.space.export.setMenu(self.do.export)
        self.guide = Guide(self.filing, self.exporting, self.space, self.notice)
        self._pinner = Worker(self)
        self._quitting = Quitting(self.filing, self.exporting, self.notice)
        self._connect_commands()
        self._connect_news()
        self._restore_layout()
        self._follow_opening()

    @property
    def busy(self) -> bool:
        return any(worker.busy for worker in self.findChildren(Worker))

    def show_example(self, example: Example) -> None:
        def teach() -> None:
            self.session.example = self.session.document
            self.space.choose_view(example.view)
            self.guide.teach(example.tool, example.lesson)

        try:
            self.filing.show(example.opened(recovery.data_folder() / "examples"), example.title, then=teach)
        except InputError as error:
            self.filing.refuse(error)

    def offer_recovery(self) -> None:
        self.offer.refresh()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if local_files(event.mimeData()) or event.mimeData().hasImage():
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.filing.accept(event.mimeData())

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(self._quitting.attempt())

    def _leave(self) -> None:
        settings = QSettings()
        settings.setValue("geometry", self.saveGeometry())
        settings.setValue("splitter", self.space.splitter.saveState())
        settings.setValue("tabs", self.do.tabs.isChecked())
        self.hide()
        for writer in (self.filing.writer, *(report.writer for report in self._quitting.reports)):
            writer.close(finish=True)
        for worker in self.findChildren(Worker):
            worker.cancel()
        for worker in self.findChildren(Worker):
            worker.close()
        self.recovery.close()
        self.closed.emit()

    def _restore_layout(self) -> None:
        settings, room = QSettings(), self.screen().availableSize()
        self.resize(min(SIZE[0], room.width()), min(SIZE[1], room.height() - TITLE_BAR))
        for name, restore in (
            ("geometry", self.restoreGeometry),
            ("splitter", self.space.splitter.restoreState),
        ):
            if isinstance(state := settings.value(name), QByteArray):
                restore(state)
        self.do.tabs.setChecked(bool(settings.value("tabs", True, bool)))
        self.do.themes.get(self._theme, self.do.themes["system"]).setChecked(True)

    def _connect_commands(self) -> None:
        do, filing, session, canvas = self.do, self.filing, self.session, self.canvas
        exporting = self.exporting
        commands: dict[QAction, Callable[[], object]] = {
            do.new: self._new_drawing,
            do.new_points: self._new_points,
            do.simulate: self._simulate,
            do.open: filing.browse,
            do.save: filing.save,
            do.save_as: partial(filing.save, rename=True),
            do.export_view: lambda: exporting.export_view(canvas.cropped(VIEW_SCALE)),
            do.folder: filing.browse_folder,
            do.close: partial(filing.show, None),
            do.quit: self.close,
            do.undo: session.history.undo,
            do.redo: session.history.redo,
            do.paste: lambda: filing.accept(QGuiApplication.clipboard().mimeData() or QMimeData()),
            do.copy_measurements: exporting.copy_measurements,
            do.copy_command: self._copy_command,
            do.copy_python: partial(exporting.copy_recipe, command.as_python, "the Python code"),
            do.delete: lambda: delete_curves(session, self.layers.look.selected),
            do.zoom_in: partial(canvas.zoom, ZOOM_STEP),
            do.zoom_out: partial(canvas.zoom, 1 / ZOOM_STEP),
            do.whole: canvas.show_whole,
            do.previous: partial(self.space.pages.step, -1),
            do.next: partial(self.space.pages.step, 1),
            do.auto: partial(return_to_auto, session),
            do.pin: partial(pin, session, self._pinner),
            do.renew: partial(renew_noise, session),
            do.add_noise: partial(add_noise, session),
            do.study: self._study,
            do.manual: self._manual,
            do.about: self._about,
        }
        commands |= {action: partial(self.show_example, each) for action, each in zip(do.examples, EXAMPLES)}
        commands |= {action: partial(self._export, kind) for kind, action in do.exports.items()}
        commands |= {action: partial(self._export_frames, kind) for kind, action in do.frames.items()}
        commands |= {action: partial(exporting.export_series, what) for what, action in do.series.items()}
        commands |= {action: partial(self._choose_theme, name) for name, action in do.themes.items()}
        for action, act in commands.items():
            action.triggered.connect(lambda _=False, act=act: act())
        for name in ("overlay", "band", "partition", "truth", "numbers"):
            getattr(do, name).toggled.connect(lambda on, name=name: self.layers.adjust(**{name: on}))
        do.tabs.toggled.connect(self.space.tabs.setVisible)
        do.recent.aboutToShow.connect(partial(filing.list_recent, do.recent))

    def _connect_news(self) -> None:
        session, filing = self.session, self.filing
        session.opened.connect(self._follow_opening)
        for signal in (session.history.indexChanged, session.shown, filing.named, self.layers.look_changed):
            signal.connect(self._follow_state)
        session.opened.connect(self._pinner.cancel)
        self._quitting.ready.connect(self._leave)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._follow_system)

    def _follow_opening(self) -> None:
        is_open = self.session.is_open
        self.stack.setCurrentWidget(self.space if is_open else self.welcome)
        self.notice.hide()
        self.notice.over(self.canvas if is_open else self.welcome)
        for action in self.do.for_documents:
            action.setEnabled(is_open)
        self.space.choose_tool("Pan")
        (self.canvas if is_open else self.welcome.open).setFocus()
        self._follow_state()

    def _follow_state(self) -> None:
        session, do, history = self.session, self.do, self.session.history
        name = self.filing.name.replace("[*]", "[*][*]")
        self.setWindowTitle(f"{name}[*] – Boundary" if session.is_open else "Boundary")
        self.setWindowModified(session.is_open and session.unsaved)
        for action, verb, possible, text in (
            (do.undo, "&Undo", history.canUndo(), history.undoText()),
            (do.redo, "&Redo", history.canRedo(), history.redoText()),
        ):
            action.setEnabled(possible)
            action.setText(f"{verb} {text.lower()}".strip())
        do.overlay.setChecked(self.layers.look.overlay)
        do.delete.setEnabled(bool(self.layers.look.selected))
        for action in (do.previous, do.next):
            action.setEnabled(session.document.frames > 1)
        for action in (*do.series.values(), do.every.menuAction()):
            action.setVisible(session.document.frames > 1)
        for action in (do.renew, do.truth):
            action.setEnabled(session.document.drawing is not None)
        do.add_noise.setEnabled(bool(session.scene and session.scene.pair) and not do.renew.isEnabled())
        contents = self.layers.contents
        for kind, action in do.exports.items():
            suits = not EXPORTERS[kind].images_only or bool(session.scene and session.scene.raster)
            action.setVisible(suits and EXPORTERS[kind].needs in contents)
        for kind, action in do.frames.items():
            action.setVisible(do.exports[kind].isVisible())

    def _new_drawing(self, document: Document | None = None) -> None:
        teach = partial(self.guide.teach, "Brush", "Paint any shape: the fit sees it only through the noise.")
        self.filing.show(document or Document(drawing=blank(), noise=Noise()), "Drawing", then=teach)

    def _new_points(self) -> None:
        teach = partial(
            self.guide.teach, "Add points", "Click points of both classes: the right button adds the other."
        )
        self.filing.show(Document(Points(*np.empty((3, 0)))), "Points", then=teach)

    def _simulate(self) -> None:
        if document := ask_scene(self):
            if document.drawing is not None and document.drawing.any():
                self.filing.show(document, "Simulation")
            else:
                self._new_drawing(document)

    def _export(self, kind: str) -> None:
        if style := self._style(kind):
            self.exporting.export_fit(kind, self.layers.look.span, style)

    def _export_frames(self, kind: str) -> None:
        if style := self._style(kind):
            self.exporting.export_frames(kind, self.layers.look.span, style)

    def _style(self, kind: str) -> Style | None:
        """Plots are exported as they are on screen, and a figure as the user says. None if they cancel."""
        old = self.session.document.style
        if not (style := ask_figure(self, self.layers) if kind.startswith("figure") else old):
            return None
        if style != old:
            self.session.edit("Figure style", style=style)
        return self.layers.look.over(style)

    def _copy_command(self) -> None:
        series = self.session.series
        column = series.column if series.column in series.results.choices else None
        look, contents = self.layers.look, self.layers.contents

        def line(document: Document, project: Path | None) -> str:
            shown = replace(document, style=look.over(document.style))
            return command.as_command(shown, project, column, contents)

        self.exporting.copy_recipe(line, "the command")

    def _study(self) -> None:
        from ..dialogs.study import StudyDialog

        self._quitting.reports.add(dialog := self.findChild(StudyDialog) or StudyDialog(self))
        _bring_up(dialog)

    def _manual(self) -> None:
        from ..dialogs.manual import Manual

        _bring_up(self.findChild(Manual) or Manual(self))

    def _about(self) -> None:
        from importlib import metadata

        QMessageBox.about(
            self,
            "About Boundary",
            f"<h3>Boundary {metadata.version('boundary-gui')}</h3><p>Finds the boundary in a noisy image.</p>"
            "<p>Free software under the MIT licence. It uses Qt through PySide6, under the LGPL.</p>",
        )

    def _choose_theme(self, name: str) -> None:
        QSettings().setValue("theme", name)
        self._apply_theme(name)

    def _follow_system(self) -> None:
        self._apply_theme(self._theme)

    def _apply_theme(self, name: str) -> None:
        self._theme = name
        theme.apply(theme.named(name))
        icons.refresh(self)


def _bring_up(dialog: QWidget) -> None:
    dialog.show()
    dialog.activateWindow()
