"""What every part of the engine shares."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Frame: TypeAlias = tuple[float, float, float, float]  # least x, least y, greatest x, greatest y


class InputError(ValueError):
    """Input that cannot be used. The message is one sentence that names the cause."""
