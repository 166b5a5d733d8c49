"""The rows of many frames as one table, in which a number means the same thing on every frame of a series."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..outcome import Outcome
from ..readers.units import WGS84
from ..table import BATCH_COLUMNS, Row, Table
from .frames import Frame, series_among
from .job import Job

COSTS = 10_000  # steps into which the costs of a match are rounded, since whole numbers never tie by a hair
NEARLY_CLOSED = 90  # percent: a gap slows as it closes, and its last tenth is often too thin to be found
PATIENCE = 3  # frames for which a thing that has vanished keeps its number for its return


def series_table(job: Job, frames: Sequence[Frame], outcomes: Mapping[Frame, Outcome]) -> Table:
    """The rows of the frames that have outcomes."""
    rows = {frame: [dict(row) for row in outcome.rows] for frame, outcome in outcomes.items()}
    for series in series_among(frames) if job.link != "apart" else ():
        found = [frame for frame in series if frame in outcomes and outcomes[frame].sketch]
        alike = [frame for frame in found if outcomes[frame].shape == outcomes[found[0]].shape]
        if len(series) > 1 and alike:
            if gap := Gap.of(outcomes[alike[0]]):
                for frame in alike:
                    rows[frame] = gap.measured(outcomes[frame], rows[frame])
                if _is_closing([rows[frame][0] for frame in alike]):
                    for frame in series[series.index(alike[-1]) + 1 :]:
                        if frame in outcomes and outcomes[frame].status == "no boundary":
                            rows[frame] = [rows[frame][0] | gap.closed]
            _renumber([rows[frame] for frame in alike])
    listed = []
    for frame in (frame for frame in frames if frame in rows):
        heading: Row = {"frame": frame.number, "file": frame.path.name, "page": frame.page}
        if job.interval:
            heading["time"] = job.interval * (frame.page - 1 if frame.pages > 1 else frame.number - 1)
        listed += [row | heading for row in rows[frame]]
    return Table.of(listed, BATCH_COLUMNS)


@dataclass(frozen=True)
class Gap:
    """The one gap of a series' first frame. In later ones it may hold islands, or be bridged."""

    row: Row
    hull: Any  # a shapely polygon round it
    length: float  # of the stretch that its fronts share

    @staticmethod
    def of(first: Outcome) -> Gap | None:
        import shapely

        gaps, fronts = ([row for row in first.rows if row.get("kind") == kind] for kind in ("gap", "front"))
        if len(gaps) != 1 or "side" not in gaps[0] or not gaps[0]["separation"] > 0:
            return None
        lines = [
            np.array(line) for k, line in enumerate(first.sketch, 1) if str(k) in gaps[0]["curves"].split()
        ]
        if len(lines) != 2:
            return None
        axis = next(row["axis"] for row in fronts if row["curves"] in gaps[0]["curves"].split())
        along = "yx".index(axis)
        ends = np.sort([line[[0, -1], along] for line in lines], axis=1)
        length = float(ends[:, 1].min() - ends[:, 0].max()) * first.pixel[along]
        gap = Gap(gaps[0], shapely.MultiPoint(np.concatenate(lines)).convex_hull, length)
        return Gap(gap._row(first, gaps) or gap.row, gap.hull, length)

    @property
    def closed(self) -> Row:
        names = {name: self.row[name] for name in ("kind", "number", "side", "unit")}
        return names | {"width": 0.0, "separation": 0.0, "percent_closure": 100.0}

    def measured(self, outcome: Outcome, rows: list[Row]) -> list[Row]:
        """A frame's rows, with this gap's among them."""
        gaps = [row for row in rows if row.get("kind") == "gap"]
        if not (gap := self._row(outcome, gaps)):
            return rows
        known = {name: rows[0][name] for name in ("status", "time", "note") if name in rows[0]}
        closure = 100 * (1 - gap["separation"] / self.row["separation"])
        rows[0].pop("note")
        others = [row for row in rows if row.get("kind") not in ("gap", None)]
        return [gap | known | {"percent_closure": closure}, *others]

    def _row(self, outcome: Outcome, gaps: list[Row]) -> Row | None:
        """The frame's own row if the gap is whole, or else one from its open area over its length."""
        import shapely

        side = self.row["side"]
        parts = [p for p in outcome.parts if p.side == side and shapely.intersects_xy(self.hull, *p.place)]
        whole = len(gaps) == 1 and gaps[0].get("side") == side
        if whole and sum(part.curves for part in parts) <= 2:  # with no part at all, it has drifted
            return gaps[0]
        if not parts:
            return None
        row = {name: self.row[name] for name in ("kind", "number", "side", "unit")}
        mean = sum(part.area for part in parts) / self.length
        reaches = [part.reach for part in parts if part.reach is not None]
        reach = math.hypot(*reaches) / self.length
        for name in ("width", "separation"):
            square = self.row[name] / self.row["separation"]
            row[name] = mean * square
            if len(reaches) == len(parts):
                row |= {f"{name}_low": max(mean - reach, 0) * square, f"{name}_high": (mean + reach) * square}
        return row


def _is_closing(firsts: Sequence[Row]) -> bool:
    """Whether one more step like its last would all but close a gap. If not, a blank frame is just blank."""
    before, last = (row.get("percent_closure", math.nan) for row in [firsts[0], *firsts][-2:])
    return bool(max(last, 2 * last - before) >= NEARLY_CLOSED)


def _renumber(frames: Sequence[Sequence[Row]]) -> None:
    """Give each region and front the number of the one that it continues, and its own number as `label`."""
    for kind in ("region", "front"):
        groups = [[row for row in rows if row.get("kind") == kind] for rows in frames]
        recent: dict[int, tuple[int, Row]] = {}  # by number: the frame that it was last seen in, and its row
        highest = 0
        for now, rows in enumerate(groups):
            recent = {number: last for number, last in recent.items() if now - last[0] <= PATIENCE}
            if highest:
                old = [row for _, row in recent.values()]
                taken = {k: old[j]["number"] for k, j in continued(old, rows).items()}
            else:
                taken = {k: row["number"] for k, row in enumerate(rows)}
            highest = max([highest, *taken.values()])
            for k, row in enumerate(rows):
                highest += k not in taken
                row["label"], row["number"] = row["number"], taken.get(k, highest)
                recent[row["number"]] = now, row
        if all(row["label"] == row["number"] for rows in groups for row in rows):
            for row in (row for rows in groups for row in rows):
                del row["label"]


def continued(old: Sequence[Row], new: Sequence[Row]) -> dict[int, int]:
    """The old row that each new one continues, if any: the most pairs, at the least change of place and size.

    Regions must be able to overlap, so each has few choices and the matching is sparse.
    """
    import shapely
    from scipy.sparse import csgraph, csr_matrix

    if not (old and new):
        return {}
    a, b = (np.array([*map(_disc, rows)], float) for rows in (old, new))
    if "position" in new[0]:
        k, j = np.indices((len(new), len(old))).reshape(2, -1)
    else:
        before, after = (shapely.box(x - r, y - r, x + r, y + r) for x, y, r in (a.T, b.T))
        k, j = shapely.STRtree(before).query(after)
    was, now = (np.array([f"{row.get('axis')} {row.get('phase')}" for row in rows]) for rows in (old, new))
    apart = np.hypot(*(a[j, :2] - b[k, :2]).T)
    possible = (was[j] == now[k]) & ((apart <= a[j, 2] + b[k, 2]) | ("position" in new[0]))
    cost = (apart + np.abs(a[j, 2] - b[k, 2]))[possible]
    steps = 1 + np.round(COSTS * cost / (cost.max(initial=0) or 1))
    # Each new row also has a stand-in of its own, which costs more than all true pairs together.
    own = np.arange(len(new))
    pairs = np.append(k[possible], own), np.append(j[possible], len(old) + own)
    costs = csr_matrix((np.append(steps, np.full(len(new), (COSTS + 2.0) * len(new))), pairs))
    rows, columns = csgraph.min_weight_full_bipartite_matching(costs)
    return {row: column for row, column in zip(rows.tolist(), columns.tolist()) if column < len(old)}


def _disc(row: Row) -> tuple[float, float, float]:
    """The centre and the radius of a region, or the place of a front."""
    if "position" in row:
        return row["position"], 0, 0
    if "latitude" not in row:
        return row["centroid_x"], row["centroid_y"], row["diameter"] / 2
    north = math.radians(row["latitude"])  # on Mercator's map, a small disc stays a disc
    radius = row["diameter"] / 2 / (WGS84[0] * math.cos(north))
    return math.radians(row["longitude"]), math.asinh(math.tan(north)), radius
