"""The array types of the package."""

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[np.float64]
type Indices = NDArray[np.intp]
type Flags = NDArray[np.bool_]
