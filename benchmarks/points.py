"""The automatic fit of labelled points beside a cross-validated SVM. Needs scikit-learn.

python benchmarks/points.py area          wrong area on 1,500 points with 20% label noise
python benchmarks/points.py time          seconds on 10,000 such points
python benchmarks/points.py TRAIN TEST    error rate on a test table, over ten seeds
"""

import sys
import time

import numpy as np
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


def ours(points, seed=0):
    return boundary_gui.fit(points, seed=seed).predict


def wrong_area(method, shape, seed):
    x, y = (np.mgrid[:100, :100].reshape(2, -1) + 0.5) / 100
    predict = method(simulation.scatter(shape, LEVELS, 1500, seed))
    return np.mean(predict(x, y) != simulation.inside(shape, x, y, seed))


def area():
    table = []
    print(f"{'shape':12}{'ours':>8}{'SVM':>8}")
    for shape in simulation.SHAPES:
        table.append([np.mean([wrong_area(method, shape, seed) for seed in SEEDS]) for method in (ours, svm)])
        print(f"{shape:12}{table[-1][0]:8.2%}{table[-1][1]:8.2%}", flush=True)
    print(f"ratio, as a geometric mean: {np.exp(-np.diff(np.log(table)).mean()):.2f}")


def seconds():
    points = simulation.scatter("star", LEVELS, 10_000)
    for method in (ours, svm):
        start = time.process_time()
        method(points)
        print(f"{method.__name__:6}{time.process_time() - start:8.2f} s", flush=True)


def error_rate(train, test):
    train, test = boundary_gui.load(train), boundary_gui.load(test)
    errors = [np.mean(ours(train, seed)(test.x, test.y) != test.label) for seed in range(10)]
    print(f"ours {np.mean(errors):.1%}, worst {max(errors):.1%}")
    print(f"SVM  {np.mean(svm(train)(test.x, test.y) != test.label):.1%}")


if __name__ == "__main__":
    {"area": area, "time": seconds}[sys.argv[1]]() if len(sys.argv) == 2 else error_rate(*sys.argv[1:])
