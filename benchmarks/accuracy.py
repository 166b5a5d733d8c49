"""Wrong pixels of the automatic fit, given no hint, over those of the best tuned peer; and false alarms.

Each peer is told the true levels and geometry, and gets the setting that comes closest to the truth.
"""

from concurrent.futures import ProcessPoolExecutor
from itertools import product

import numpy as np
import peers

import boundary_gui
from boundary_gui.engine.simulation import SHAPES, noisy, region

SIZE = (224, 288)
SEEDS = (501, 502, 503)
FLOOR = 0.2  # that a scene's ratio counts as at least, so that easy scenes cannot carry the rest
NOISES = [
    ("binary", (0.25, 0.75)),
    ("binary", (0.4, 0.6)),
    ("gaussian", (0, 0.7)),
    ("photons", (1, 2)),
    ("speckle", (1, 2.2)),
    ("correlated", (0, 1.5)),
]


def scene(case):
    """Our wrong pixels, and the best peer's."""
    (noise, levels), shape = case
    ours, theirs = 0, 0
    for seed in SEEDS:
        truth = region(shape, SIZE, seed)
        image = noisy(truth, levels, noise, seed)
        fit = boundary_gui.fit(image)
        ours += (fit.mask != truth).sum()
        masks = (
            peers.tidied(mask, SHAPES[shape].geometry)
            for _, mask in peers.every_setting(image, noise, levels)
        )
        theirs += np.array([(mask != truth).sum() for mask in masks])
    return ours, theirs.min()


def alarms(case):
    noise, levels = case
    return sum(
        boundary_gui.fit(noisy(np.zeros(SIZE, bool), levels, noise, seed)).found for seed in range(200)
    )


def faint_disc(seed):
    truth = np.hypot(*(np.indices((256, 256)) - 127.5)) < 50
    return boundary_gui.fit(noisy(truth, (0.46, 0.54), seed=seed)).found


def main():
    with ProcessPoolExecutor() as pool:
        table = np.reshape(list(pool.map(scene, product(NOISES, SHAPES))), (len(NOISES), len(SHAPES), -1))
        found, discs = list(pool.map(alarms, NOISES)), sum(pool.map(faint_disc, range(100)))
    print(f"{'':26} ratio  worst scene       false alarms")
    names = [f"{noise} {low:g}/{high:g}" for noise, (low, high) in NOISES]
    for name, rows, false in zip([*names, "all"], [*table, np.concatenate(table)], [*found, sum(found)]):
        ours, theirs = rows.T
        ratios = (ours + len(SEEDS)) / (theirs + len(SEEDS))
        worst = list(SHAPES)[ratios.argmax() % len(SHAPES)]
        print(
            f"{name:26} {np.exp(np.log(ratios.clip(FLOOR)).mean()):5.2f}  {ratios.max():.2f} {worst:12} "
            f"{false} of {200 * len(rows) // len(SHAPES)}"
        )
    print(f"A disc of radius 50 at 0.46/0.54 is found {discs} times in 100.")


if __name__ == "__main__":
    main()
