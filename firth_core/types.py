"""Type names shared across the engine."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Flags = NDArray[np.bool_]

Progress = Callable[[float], None]
"""Called with the share of the work done, from 0 to 1. An exception that it raises abandons the work."""
