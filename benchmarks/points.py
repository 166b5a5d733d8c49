"""The automatic fit of labelled points beside scikit-learn's SVM and Gaussian process classifier.

python benchmarks/points.py area          wrong area on 1,500 points with 20% label noise
python benchmarks/points.py smooth        excess risk where the chance of a 1 changes gradually
python benchmarks/points.py time          seconds on 10,000 such points
python benchmarks/points.py TRAIN TEST    error rate on a test table, over ten seeds
"""

import sys
import time

import numpy as np
from scipy.special import expit, logsumexp
from sklearn.gaussian_process import GaussianProcessClassifier, kernels
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import boundary_gui
from boundary_gui.engine import simulation

LEVELS = (0.2, 0.8)
SEEDS = range(1000, 1003)
GRID = {"svc__C": (0.3, 3, 30), "svc__gamma": (0.3, 1, 3, 10)}


def svm(points):
    search = GridSearchCV(make_pipeline(StandardScaler(), SVC()), GRID, cv=5)
    search.fit(np.c_[points.x, points.y], points.label)
    return lambda x, y: search.predict(np.c_[x, y]) > 0


def process(points):
    """Its height and length scale are those of greatest evidence, from a start at the points' own spread."""
    xy = np.c_[points.x, points.y]
    fitted = GaussianProcessClassifier(1.0 * kernels.RBF(xy.std(axis=0).mean())).fit(xy, points.label)
    return lambda x, y: fitted.predict(np.c_[x, y]) > 0


def ours(points, **keywords):
    return boundary_gui.fit(points, **keywords).predict


def uniform(rng, chance):
    return lambda count: rng.random((count, 2)), lambda xy: chance(*xy.T)


def mixture(rng, centres, spreads):
    """Two classes, each of Gaussian clouds with one spread about its own centres."""

    def draw(count):
        side, cloud = rng.integers(2, size=count), rng.integers(centres.shape[1], size=count)
        return centres[side, cloud] + spreads[side] * rng.normal(size=(count, 2))

    def chance(xy):
        squares = (((xy[:, None, None] - centres) / spreads[:, None]) ** 2).sum(axis=-1)
        return expit(np.diff(logsumexp(-squares / 2, axis=-1) - np.log(spreads).sum(axis=1))[:, 0])

    return draw, chance


def ramp(rng):
    slope = rng.uniform(6, 14) * np.exp(2j * np.pi * rng.random())
    return uniform(rng, lambda x, y: expit(slope.real * (x - 0.5) + slope.imag * (y - 0.5)))


def moons(rng):
    arc = np.c_[np.cos(turn := np.linspace(0, np.pi, 60)), np.sin(turn)]
    return mixture(rng, np.array([arc, (1, 0.5) - arc]), np.full((2, 2), rng.uniform(0.2, 0.33)))


def bumps(rng):
    (u, v), width = rng.uniform(0.15, 0.85, (2, 3, 1)), rng.uniform(0.1, 0.17, (3, 1))

    def chance(x, y):
        return 0.1 + 0.8 * np.exp(-((x - u) ** 2 + (y - v) ** 2) / (2 * width**2)).sum(axis=0).clip(0, 1)

    return uniform(rng, chance)


def halo(rng):
    (u, v), slope = rng.uniform(0.4, 0.6, 2), rng.uniform(12, 20)
    return uniform(rng, lambda x, y: expit(slope * (0.32 - np.hypot(x - u, y - v))))


def saddle(rng):
    (u, v), slope = rng.uniform(0.35, 0.65, 2), rng.uniform(20, 40)
    return uniform(rng, lambda x, y: expit(slope * (x - u) * (y - v)))


def clouds(rng):
    return mixture(rng, rng.normal(size=(2, 4, 2)), rng.uniform(0.4, 0.7, (2, 2)))


def excess_risks(scene, count, seed):
    rng = np.random.default_rng([seed, count])
    draw, chance = scene(rng)
    xy, test = draw(count), draw(20_000)
    points, truth = boundary_gui.Points(*xy.T, rng.random(count) < chance(xy)), chance(test)
    return [np.mean(np.abs(2 * truth - 1) * (m(points)(*test.T) != (truth > 0.5))) for m in (ours, process)]


def compare(rows, names):
    table = []
    print(f"{'':12}", *(f"{name:>8}" for name in names))
    for name, row in rows:
        table.append(row)
        print(f"{name:12}", *(f"{value:8.2%}" for value in row), flush=True)
    own, *peers = np.exp(np.log(table).mean(axis=0))
    print("ours over each, as a geometric mean:", *(f"{own / peer:.2f}" for peer in peers))


def smooth():
    draws = [(count, seed) for count in (300, 1000) for seed in range(1000, 1006)]
    scenes = ramp, moons, bumps, halo, saddle, clouds  # nothing was tuned on the last three, or these seeds
    rows = ((s.__name__, np.mean([excess_risks(s, *each) for each in draws], axis=0)) for s in scenes)
    compare(rows, ("ours", "process"))


def wrong_area(method, shape, seed):
    x, y = (np.mgrid[:100, :100].reshape(2, -1) + 0.5) / 100
    predict = method(simulation.scatter(shape, LEVELS, 1500, seed))
    return np.mean(predict(x, y) != simulation.inside(shape, x, y, seed))


def area():
    def row(shape):
        return [
            np.mean([wrong_area(method, shape, seed) for seed in SEEDS]) for method in (ours, svm, process)
        ]

    compare(((shape, row(shape)) for shape in simulation.SHAPES), ("ours", "SVM", "process"))


def seconds():
    points = simulation.scatter("star", LEVELS, 10_000)
    for method in (ours, svm):
        start = time.process_time()
        method(points)
        print(f"{method.__name__:6}{time.process_time() - start:8.2f} s", flush=True)


def error_rate(train, test):
    train, test = boundary_gui.load(train), boundary_gui.load(test)
    for keywords in ({}, {"family": "all", "rule": "holdout"}):
        errors = [np.mean(ours(train, seed=s, **keywords)(test.x, test.y) != test.label) for s in range(10)]
        print(f"ours {keywords} {np.mean(errors):.1%}, worst {max(errors):.1%}")
    for peer in (svm, process):
        print(f"{peer.__name__} {np.mean(peer(train)(test.x, test.y) != test.label):.1%}")


if __name__ == "__main__":
    if len(sys.argv) == 2:
        {"area": area, "smooth": smooth, "time": seconds}[sys.argv[1]]()
    else:
        error_rate(*sys.argv[1:])
