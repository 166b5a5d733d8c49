"""How much of the true curve the 95% band holds, and how often the 95% interval holds the true size.

    python benchmarks/band.py [auto|marks|trace|hand|points] [DRAWS] [FIRST_SEED]

Every shape is drawn under every look. The truth is a continuous curve, and a soft edge lies at half height.
A band's width is its area over that between the fit and the truth: 4.9 if the errors are Gaussian and known.
"""

import sys
from dataclasses import dataclass
from itertools import product

import numpy as np
import shapely
from scipy import ndimage, spatial, special

import boundary_gui

SIDE = 144
ALONG = np.linspace(0, 1, 1500)
TURN = np.exp(2j * np.pi * ALONG)
POINTS = 3000


def waves(rng, orders, decay):
    """A random periodic function of unit spread."""
    weights = rng.normal(size=(len(orders), 2)) @ (1, 1j) / orders**decay
    values = (TURN[:, None] ** orders @ weights).real
    return values / values.std()


def corners(*places):
    z = np.array([*places, places[0]])
    return np.interp(ALONG, np.linspace(0, 1, len(z)), z)


OUTLINES = {
    "ellipse": lambda rng: 44 * TURN.real + 26j * TURN.imag,
    "pebble": lambda rng: (38 + 4 * waves(rng, np.arange(2, 20), 2)) * TURN,
    "kidney": lambda rng: 44 * TURN.real + 1j * (22 * TURN.imag + 26 * TURN.real**2 - 13),
    "triangle": lambda rng: corners(48, -26 + 40j, -20 - 42j),
    "grain": lambda rng: (10 + waves(rng, np.arange(2, 5), 2)) * TURN,
}
FRONTS = {
    "slope": lambda rng: rng.uniform(-25, 25) * ALONG,
    "swell": lambda rng: 7 * np.interp(0.6 * ALONG, ALONG, waves(rng, np.arange(1, 12), 1.5)),
    "roof": lambda rng: np.interp(ALONG, (0, rng.uniform(0.2, 0.4), 0.7, 1), (8, -14, 10, -6)),
}
SHAPES = [*OUTLINES, *FRONTS]
EDGES = {  # the height at each depth, for a blur whose standard deviation is 1
    "gaussian": special.ndtr,
    "ramp": lambda z: np.clip(0.5 + z / np.sqrt(12), 0, 1),
    "logistic": lambda z: special.expit(z * np.pi / np.sqrt(3)),
}


@dataclass(frozen=True)
class Look:
    noise: str
    low: float
    high: float
    blur: float = 0
    edge: str = "gaussian"
    gain: float = 0  # the share by which the high level's lead varies from place to place

    def __str__(self):
        soft = f", {self.edge} blur {self.blur:g}" * (self.blur > 0)
        return f"{self.noise} {self.low:g}/{self.high:g}{soft}{', uneven' * (self.gain > 0)}"

    def values(self, depth, z, rng):
        height = EDGES[self.edge](depth / self.blur) if self.blur else depth > 0
        gain = 1 + self.gain * np.cos((z * np.exp(2j * np.pi * rng.random())).real / 14)
        mean = self.low + (self.high - self.low) * height * gain
        if self.noise == "binary":
            return rng.random(mean.shape) < mean
        if self.noise == "photons":
            return rng.poisson(mean)
        if self.noise == "speckle":  # of two looks
            return rng.gamma(2, mean / 2)
        grain = ndimage.gaussian_filter(rng.normal(size=mean.shape), self.noise == "correlated")
        return mean + grain / grain.std()


LOOKS = [
    Look("binary", 0.3, 0.7),
    Look("binary", 0.1, 0.6, 1),
    Look("binary", 0.15, 0.85, 3, "logistic"),
    Look("gaussian", 0, 1.2),
    Look("gaussian", 0, 10, 0.3, "ramp"),
    Look("gaussian", 0, 3, 2.5, "ramp"),
    Look("gaussian", 0, 3, 1.5, gain=0.35),
    Look("correlated", 0, 3),
    Look("correlated", 0, 5, 2.5),
    Look("photons", 1, 6, 1),
    Look("photons", 5, 40, 3),
    Look("speckle", 1, 3),
    Look("speckle", 1, 5, 1.5, "logistic"),
]
LABELS = [  # each passes 1/2 on the curve
    Look("binary", 0.05, 0.95),
    Look("binary", 0.25, 0.75),
    Look("binary", 0.1, 0.65),
    Look("binary", 0, 1, 6, "logistic"),
    Look("binary", 0.15, 0.85, 4, "ramp"),
]


def truth(shape, rng):
    """The curve as complex numbers, the region on its high side, and its measurement's name and value."""
    middle = SIDE / 2 * (1 + 1j) + complex(*rng.uniform(-4, 4, 2))
    if shape in OUTLINES:
        curve = middle + OUTLINES[shape](rng) * np.exp(2j * np.pi * rng.random())
        region = shapely.Polygon(plane(curve))
        return curve, region, "area", region.area
    curve = SIDE * ALONG + 1j * (middle.imag + FRONTS[shape](rng))
    region = shapely.Polygon(plane(np.r_[curve, SIDE * (1 + 1j), SIDE * 1j]))
    return curve, region, "position", curve.imag.mean()


def plane(z):
    return np.stack([z.real, z.imag], axis=-1)


def fitted(way, look, curve, region, rng):
    pixels = np.add.outer(1j * np.arange(SIDE), np.arange(SIDE)) + 0.5 + 0.5j
    z = rng.uniform(0, SIDE, (POINTS, 2)) @ (1, 1j) if way == "points" else pixels
    depth = spatial.KDTree(plane(curve)).query(plane(z))[0]
    depth *= np.where(shapely.contains_xy(region, z.real, z.imag), 1, -1)
    values = look.values(depth, z, rng)
    if way == "points":
        return boundary_gui.fit(boundary_gui.Points(z.real, z.imag, values))
    if way == "marks":  # dashes along the curve, well to each side of it
        dashes, inner = (z.real + z.imag) % 40 < 20, min(14, 0.6 * depth.max())
        marks = dashes * 2 * (np.abs(depth + 16) < 1) + (dashes | (inner < 14)) * (np.abs(depth - inner) < 1)
        return boundary_gui.fit(values, marks=marks)
    if way == "trace":  # by a hand that is about two pixels off
        stroke = curve + waves(rng, np.arange(1, 5), 0) * 2 * np.exp(2j * np.pi * rng.random())
        return boundary_gui.fit(
            values, trace=[plane(np.r_[stroke[:-1:25], stroke[0 if np.isclose(curve[0], curve[-1]) else -1]])]
        )
    if way == "hand":  # twice the size that is needed, so that the fit's error is the noise's
        size = boundary_gui.fit(values, family="smooth", rule="leave-one-out").chosen
        return boundary_gui.fit(values, family="smooth", pieces=2 * size.size if size else 8)
    return boundary_gui.fit(values)


def verdict(fit, curve, name, value):
    """The share of the curve in the band, whether the interval holds, and the band's and the error's area."""
    if not fit.found or fit.curves[0].band is None:
        return 0, 0, 0, 0
    line, (low, high) = shapely.LineString(fit.curves[0].xy), fit.curves[0].band
    quadrilaterals = shapely.multipoints(np.stack([low[:-1], low[1:], high[:-1], high[1:]], axis=1))
    band, places = (
        shapely.union_all(shapely.convex_hull(quadrilaterals)),
        shapely.points(plane(curve[10:-10:5])),
    )
    row = next((row.values for row in boundary_gui.measure(fit) if f"{name}_low" in row.values), None)
    holds = row is not None and row[f"{name}_low"] <= value <= row[f"{name}_high"]
    return band.contains(places).mean(), holds, band.area, line.distance(places).mean() * line.length


def trial(way, shape, look, seed):
    rng = np.random.default_rng([seed, *f"{shape} {look}".encode()])
    curve, region, name, value = truth(shape, rng)
    return verdict(fitted(way, look, curve, region, rng), curve, name, value)


def main(way="auto", draws=10, first=0):
    looks = LABELS if way == "points" else LOOKS
    seeds = range(int(first), int(first) + int(draws))
    trials = np.array([trial(way, *case) for case in product(SHAPES, looks, seeds)])
    table = trials.reshape(len(SHAPES), len(looks), -1, 4).mean(axis=2)
    band, interval, area, error = np.moveaxis(table, 2, 0)
    figures = np.stack([band, interval, area / np.maximum(error, 1e-9)], axis=2)
    print(f"{'':40}{'band':>6}{'interval':>10}{'width':>7}")
    rows = [*figures.mean(axis=1), *figures.mean(axis=0), figures.mean(axis=(0, 1))]
    for name, row in zip([*SHAPES, *looks, "all"], rows):
        print("{!s:40}{:6.1%}{:10.1%}{:7.1f}".format(name, *row))
    banded = trials[trials[:, 2] > 0]
    print(
        "{:40}{:6.1%}{:10.1%}".format(f"the {len(banded)} of {len(trials)} with a band", *banded.mean(axis=0))
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
