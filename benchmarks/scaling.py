"""How every family's time and memory grow, and how fast the sliders answer.

    python benchmarks/scaling.py pixels [SIDE ...]     all sizes of each family, under `penalty`
    python benchmarks/scaling.py points [COUNT ...]    the same on points, and the automatic fit
    python benchmarks/scaling.py curves [A_SIDE ...]   the same on a grid of discs
    python benchmarks/scaling.py sliders [SIDE]        one step of each slider, once the first has been taken

Growth is the cost of ten times the input, from the last two sizes. The longest silence is the longest that a
cancellation would have waited.
"""

import sys
import time
import tracemalloc

import numpy as np

from boundary_gui.engine import progress, registry, simulation
from boundary_gui.engine.fitting import Fitter
from boundary_gui.engine.settings import Settings

LEVELS = (0.3, 0.7)
DISC = 50  # pixels a side for each disc


def image(side, shape="wave"):
    return simulation.noisy(simulation.region(shape, (side, side)), LEVELS)


def discs(count):
    return simulation.noisy(np.tile(simulation.region("disc", (DISC, DISC)), (count, count)), (0.15, 0.85))


def cost(data, settings):
    """Seconds, peak megabytes, and the longest silence in seconds."""
    reports = [time.process_time()]
    with progress.watching(lambda *_: reports.append(time.process_time())):
        Fitter(data).fit(settings)
    reports.append(time.process_time())
    tracemalloc.start()
    Fitter(data).fit(settings)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return reports[-1] - reports[0], peak / 1e6, np.diff(reports).max()


def growth(inputs, amounts, families):
    Fitter(image(64)).fit(Settings(pieces=4))  # imports are not part of the cost
    print(
        f"{'':16}{''.join(f'{amount:>22,}' for amount in amounts)}   growth: time, memory   longest silence"
    )
    for family in families:
        settings = Settings(family=family, rule="auto" if family == "auto" else "penalty")
        costs = np.array([cost(data, settings) for data in inputs])
        times, memory, _ = (costs[-1] / costs[-2]) ** (1 / np.log10(amounts[-1] / amounts[-2]))
        cells = "".join(f"{seconds:11.2f} s{peak:6.0f} MB" for seconds, peak, _ in costs)
        print(f"{family:16}{cells}{times:15.1f}{memory:8.1f}{costs[:, 2].max():16.2f} s", flush=True)


def sliders(side):
    print(f"{'':24}{'size: median':>14}{'worst':>8}{'constant: median':>20}{'worst':>8}   (ms)")
    for shape in ("wave", "blobs"):
        fitter = Fitter(image(side, shape))
        for family in registry.FAMILIES:
            if registry.refusal(family, geometry=simulation.SHAPES[shape].geometry):
                continue
            constant = fitter.fit(Settings(family=family, rule="penalty")).constant
            sizes = np.geomspace(*fitter.sizes(Settings(family=family)), 20).round().astype(int)
            drags = (
                [{"pieces": m} for m in sizes],
                [{"constant": k * constant} for k in np.geomspace(0.1, 100, 20)],
            )
            cells = []
            for drag in drags:
                times = []
                for change in drag:
                    start = time.process_time()
                    fitter.fit(Settings(family=family, **change))
                    times.append(1e3 * (time.process_time() - start))
                cells += [np.median(times), max(times)]
            print(f"{shape:8}{family:16}" + "{:14.1f}{:8.0f}{:20.1f}{:8.0f}".format(*cells), flush=True)


if __name__ == "__main__":
    what, given = sys.argv[1], [int(word) for word in sys.argv[2:]]
    if what == "pixels":
        sides = given or [256, 1024, 4096]
        growth([image(side) for side in sides], np.square(sides), registry.FAMILIES)
    elif what == "points":
        counts = given or [10_000, 100_000, 1_000_000]
        growth([simulation.scatter("wave", LEVELS, n) for n in counts], counts, [*registry.FAMILIES, "auto"])
    elif what == "curves":
        counts = given or [3, 10, 32]
        growth([discs(n) for n in counts], np.square(counts), ["smooth", "polygon", "rough"])
    else:
        sliders(*given or [4096])
