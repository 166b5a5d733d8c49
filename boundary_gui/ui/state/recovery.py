"""A spare copy of unsaved work, which the next start offers back after a crash."""

from __future__ import annotations

import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QStandardPaths, QTimer, Signal

from ...engine.base import InputError
from ...files import project
from ...files.atomic import clear_partials
from ...files.document import Document
from ...files.project.archive import read_index
from ...files.project.revision import ProjectFile
from .filing import Filing

DELAY = 2000  # ms from an edit to its spare copy
QUICK = 4096**2  # pixels; the delay grows with any more, so that the disk is mostly idle
LOCK = ".lock"
UNNAMED = "Recovered work"


def data_folder() -> Path:
    return Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation))


def _lock(spare: Path) -> QLockFile | None:
    """A lock on a spare copy, unless a running window holds it. A dead one's lock does not count."""
    lock = QLockFile(f"{spare}{LOCK}")
    lock.setStaleLockTime(0)
    return lock if lock.tryLock(0) else None


@dataclass(frozen=True, eq=False)
class Orphan:
    """A spare copy whose window has died."""

    path: Path
    time: float
    name: str  # of the work
    file: ProjectFile | None = None  # the project that it was opened from or saved to, as it was then

    @staticmethod
    def at(path: Path) -> Orphan:
        time = path.stat().st_mtime
        try:
            index = read_index(path)
        except InputError:  # restoring it will give the reason
            return Orphan(path, time, UNNAMED)
        if origin := index.get("spare_of"):
            file = origin["path"] and ProjectFile(Path(origin["path"]), origin["revision"])
            return Orphan(path, time, origin["name"], file)
        return Orphan(path, time, Path(index.get("document", {}).get("source") or UNNAMED).name)


class Recovery(QObject):
    settled = Signal()  # an orphan was restored or discarded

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

    def orphans(self) -> list[Orphan]:
        """The spare copies that no running window owns, the newest first. Dead windows' litter is cleared."""
        found = []
        spares = {path.parent / path.name.removesuffix(LOCK) for path in self.spare.parent.glob("[!.]*")}
        for spare in spares:
            if project.is_project(spare) and _lock(spare):
                clear_partials(spare)
                with suppress(OSError):  # its window may have died before the first copy was whole
                    found.append(Orphan.at(spare))
        return sorted(found, key=lambda orphan: -orphan.time)

    def restore(self, orphan: Orphan) -> None:
        def retire() -> None:
            if self.spare.exists():
                _remove(orphan.path)

        def adopt() -> None:
            self.session.history.resetClean()
            self.filing.named.emit()  # which writes this window's own copy
            self.filing.writer.submit(retire, lambda _: self.settled.emit(), self.filing.refuse)

        def take(document: Document) -> None:
            self.filing.show(document, orphan.name, orphan.file, then=adopt)

        self.filing.read(partial(project.load_project, orphan.path), take)

    def discard(self, orphan: Orphan) -> None:
        _remove(orphan.path)
        self.settled.emit()

    def keep(self) -> None:
        """Bring the spare copy up to date, or remove it if all is saved."""
        self._timer.stop()
        if self.session.is_open and self.session.unsaved:
            write = partial(self._write, self.session.snapshot(), self.filing.name, self.filing.file)
            self.filing.writer.submit(write, bool, self._warn)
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

    def _write(self, snapshot: Callable[[], Document], name: str, file: ProjectFile | None) -> None:
        if self._lock is None:
            with suppress(OSError):  # saving will give the reason
                self.spare.parent.mkdir(0o700, parents=True, exist_ok=True)
            self._lock = _lock(self.spare)
        origin = {"name": name, "path": file and str(file.path), "revision": file and file.revision}
        project.save_project(self.spare, snapshot(), spare_of=origin)

    def _warn(self, error: InputError) -> None:
        if not self._warned:
            self._warned = True
            self.filing.refused.emit(f"No spare copy of your work can be kept, so save often. {error}")


def _remove(spare: Path) -> None:
    with suppress(OSError):
        spare.unlink()
