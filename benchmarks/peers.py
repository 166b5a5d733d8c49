"""What people use today. Needs scikit-image, and PyMaxflow, which is GPL and so only ever a peer."""

import maxflow
import numpy as np
from scipy import ndimage
from skimage import filters, measure, restoration

# Half of each neighbourhood, as (rows, columns).
STEPS = {4: [(0, 1), (1, 0)], 8: [(1, 1), (1, -1)], 16: [(1, 2), (2, 1), (1, -2), (2, -1)]}


def log_ratio(image, noise, levels):
    """Each pixel's log-likelihood ratio for the high level."""
    (a, b), y = levels, image.astype(float)
    if noise == "binary":
        return y * np.log(b / a) + (1 - y) * np.log((1 - b) / (1 - a))
    if noise == "photons":
        return y * np.log(b / a) + a - b
    if noise == "speckle":
        return y / a - y / b + np.log(a / b)
    return (y - (a + b) / 2) * (b - a)


def graph_cut(ratio, weight, neighbours=8):
    steps = [step for count, some in STEPS.items() if count <= neighbours for step in some]
    links = np.zeros((5, 5))
    for row, column in steps:
        links[2 + row, 2 + column] = 4 / len(steps) / np.hypot(row, column)
    graph = maxflow.Graph[float]()
    pixels = graph.add_grid_nodes(ratio.shape)
    graph.add_grid_edges(pixels, weight, links, symmetric=True)
    graph.add_grid_tedges(pixels, (-ratio).clip(0), ratio.clip(0))
    graph.maxflow()
    return graph.get_grid_segments(pixels)


def blur_and_contour(image):
    blurred = filters.gaussian(image.astype(np.float32), 6)
    return measure.find_contours(blurred, filters.threshold_otsu(blurred))


def every_setting(image, noise, levels):
    """Each peer's name and mask at each of its settings, given the true levels."""
    grey, middle, ratio = image.astype(np.float32), np.mean(levels), log_ratio(image, noise, levels)
    for width in np.geomspace(1, 16, 9):
        yield "blur", ndimage.gaussian_filter(grey, width) > middle
    for weight in (1, 2, 4):
        yield "total variation", restoration.denoise_tv_chambolle(grey, weight * grey.std(), 2e-5) > middle
    for neighbours in STEPS:
        for weight in np.geomspace(0.2, 6.4, 9):
            yield "graph cut", graph_cut(ratio, weight, neighbours)


def tidied(mask, geometry):
    """A mask as someone who knew its geometry would clean it up."""
    if geometry == "horizon":
        heights = np.vstack([np.zeros(mask.shape[1]), (1 - 2 * mask).cumsum(axis=0)]).argmax(axis=0)
        return np.arange(len(mask))[:, None] >= heights
    for _ in range(2):
        labels, _ = ndimage.label(mask)
        areas = np.bincount(labels[mask], minlength=1)
        mask = ~(mask & (areas[labels] >= (areas.max() if geometry == "outline" else mask.size / 200)))
    return mask
