"""A texture as the engines see it: one block of words, and a description of how to read it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Layout:
    """All that the code of a lookup depends on. The JIT compiles once for each; sizes are data."""


@dataclass(frozen=True, eq=False)
class Texels:
    layout: Layout
    words: NDArray[np.uint32]
    """Contiguous, and at least four words long."""
