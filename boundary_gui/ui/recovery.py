"""A spare copy of unsaved work, which the next start offers back after a crash."""

from __future__ import annotations

import uuid
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QStandardPaths, QTimer

from ..engine.base import InputError
from ..files import project
from ..files.document import Document
from .filing import Filing

DELAY = 2000  # ms from an edit to its spare copy
QUICK = 4096**2  # pixels; the delay grows with any more, so that the disk is mostly idle


def data_folder() -> Path:
    return Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation))


def _lock(spare: Path) -> QLockFile | None:
    """A lock on a spare copy, unless a running window holds it. A dead one's lock does not count."""
    lock = QLockFile(f"{spare}.lock")
    lock.setStaleLockTime(0)
    return lock if lock.tryLock(0) else None


class Recovery(QObject):
    def __init__(self, filing: Filing) -> None:
        super().__init__(filing)
        self.filing, self.session = filing, filing.session
        self.spare = data_folder() / "recovery" / f"{uuid.uuid4().hex}{project.SUFFIX}"
        self._lock: QLockFile | None = None
        self._warned = False
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.keep)
        self.session.changed.connect(self.soon)
        filing.named.connect(self.keep)

    def orphan(self) -> Path | None:
        """The newest spare copy that no running window owns."""
        spares = sorted(self.spare.parent.glob(f"*{project.SUFFIX}"), key=lambda path: -path.stat().st_mtime)
        return next((path for path in spares if _lock(path)), None)

    def restore(self, orphan: Path) -> None:
        def retire() -> None:
            if self.spare.exists():
                _remove(orphan)

        def adopt() -> None:
            self.session.history.resetClean()
            self.keep()
            self.filing.writer.submit(retire, bool, self.filing.refuse)
            self.filing.named.emit()

        def take(document: Document) -> None:
            self.filing.show(document, document.name if document.source else "Recovered work", then=adopt)

        self.filing.read(partial(project.load_project, orphan), take)

    def discard(self, orphan: Path) -> None:
        _remove(orphan)

    def keep(self) -> None:
        """Bring the spare copy up to date, or remove it if all is saved."""
        self._timer.stop()
        if self.session.is_open and self.session.unsaved:
            self.filing.writer.submit(partial(self._write, self.session.snapshot()), bool, self._warn)
        elif self._lock or self.filing.writer.busy:
            self.filing.writer.submit(partial(_remove, self.spare), bool, self._warn)

    def close(self) -> None:
        self._timer.stop()
        _remove(self.spare)
        self._lock = None

    def soon(self) -> None:
        if not self._timer.isActive():
            scene = self.session.scene
            pixels = scene.frame[2] * scene.frame[3] if scene and scene.raster else 0
            self._timer.start(round(DELAY * max(pixels / QUICK, 1)))

    def _write(self, snapshot: Callable[[], Document]) -> None:
        if self._lock is None:
            with suppress(OSError):  # saving will give the reason
                self.spare.parent.mkdir(0o700, parents=True, exist_ok=True)
            self._lock = _lock(self.spare)
        project.save_project(self.spare, snapshot())

    def _warn(self, error: InputError) -> None:
        if not self._warned:
            self._warned = True
            self.filing.refused.emit(f"No spare copy of your work can be kept, so save often. {error}")


def _remove(spare: Path) -> None:
    with suppress(OSError):
        spare.unlink()
