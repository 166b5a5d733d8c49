"""The licence notices of everything in the bundle, as one text."""

import re
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path

from contents import from_system

HERE = Path(__file__).parent
LICENCE = re.compile(r"(^|/)(licen[cs]e|copying|notice|patents)[^/]*$", re.IGNORECASE)


def notices(sources: Iterable[str]) -> str:
    """`sources` are the files that go into the bundle."""
    files = set(sources)
    sections = [("Boundary", [HERE.parent / "LICENSE"]), *_python(), *_packages(files), *_system(files)]
    sections += [(path.stem, [path]) for path in sorted(HERE.glob("licences/*"))]
    parts = [(HERE / "notices.txt").read_text("utf-8").format(qt=metadata.version("PySide6-Essentials"))]
    for title, paths in sections:
        parts.append(f"{'=' * 79}\n{title}\n{'=' * 79}\n")
        parts += [f"--- {path.name}\n\n{path.read_text('utf-8', 'replace')}" for path in paths]
    return "\n".join(parts)


def _python() -> Iterator[tuple[str, list[Path]]]:
    folder = sys.base_prefix if sys.platform == "win32" else sysconfig.get_path("stdlib")
    yield f"Python {sys.version.split()[0]}", [Path(folder, "LICENSE.txt")]


def _packages(files: set[str]) -> Iterator[tuple[str, list[Path]]]:
    for package in sorted(metadata.distributions(), key=lambda package: package.name.lower()):
        paths = [Path(str(file.locate())) for file in package.files or ()]
        if package.name != "boundary-gui" and files.intersection(map(str, paths)):
            texts = [path for path in paths if LICENCE.search(path.as_posix()) and path.stat().st_size]
            yield f"{package.name} {package.version}", texts


def _system(files: set[str]) -> Iterator[tuple[str, list[Path]]]:
    patterns = [f"*-linux-gnu/{Path(file).name}" for file in files if from_system(file)]
    if patterns:
        owners = subprocess.check_output(["dpkg-query", "--search", *patterns], text=True)
        for name in sorted({line.partition(":")[0] for line in owners.splitlines()}):
            yield name, [Path("/usr/share/doc", name, "copyright")]
