"""Run every benchmark, or one with its own arguments: python -m benchmarks [NAME [ARGUMENT ...]]."""

import subprocess
import sys
from pathlib import Path

ALL = [
    "accuracy",
    "band auto",
    "band marks 4",
    "band trace 4",
    "band hand 4",
    "band points 2",
    "selection",
    "points area",
    "points smooth",
    "points time",
    "speed",
    "scaling pixels",
    "scaling points",
    "scaling curves",
    "scaling sliders",
    "files",
    "window",
]

for name, *arguments in [sys.argv[1:]] if sys.argv[1:] else map(str.split, ALL):
    print("\n#", name, *arguments, flush=True)
    subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py"), *arguments], check=True)
