"""What every part of the engine shares."""

from typing import Any, TypeAlias

import numpy as np

# Not `NDArray`: from NumPy 2.5 it is an opaque alias, and code that reads annotations would not see an array.
Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]
Frame: TypeAlias = tuple[float, float, float, float]  # least x, least y, greatest x, greatest y


class InputError(ValueError):
    """Input that cannot be used. The message is one sentence that names the cause."""
