"""Names for the array types used throughout."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Indexes: TypeAlias = NDArray[np.intp]
Flags: TypeAlias = NDArray[np.bool_]

# Whole numbers below this are all doubles.
EXACT = 2**53
# Multiplying 64-bit keys by this scatters them, and merges none.
SCATTERING = np.uint64(0x9E3779B97F4A7C15)


def squares(matrix: Floats, axis: int) -> Floats:
    """Sums of squares down `axis` of a matrix, without a temporary of its size."""
    total: Floats = np.einsum("ij,ij->i" if axis else "ij,ij->j", matrix, matrix)
    return total
