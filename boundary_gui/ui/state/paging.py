"""Turning the pages of a stack."""

from __future__ import annotations

from ...files.picture import Picture
from .history import BROWSING
from .session import Session


def count_pages(session: Session) -> int:
    return session.scene.data.pages if session.scene and isinstance(session.scene.data, Picture) else 1


def turn(session: Session, page: int) -> None:
    if 1 <= page <= count_pages(session):
        session.change("Turn page", lambda document: document.on_page(page), BROWSING, new_data=True)
