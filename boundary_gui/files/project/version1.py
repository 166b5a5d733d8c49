"""The index of a version 1 project, rewritten as version 2's. It depends on no class, so it never changes."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import PureWindowsPath
from typing import Any

import numpy as np

from ...engine.base import Array

MOST_PAGES = 10**6  # far above any real stack's, so that a damaged count is refused at once
NEARBY = 3  # folders, up from the project and down to its source, within which a moved source is sought


def migrated(index: dict[str, Any], fetch: Callable[[str], Array]) -> tuple[dict[str, Any], dict[str, Array]]:
    """The new index, and any arrays that it names beside the archive's.

    Version 1 applied its mends and deletions to every page, so each page gets them as its own.
    """
    made: dict[str, Array] = {}

    def listed(value: Any) -> Any:
        return fetch(value).tolist() if isinstance(value, str) else value

    def named(value: Any) -> Any:
        if not isinstance(value, list):
            return value
        made[name := f"listed {len(made)}"] = np.array(value, float)
        return name

    def converted(old: Any) -> Any:
        """Version 1 named each object's class, and held a list or an array wherever it was given either."""
        if not isinstance(old, dict):
            return old
        new = {key: converted(value) for key, value in old.items() if key != "type"}
        for key in new.keys() & {"levels", "pixel_size"}:
            new[key] = listed(new[key])
        for key, each in (("trace", named), ("mend", named), ("curves", named), ("delete", listed)):
            if key in new:
                new[key] = [each(item) for item in listed(new[key])]
        return new

    old = index["document"]
    document = converted(old)
    if data := document.get("data"):
        data["type"] = old["data"]["type"]
    page, pages = document.get("reading", {}).get("page", 1), (data or {}).get("pages", 1)
    if pages > MOST_PAGES:
        raise ValueError(f"{pages} pages")
    settings = document.get("settings", {})
    edits = {key: settings.pop(key, []) for key in ("mend", "delete")}
    document["edits"] = {str(each): edits for each in (range(1, pages + 1) if pages > 1 else [page])}
    document["pinned"] = [converted(pin) | {"page": page} for pin in old.get("pinned", [])]
    return {"document": document, "nearby": _guesses(document.get("source") or "")}, made


def _guesses(source: str) -> list[str]:
    """Where the source may lie, from the project's folder: version 1 kept only its absolute path."""
    parts = PureWindowsPath(source).parts[1:]  # which splits at either kind of slash
    tails = ["/".join(parts[-length:]) for length in range(1, min(NEARBY, len(parts)) + 1)]
    return ["../" * up + tail for up in range(NEARBY) for tail in tails]
