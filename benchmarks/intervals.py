"""How often the 95% intervals of area, position and width hold the truth.

    python benchmarks/intervals.py [DRAWS] [SIDE]

Bias and spread are the mean and the standard deviation of the error in standard errors: ideally 0 and 1.
"""

import sys

import numpy as np

import boundary_gui
from boundary_gui.engine import simulation

FINER = 8  # the truth is counted on a grid this much finer than the pixels
NOISES = [("binary", (0.3, 0.7)), ("binary", (0.1, 0.9)), ("gaussian", (0, 1)), ("gaussian", (0, 5))]
NOISES += [("photons", (1, 3)), ("speckle", (1, 3)), ("correlated", (0, 3))]


def gap(side, seed):
    """A band between two wavy fronts, even about the middle so that it has no tilt."""
    y, x = (np.indices((side, side), sparse=True)[k] + 0.5 for k in (0, 1))
    left, right, a, b = np.random.default_rng(seed).uniform(
        (0.25, 0.65, -0.05, -0.05), (0.35, 0.75, 0.05, 0.05)
    )
    turn = 2 * np.pi * y / side
    return (x / side > left + a * np.cos(turn)) & (x / side < right + b * np.cos(2 * turn))


def trial(shape, noise, levels, side, seed):
    """The error of one measurement in standard errors; infinite if it has no interval."""
    mask, fine = (
        gap(length, seed) if shape == "gap" else simulation.region(shape, (length, length), seed)
        for length in (side, FINER * side)
    )
    rows = boundary_gui.measure(boundary_gui.fit(simulation.noisy(mask, levels, noise, seed)))
    if shape == "gap":
        name, truth = "width", fine.mean() * side
    elif simulation.SHAPES[shape].geometry == "horizon":
        name, truth = "position", (1 - fine.mean()) * side
    else:
        name, truth = "area", fine.mean() * side**2
    values = next((row.values for row in rows if f"{name}_high" in row.values), None)
    return 1.96 * (values[name] - truth) / (values[f"{name}_high"] - values[name]) if values else np.inf


def line(name, errors):
    known = errors[np.isfinite(errors)]
    print(
        f"{name:28}{np.mean(np.abs(errors) <= 1.96):8.1%}{known.mean():7.2f}{known.std():8.2f}{errors.size:7}"
    )


def main(draws=20, side=192):
    shapes = ("disc", "star", "triangle", "ring", "wave", "zigzag", "brownian", "gap")
    errors = np.array(
        [
            [
                [trial(shape, *noise, side, 1000 * k + seed) for seed in range(draws)]
                for k, noise in enumerate(NOISES)
            ]
            for shape in shapes
        ]
    )
    print(f"{'':28}{'covered':>8}{'bias':>7}{'spread':>8}{'fits':>7}")
    for k, shape in enumerate(shapes):
        line(shape, errors[k])
    for k, (noise, levels) in enumerate(NOISES):
        line(f"{noise} {levels}", errors[:, k])
    for name, part in (
        ("area", errors[:4]),
        ("position", errors[4:7]),
        ("width", errors[7]),
        ("all", errors),
    ):
        line(name, part)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
