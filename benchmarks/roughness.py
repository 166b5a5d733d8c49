"""Measured line-edge and line-width roughness over the truth, on simulated lines."""

import numpy as np
from scipy import signal, special

import boundary_gui

ROWS, LENGTH, LINES = 800, 10, 20
NOISES = ((0.1, 0), (0.35, 0), (0.6, 0), (0.3, 0.6))  # of the contrast, and its correlation from row to row


def correlated(random, shape, rho):
    return signal.lfilter([np.sqrt(1 - rho**2)], [1, -rho], random.normal(size=shape), axis=0)


def ratios(seed, noise, smear):
    random = np.random.default_rng(seed)
    edges = correlated(random, (ROWS, 2), np.exp(-1 / LENGTH)).T
    left, right = special.ndtr(np.arange(60) + 0.5 - edges[..., None] - [[[18]], [[42]]])
    image = left - right + noise * correlated(random, left.shape, smear)
    gap, front, *_ = (row.values for row in boundary_gui.measure(boundary_gui.fit(image), data=image))
    edge, other = signal.detrend(edges)
    return (
        front["ler_3sigma"] / (3 * edge.std()),
        gap["lwr_3sigma"] / (3 * (other - edge).std()),
        front.get("correlation_length", np.nan) / LENGTH,
    )


if __name__ == "__main__":
    print("| Noise over contrast | Its correlation between rows | Edge | Width | Correlation length |")
    print("|---|---|---|---|---|")
    for case in NOISES:
        found = np.array([ratios(seed, *case) for seed in range(LINES)])
        cells = (f"{np.nanmean(each):.2f} ± {np.nanstd(each):.2f}" for each in found.T)
        print("|", " | ".join([*map(str, case), *cells]), "|", flush=True)
