"""Which columns of a table hold x, y and the label."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ....engine.base import InputError
from .labels import meaning
from .numbers import is_number

# Words in a heading that give its role.
X = {"x", "lon", "long", "lng", "longitude", "easting", "east"}
Y = {"y", "lat", "latitude", "northing", "north"}
LABEL = {"label", "labels", "class", "target", "outcome", "result"}
SERIAL = {"id", "index", "no", "nr", "row", "unnamed"}


class AmbiguousColumns(InputError):
    """The user must say which columns to read. `names` are the headings, and `rows` the first few rows."""

    def __init__(self, message: str, names: Sequence[str] = (), rows: Sequence[Sequence[str]] = ()) -> None:
        super().__init__(message)
        self.names, self.rows = tuple(names), rows


def distinct(column: Sequence[str]) -> int:
    """How many different values a column holds, counting no further than three."""
    seen: set[object] = set()
    for cell in dict.fromkeys(column):
        seen |= {meaning(cell)} - {None}
        if len(seen - {"-"}) > 2:
            return 3
    return len(seen)


def choose(names: Sequence[str], columns: Sequence[Sequence[str]], asked: Sequence[str] | None) -> list[int]:
    """The places of x, y and the label, from the headings and the top of each column, unless `asked` for."""
    if asked is not None:
        places = [_find(str(name), names) for name in (asked.split(",") if isinstance(asked, str) else asked)]
        if len(places) != 3 or len(set(places)) != 3:
            raise InputError("Give three different columns: x, y and the label.")
        return places
    words = [set(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())) for name in names]
    counts = [distinct(column) for column in columns]
    used = [k for k, count in enumerate(counts) if count]
    if len(used) < 3:
        raise InputError("A table of points needs three columns: x, y and a label.")
    few = [k for k in used if counts[k] <= 2]
    label = _only(
        [k for k in few if words[k] & LABEL],
        [k for k in used if names[k].lower() in ("label", "class")],
        [k for k in few if counts[k] == 2],
        [k for k in few if len(used) == 3 and k == used[-1]],
        [k for k in used if not few and not is_numeric(columns[k])],  # a stray third word is named later
    )
    numeric = [k for k in used if k != label and is_numeric(columns[k])]
    named = [k for k in used if k != label and names[k].lower() in ("x", "y")]
    if len(named) == 2:
        numeric = named  # whatever they hold: another column must not stand in for one with bad cells
    elif label is not None and len(numeric) < 2:
        numeric = [k for k in used if k != label]  # reading them will name the cell that is no number
    if len(numeric) > 2:
        numeric = [
            k for k in numeric if words[k] & (X | Y) or not (words[k] & SERIAL or is_counting(columns[k]))
        ]
    x, y = (
        _only([k for k in numeric if names[k].lower() == axis], [k for k in numeric if words[k] & role])
        for axis, role in (("x", X), ("y", Y))
    )
    if len(numeric) == 2 and (x is None or y is None):
        x, y = numeric[::-1] if x == numeric[1] or y == numeric[0] else numeric
    if label is None or x is None or y is None or x == y:
        raise AmbiguousColumns(
            f"It is not clear which of the columns ({', '.join(names[:12])}) are x, y and a label "
            "with two values: name them with --columns X,Y,LABEL.",
            names,
            list(zip(*(column[:5] for column in columns))),
        )
    return [x, y, label]


def _only(*choices: list[int]) -> int | None:
    """The member of the first list that has just one."""
    return next((choice[0] for choice in choices if len(choice) == 1), None)


def is_numeric(column: Sequence[str]) -> bool:
    top = [cell for cell in column if cell][:50]
    return 2 * sum(map(is_number, top)) > len(top)


def is_counting(column: Sequence[str]) -> bool:
    """Whether the column only numbers the rows."""
    return any(all(cell == str(k) for k, cell in enumerate(column, start)) for start in (0, 1))


def _find(name: str, names: Sequence[str]) -> int:
    folded = [heading.casefold() for heading in names]
    for wanted, among in ((name, names), (name.strip().casefold(), folded)):
        if among.count(wanted) == 1:
            return among.index(wanted)
    if name.strip().isdecimal() and 1 <= int(name) <= len(names):
        return int(name) - 1
    raise InputError(f"No one column is called '{name}': the columns are {', '.join(names[:12])}.")
