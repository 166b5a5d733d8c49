"""The window while a document is open: tools, picture, tabs and panels."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import (
    QMenu,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QSplitter,
    QTabWidget,
    QToolBar,
    QToolButton,
    QWidget,
)

from .. import tools, views
from ..canvas.shading import SHADINGS
from ..canvas.widget import Canvas
from ..panels.fit import FitPanel
from ..panels.noise import NoisePanel
from ..panels.options import OptionsPanel
from ..panels.pages import PageBar
from ..panels.picture import PicturePanel
from ..panels.pins import PinsPanel
from ..panels.readings import ReadingsPanel
from ..state.session import Session
from ..views.series import SeriesView
from ..widgets import icons
from ..widgets.controls import Dropdown, Elided
from ..widgets.layout import column, dress, holding, row, rule
from .actions import Actions

PANEL_WIDTH = 42  # digits
TABS_HEIGHT = 264


def _bar(name: str, title: str, orientation: Qt.Orientation) -> QToolBar:
    size = QSize(icons.SIZE, icons.SIZE)
    return dress(QToolBar(orientation=orientation, iconSize=size), objectName=name, accessibleName=title)


class Workspace(QWidget):
    def __init__(self, session: Session, actions: Actions) -> None:
        super().__init__()
        self.session, self.canvas = session, Canvas(session)
        self.layers = self.canvas.layers
        self.hint = Elided(style="faint")
        self.shading = Dropdown(SHADINGS, "Colour laid over the picture")
        self.shading.setAccessibleName("Shading")
        self.shading.setMinimumContentsLength(11)
        self.shading.chosen.connect(lambda kind: self.layers.adjust(shading=kind, overlay=True))
        self.layers.look_changed.connect(self._offer_shadings)
        self.export = dress(
            QPushButton("Export"), objectName="primary", toolTip="Export the boundary or its measurements"
        )
        self.tools: dict[tools.Tool, QAction] = {}
        toolbox = self._toolbox()
        self.pages = PageBar(session)
        self.splitter = QSplitter(Qt.Orientation.Vertical, handleWidth=1)
        self.splitter.addWidget(holding(column(self.canvas, self.pages, spacing=0)))
        self.splitter.addWidget(self._tabs())
        self.splitter.setCollapsible(0, False)
        self.splitter.setStretchFactor(0, 1)
        self.splitter.setSizes([TABS_HEIGHT * 2, TABS_HEIGHT])
        divider = rule(Qt.Orientation.Vertical)
        self.setLayout(
            column(
                self._top(actions),
                row(toolbox, self.splitter, divider, self._side(actions), spacing=0),
                spacing=0,
            )
        )
        session.shown.connect(self._offer_tools)
        session.fitted.connect(self._offer_tools)
        session.changed.connect(self._follow_rule)
        session.changed.connect(self._offer_series)
        session.opened.connect(self._open_on_view)
        self._rule = "auto"
        self.choose_tool("Pan")

    def choose_tool(self, name: str) -> None:
        for tool, action in self.tools.items():
            if tool.options:
                tool.options.setVisible(tool.name == name)
            if tool.name == name:
                action.setChecked(True)
                self.canvas.use(tool)
                self.hint.setText(tool.hint)

    def choose_view(self, title: str) -> None:
        if title in self.further:
            self.further[title].setChecked(True)
        self.tabs.setCurrentWidget(self.views.get(title, self.series))

    def _toolbox(self) -> QToolBar:
        bar, group = _bar("tools", "Tools", Qt.Orientation.Vertical), QActionGroup(self)
        for kinds in tools.GROUPS:
            if self.tools:
                bar.addSeparator()
            for kind in kinds:
                action = QAction(kind.name, group, checkable=True, toolTip=f"{kind.name} ({kind.key})")
                action.setShortcut(kind.key)
                action.setStatusTip(kind.hint)
                icons.assign(action, kind.icon)
                action.triggered.connect(partial(self._take_up, kind.name))
                bar.addAction(action)
                self.tools[kind(self.canvas)] = action
        self.toolbox = bar
        return bar

    def _take_up(self, name: str, checked: bool = False) -> None:
        self.choose_tool(name)
        self.canvas.setFocus()

    def _offer_shadings(self) -> None:
        holds_out = self.session.holds_out
        self.shading.offer({kind: text for kind, text in SHADINGS.items() if kind != "split" or holds_out})
        self.shading.display(self.layers.shading)

    def _offer_tools(self) -> None:
        if not self.session.scene:
            return
        for tool, action in self.tools.items():
            action.setVisible(tool.applies())
        actions = self.toolbox.actions()
        for place, action in enumerate(actions):
            if action.isSeparator():
                group = actions[place + 1 :]
                size = next((k for k, each in enumerate(group) if each.isSeparator()), len(group))
                action.setVisible(any(each.isVisible() for each in group[:size]))
        if self.canvas.tool and not self.canvas.tool.applies():
            self.choose_tool("Pan")

    def _top(self, actions: Actions) -> QToolBar:
        bar = _bar("top", "Commands", Qt.Orientation.Horizontal)
        bar.addActions([actions.open, actions.save, actions.undo, actions.redo])
        bar.addSeparator()
        options = [tool.options for tool in self.tools if tool.options]
        middle = holding(line := row(*options, self.hint, spacing=12))
        line.setContentsMargins(6, 0, 6, 0)
        line.setStretchFactor(self.hint, 1)
        middle.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        bar.addWidget(middle)
        bar.addActions([actions.whole, actions.overlay])
        bar.addWidget(holding(line := row(self.shading, self.export, spacing=8)))
        line.setContentsMargins(4, 0, 6, 0)
        return bar

    def _tabs(self) -> QTabWidget:
        self.tabs, menu = dress(QTabWidget(), accessibleName="Plots and tables"), QMenu("E&xplain", self)
        self.tabs.tabBar().setAccessibleName("Plots and tables")
        self.tabs.tabBar().setDrawBase(False)
        self.views = {kind.title: kind(self.session, self.layers) for kind in (*views.USUAL, *views.FURTHER)}
        self.further: dict[str, QAction] = {}
        for place, (title, view) in enumerate(self.views.items()):
            self.tabs.addTab(view, title)
            self.tabs.setTabToolTip(place, view.about)
            if isinstance(view, views.FURTHER):
                self.tabs.setTabVisible(place, False)
                action = self.further[title] = QAction(view.about.split(".")[0], menu, checkable=True)
                action.toggled.connect(partial(self._offer_view, view))
                action.triggered.connect(partial(self._bring_out, title))
                menu.addAction(action)
        self.series = SeriesView(self.session)
        self.tabs.setTabToolTip(self.tabs.insertTab(0, self.series, self.series.title), self.series.about)
        self.tabs.setTabVisible(0, False)
        more = dress(QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup), text="Explain…")
        more.setToolTip("More views of why this model was chosen")
        more.setMenu(menu)
        self.explain = menu
        self.tabs.setCornerWidget(more)
        return self.tabs

    def _offer_view(self, view: QWidget, offered: bool) -> None:
        self.tabs.setTabVisible(self.tabs.indexOf(view), offered)

    def _offer_series(self) -> None:
        self._offer_view(self.series, self.session.document.frames > 1)

    def _open_on_view(self) -> None:
        """Someone who opens an image came for its measurements, and someone who draws, to see the choice."""
        document = self.session.document
        measured = document.drawing is None and not document.has_points
        self._offer_series()
        self.choose_view("Series" if document.frames > 1 else "Measurements" if measured else "Size")

    def _bring_out(self, title: str, checked: bool = False) -> None:
        if self.further[title].isChecked():
            self.choose_view(title)

    def _follow_rule(self) -> None:
        if self._rule != self.session.settings.rule:
            self._rule = self.session.settings.rule
            for title, action in self.further.items():
                if self._rule in self.views[title].rules:
                    action.setChecked(True)

    def _side(self, actions: Actions) -> QWidget:
        session = self.session
        self.fit = FitPanel(session, actions.auto, actions.pin)
        self.options, self.pins = OptionsPanel(session, self.layers), PinsPanel(session)
        self.noise, self.picture = NoisePanel(session, actions.renew), PicturePanel(session, self.layers)
        self.readings = ReadingsPanel(session, self.layers)
        rest = QScrollArea(widgetResizable=True)
        rest.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        rest.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        panels = self.readings, self.options, self.pins, self.noise, self.picture
        rest.setWidget(more := holding(column(*panels, None, spacing=0)))
        side = holding(column(self.fit, rest, spacing=0))
        for part in (side, more):  # the scroll bar lies over the margin, so the fields stay in line
            part.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * PANEL_WIDTH))
        return side
