"""Each rule's wrong area over that of the best size in hindsight, on varied horizons and levels.

    python benchmarks/selection.py [FAMILY ...]

The levels and the direction are estimated, and half of the horizons are turned on their side.
"""

import itertools
import sys

import numpy as np

from boundary_gui.engine import registry, rules, simulation
from boundary_gui.engine.explain import true_errors
from boundary_gui.engine.fitting import Fitter
from boundary_gui.engine.settings import Settings

RULES = ("penalty", "slope", "jump", "holdout", "vfold", "covering")
SHAPES = ("line", "wave", "terraces", "zigzag", "brownian")
LEVELS = ((0.1, 0.9), (0.25, 0.75), (0.2, 0.5), (0.4, 0.6), (0.05, 0.2))
SIZES = ((128, 128), (256, 256), (240, 400))


def ratios(family):
    names = [rule for rule in RULES if not registry.refusal(family, rule)]
    found = []
    for seed, (shape, levels, size) in enumerate(itertools.product(SHAPES, LEVELS, SIZES)):
        truth = np.rot90(simulation.region(shape, size, seed), seed)
        settings = Settings("horizon", family, force=True)
        collection = Fitter(simulation.noisy(truth, levels, "binary", seed)).collection(settings, family)
        pictures = [rules.choose(rule, collection, settings).picture for rule in names] + collection.pictures
        errors = true_errors(collection.chart, pictures, truth) + 1 / truth.size  # a perfect fit would give 0
        found.append(errors[: len(names)] / errors.min())
    return dict(zip(names, np.transpose(found)))


if __name__ == "__main__":
    print(f"{'family':16}{'rule':10}geometric mean   worst")
    for family in sys.argv[1:] or ["steps"]:
        for rule, ratio in ratios(family).items():
            print(f"{family:16}{rule:10}{np.exp(np.log(ratio).mean()):14.2f}{ratio.max():8.2f}")
