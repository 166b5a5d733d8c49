"""Run every benchmark, or one with its own arguments: python -m benchmarks [NAME [ARGUMENT ...]]."""

import subprocess
import sys
from pathlib import Path

ALL = [
    "accuracy",
    "band auto 6",
    "band marks 6",
    "band trace 4",
    "band hand 3",
    "band points 2",
    "roughness",
    "selection",
    "points area",
    "points smooth",
    "points time",
    "speed",
    "scaling pixels",
    "scaling points",
    "scaling curves",
    "scaling sliders",
    "features",
    "files",
    "window",
]

# A name alone stands for all of its lines above.
asked = sys.argv[1:]
runs = [run for run in map(str.split, ALL) if asked in ([], run[:1])] or [asked]
for name, *arguments in runs:
    print("\n#", name, *arguments, flush=True)
    subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py"), *arguments], check=True)
