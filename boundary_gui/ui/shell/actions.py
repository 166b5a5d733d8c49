"""The window's commands: their names, keys and icons, and their places in the menus."""

from __future__ import annotations

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar, QWidget

from ...files.exporters import EXPORTERS
from ..state.examples import EXAMPLES
from ..widgets import icons

Key = QKeySequence.StandardKey


class Actions:
    def __init__(self, window: QWidget) -> None:
        self._window = window
        self.for_documents: list[QAction] = []  # those that need an open document
        always, make = self._always, self._make
        self.new = always("&New drawing", Key.New)
        self.new_points = always("New set of &points")
        self.simulate = always("S&imulate…", "Ctrl+Shift+N")
        self.open = always("&Open…", Key.Open, icon="open")
        self.examples = [always(example.title) for example in EXAMPLES]
        self.save = make("&Save project", Key.Save, icon="save")
        self.save_as = make("Save project &as…", "Ctrl+Shift+S")
        self.exports = {name: make(f"{exporter.label}…") for name, exporter in EXPORTERS.items()}
        self.exports["vertices"].setShortcut("Ctrl+E")
        self.export_view = make("The view as a picture…")
        self.folder = always("Open a &folder…", "Ctrl+B")
        self.series = {"series": make("The series' table as CSV…"), "plot": make("The series' plot…")}
        self.frames = {name: make(f"{exporter.label}…") for name, exporter in EXPORTERS.items()}
        self.close = make("&Close", "Ctrl+W")
        self.quit = always("&Quit", "Ctrl+Q")

        self.undo = always("&Undo", Key.Undo, icon="undo")
        self.redo = always("&Redo", Key.Redo, "Ctrl+Shift+Z", "Ctrl+Y", icon="redo")
        self.paste = always("&Paste a picture", Key.Paste)
        self.copy_measurements = make("Copy &measurements", "Ctrl+Shift+M")
        self.copy_command = make("Copy as &command", "Ctrl+Shift+C")
        self.copy_python = make("Copy as P&ython")
        self.delete = make("&Delete the selected curve", Key.Delete, "Backspace")

        self.overlay = make(
            "&Overlay", "H", icon="overlay", tip="Show or hide all that is drawn over the picture"
        )
        self.band, self.partition, self.truth = make("95% &band"), make("&Partition"), make("&Truth")
        self.numbers = make("Nu&mbers")
        self.tabs = make("P&lots and tables", "Ctrl+J")
        for action in (self.overlay, self.band, self.partition, self.truth, self.numbers, self.tabs):
            action.setCheckable(True)
            action.setChecked(True)
        self.zoom_in, self.zoom_out = make("Zoom &in", Key.ZoomIn, "Ctrl+="), make("Zoom o&ut", Key.ZoomOut)
        self.whole = make("&Whole picture", "Ctrl+0", icon="whole")
        self.previous, self.next = make("Pre&vious frame", "PgUp"), make("&Next frame", "PgDown")
        self.themes = {name: always(f"&{name.capitalize()}") for name in ("system", "light", "dark")}
        group = QActionGroup(window)
        for action in self.themes.values():
            action.setCheckable(True)
            group.addAction(action)

        self.auto = make("&Auto", "Ctrl+R", tip="Let the data choose the model and its size")
        self.pin = make("&Pin this fit", "K", tip="Keep this fit on the picture, to compare it with the next")
        self.renew = make("&New noise", "N", tip="Draw the noise again")
        self.add_noise = make(
            "&Lay noise over this image", tip="Take a binary image as the truth of a simulation"
        )
        self.study = always("&Study…")
        self.manual, self.about = always("&Manual", Key.HelpContents, "F1"), always("&About Boundary")
        self.quit.setMenuRole(QAction.MenuRole.QuitRole)
        self.about.setMenuRole(QAction.MenuRole.AboutRole)

        self.recent = QMenu("Open &recent", window)
        self.every = self._menu("Every frame", *self.frames.values())
        self.export = self._menu(
            "&Export", *self.series.values(), self.every, None, *self.exports.values(), None, self.export_view
        )
        self.for_documents.append(self.export.menuAction())

    def fill(self, bar: QMenuBar, tools: list[QAction], explain: QMenu) -> None:
        menu, examples = self._menu, self._menu("Open an e&xample", *self.examples)
        self.for_documents.append(explain.menuAction())
        opening = (
            self.new,
            self.new_points,
            self.simulate,
            None,
            self.open,
            self.folder,
            self.recent,
            examples,
        )
        keeping = self.save, self.save_as, self.export
        copying = self.copy_measurements, self.copy_command, self.copy_python
        showing = self.overlay, self.band, self.partition, self.truth, self.numbers, self.tabs
        moving = self.zoom_in, self.zoom_out, self.whole, None, self.previous, self.next
        for each in (
            menu("&File", *opening, None, *keeping, None, self.close, self.quit),
            menu("&Edit", self.undo, self.redo, None, self.paste, *copying, None, self.delete),
            menu("&View", *showing, None, *moving, None, menu("T&heme", *self.themes.values())),
            tool_menu := menu("&Tools", *tools),
            menu("F&it", self.auto, self.pin, None, self.renew, self.add_noise, None, explain, self.study),
            menu("&Help", self.manual, self.about),
        ):
            bar.addMenu(each)
        self.for_documents.append(tool_menu.menuAction())

    def _menu(self, title: str, *entries: QAction | QMenu | None) -> QMenu:
        menu = QMenu(title, self._window)
        for entry in entries:
            if entry is None:
                menu.addSeparator()
            else:
                menu.addAction(entry.menuAction() if isinstance(entry, QMenu) else entry)
        return menu

    def _always(self, text: str, *keys: Key | str, icon: str = "", tip: str = "") -> QAction:
        action = QAction(text, self._window)
        # Qt ignores a key that is bound twice, and which are standard differs from system to system.
        bound = (
            QKeySequence.keyBindings(key) if isinstance(key, Key) else [QKeySequence(key)] for key in keys
        )
        action.setShortcuts(list({each.toString(): each for some in bound for each in some}.values()))
        key = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip((tip or action.toolTip()) + f" ({key})" * bool(key))
        if icon:
            icons.assign(action, icon)
            action.setIconVisibleInMenu(False)
        return action

    def _make(self, text: str, *keys: Key | str, icon: str = "", tip: str = "") -> QAction:
        self.for_documents.append(action := self._always(text, *keys, icon=icon, tip=tip))
        return action
