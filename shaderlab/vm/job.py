"""One picture to be drawn."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shaderlab.raster.program import Program
from shaderlab.vm.frame import Frame


@dataclass(frozen=True)
class Job:
    program: Program
    frame: Frame
    picture: NDArray[Any]
    """(height, width, 4), float32 or uint8. Row 0 is y = 0, and each row is contiguous."""
    timeout: float | None
    progress: Callable[[float], None]
    """Told now and then what fraction is done, on the thread that asked for the picture."""

    @property
    def as_bytes(self) -> bool:
        return bool(self.picture.dtype == np.uint8)
