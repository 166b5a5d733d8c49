"""The measurements, one kind of row at a time, with the filters, the totals and a plot."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QSplitter, QStackedWidget

from ...engine.measures import Scale
from ...engine.measures.thickness import Course, courses
from ...engine.result import Fit
from ...files.plots import distributions
from ...files.plots.lines import Plot
from ...files.table import MEASURES, Row, Table, heading, measurement_table, noun, totals_table
from ..canvas.layers import Layers
from ..state.scene import Scene
from ..state.session import Session
from ..widgets.controls import Dropdown, Elided, label
from ..widgets.layout import column, dress, holding, row, rule, yielding
from ..widgets.sheet import Sheet, measured
from .curves import InUnits
from .filters import Filters

if TYPE_CHECKING:
    from ..widgets.graph import Graph


@dataclass(frozen=True, eq=False)
class Results:
    tables: dict[str, Table] = field(default_factory=dict)  # by kind of row
    fronts: dict[int, Course] = field(default_factory=dict)
    rows_of: dict[int, list[Row]] = field(default_factory=dict)  # those that measure each curve


def results(scene: Scene, units: Scale, _: object, fit: Fit) -> Results:
    rows = measurement_table(fit, units, scene.data).rows
    kinds = dict.fromkeys(each["kind"] for each in rows)
    tables = {kind: Table.of([each for each in rows if each["kind"] == kind], MEASURES) for kind in kinds}
    totals = {"total": totals_table(fit, units)} if "region" in kinds else {}
    rows_of: dict[int, list[Row]] = {}
    for each in rows:
        for k in _curves(each):
            rows_of.setdefault(k, []).append(each)
    return Results(tables | totals, courses(fit, units) if "gap" in kinds else {}, rows_of)


class Measurements(InUnits):
    title, about = "Measurements", "Sizes with 95% intervals. Select a row to light up its curve."
    costly = True

    def __init__(self, session: Session, layers: Layers) -> None:
        super().__init__(session, layers)
        self._results = Results()
        self._kind = ""  # that the user asked for
        self._current = False  # whether the rows are of the present fit
        self._syncing = False
        self._plotted: object = None  # what the plot is of
        self._graph: Graph | None = None
        self.grid = Sheet(self.about, sortable=True)
        self.kinds = dress(Dropdown(tip="The kind of row to list"), accessibleName="Kind of row")
        self.kinds.setMinimumContentsLength(12)
        self.quantity = dress(Dropdown(tip="Plot how a column is spread"), accessibleName="Histogram")
        self.quantity.setMinimumContentsLength(12)
        self.ends = [dress(Dropdown(), accessibleName=name) for name in ("First front", "Second front")]
        self.between = holding(row(label("Thickness from"), self.ends[0], label("to"), self.ends[1]))
        self.total = Elided(style="faint")
        self.filters = Filters(session)
        bar = row(self.kinds, self.filters, self.total, self.between, self.quantity, spacing=10)
        bar.setContentsMargins(6, 3, 6, 3)
        bar.setStretchFactor(self.total, 1)
        self.split, self.body = QSplitter(handleWidth=1, childrenCollapsible=False), QStackedWidget()
        self.split.addWidget(self.grid)
        self.body.addWidget(self.message)
        self.body.addWidget(self.split)
        self.pages.addWidget(page := holding(column(bar, rule(), self.body, spacing=0)))
        yielding(page)
        self._offer()

        self.kinds.chosen.connect(self._choose_kind)
        self.quantity.chosen.connect(lambda name: layers.adjust(histogram_of=name))
        for place, end in enumerate(self.ends):
            end.chosen.connect(partial(self._choose_end, place))
        self.grid.marked.connect(self._light_up)
        self.grid.sorted.connect(self._follow_look)
        layers.look_changed.connect(self._follow_look)
        session.changed.connect(self._offer)
        session.opened.connect(self._forget)

    @property
    def kind(self) -> str:
        tables = self._results.tables
        return self._kind if self._kind in tables else next(iter(tables), "")

    @property
    def graph(self) -> Graph:
        if self._graph is None:
            from ..widgets.graph import Graph

            self._graph = Graph("Plot of the measurements")
            self.split.addWidget(self._graph)
            self.split.setSizes([self.width()] * 2)
        return self._graph

    def draw(self, fit: Fit) -> None:
        self._current, self.units = False, self.session.units
        if self.session.scene:
            self.ask(partial(results, self.session.scene, self.units), self._take)

    def say(self, text: str) -> None:
        """The filters stay in reach, since they may be why there is nothing to list."""
        if not self.session.pending:
            self._results = Results()
        self._current = False
        self.message.setText(text)
        self.body.setCurrentWidget(self.message)
        self._offer()

    def _forget(self) -> None:
        self._results, self._kind = Results(), ""
        self.grid.order = None

    def _take(self, found: Results) -> None:
        self._results, self._current = found, True
        if not found.tables:
            self.say("There is nothing to measure.")
            return
        self.body.setCurrentWidget(self.split)
        self._list()
        self._follow_look()

    def _choose_kind(self, kind: str) -> None:
        self._kind = kind
        self._list()
        self.layers.adjust(selected=())
        self._plot()

    def _list(self) -> None:
        self.grid.display(self._results.tables[self.kind], measured=True)
        self._offer()

    def _offer(self) -> None:
        """Show the controls that apply to the rows."""
        settings, tables, kind = self.session.settings, self._results.tables, self.kind
        self.kinds.offer({name: _title(table) for name, table in tables.items()})
        self.kinds.display(kind)
        self.kinds.setVisible(bool(tables))
        self.filters.setVisible(kind in ("region", "total") or settings.filters)
        self.filters.refresh()
        whole, *phases = tables["total"].rows if kind == "region" else [{}]
        self.total.setText(f"Covering {measured(whole, 'fraction')}" if whole and not phases else "")
        self.between.setVisible(kind == "gap" and len(self._results.fronts) > 2)
        several = kind in ("region", "front") and len(tables[kind].rows) > 1
        names = distributions.amounts(tables[kind]) if several else []
        self.quantity.offer({None: "No histogram"} | {name: heading(name) for name in names})
        self.quantity.setVisible(several)

    def _choose_end(self, place: int, number: int) -> None:
        """Choosing the front that the other end has swaps the two."""
        old = self._pair()
        other = old[place] if number == old[1 - place] else old[1 - place]
        self.layers.adjust(between=(other, number) if place else (number, other))

    def _pair(self) -> tuple[int, int]:
        return self.layers.look.between or min(distributions.layers(self._results.fronts, None))

    def _plot(self) -> None:
        look = self.layers.look
        if self._plotted == (asked := (self._results, self.kind, look.histogram_of, look.between)):
            return
        self._plotted = asked
        plot: Plot | None = None
        fronts, name = self._results.fronts, self.layers.look.histogram_of
        name = name if name in self.quantity.options else None
        self.quantity.display(name)
        if self.kind == "gap":
            if any(number not in fronts for number in self._pair()):
                self.layers.adjust(between=None)
            pair = self._pair()
            along = [number for number in fronts if fronts[number].axis == fronts[pair[0]].axis]
            for end, number in zip(self.ends, pair):
                end.offer({each: fronts[each].name or f"Front {each}" for each in along})
                end.display(number)
            layer = distributions.layers(fronts, pair) if pair[1] in along else {}
            plot = distributions.thickness_plot(layer, self.units.unit)
        elif name:
            plot = distributions.histogram(self.grid.table, name)
        if plot:
            self.graph.display(plot)
        if self._graph:
            self._graph.setVisible(plot is not None)

    def _lit(self) -> tuple[int, ...]:
        return tuple(
            sorted({k for place in self.grid.marked_rows for k in _curves(self.grid.table.rows[place])})
        )

    def _light_up(self) -> None:
        if self._current and self.session.fit and not self._syncing:
            lit, fronts = self._lit(), self._results.tables.get("front", Table((), ())).rows
            ends = tuple(each["number"] for each in fronts if _curves(each) <= set(lit))
            self.layers.adjust(
                selected=lit, **{"between": ends} if self.kind == "gap" and len(ends) == 2 else {}
            )
            self.layers.seek()

    def _follow_look(self) -> None:
        if not (self._current and self._results.tables):
            return
        selected = set(self.layers.look.selected)
        if selected != set(self._lit()):
            self._syncing = True
            self._mark(selected)
            self._syncing = False
        self._plot()

    def _mark(self, curves: set[int]) -> None:
        """The row that is most nearly of these curves, and of the kind in view if that is as near."""
        best = min(
            (each for k in curves for each in self._results.rows_of.get(k, ())),
            key=lambda each: (len(curves ^ _curves(each)), each["kind"] != self.kind, each["number"]),
            default=None,
        )
        if best and best["kind"] != self.kind:
            self._kind = best["kind"]
            self._list()
        self.grid.mark(place for place, each in enumerate(self.grid.table.rows) if each is best)


def _title(table: Table) -> str:
    if "kind" not in table.columns:
        return "Totals"
    nouns = " and ".join(sorted({f"{noun(each)}s" for each in table.rows}))
    return f"{nouns.capitalize()} ({len(table.rows)})"


def _curves(measurement: Row) -> set[int]:
    return {int(number) - 1 for number in measurement.get("curves", "").split()}
