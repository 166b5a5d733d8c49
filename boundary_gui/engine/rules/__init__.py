"""Rules choose: each scores the models of a collection, and knows nothing of how they were fitted."""

from __future__ import annotations

from importlib import import_module

from ..registry import RULES
from ..selection.collection import Collection
from ..settings import Settings
from .choice import Choice, together


def choose(rule: str | None, collection: Collection, settings: Settings) -> Choice:
    """A registered rule's choice. With none, the collection has only the one model that was asked for."""
    if rule is None:
        return together(collection, collection.losses.contrast, None, "")
    module, function = RULES[rule].code.split(".")
    choice: Choice = getattr(import_module(f".{module}", __name__), function)(collection, settings)
    return choice
