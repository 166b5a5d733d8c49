"""What every part of the engine shares."""

from typing import Any, TypeAlias

import numpy as np

# Not `NDArray`: from NumPy 2.5 it is an opaque alias, and code that reads annotations would not see an array.
Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]
Frame: TypeAlias = tuple[float, float, float, float]  # least x, least y, greatest x, greatest y

TINY = 1e-12  # keeps a division finite
Z95 = 1.959964  # a normal error is within this many standard deviations 95 times in 100
MEDIAN_DEVIATION = 0.67449  # and within this many half of the time


class InputError(ValueError):
    """Input that cannot be used. The message is one sentence that names the cause."""
