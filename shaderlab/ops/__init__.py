"""What every operation computes, written once for both engines and for constant folding.

Importing the modules of definitions fills `OPS`.
"""

from shaderlab.ops import bits, common, geometry, maths, operators
from shaderlab.ops.constants import Constant, evaluate
from shaderlab.ops.lookups import Access, Lookup
from shaderlab.ops.table import OPS, Op, Reach

__all__ = [
    "OPS",
    "Access",
    "Constant",
    "Lookup",
    "Op",
    "Reach",
    "bits",
    "common",
    "evaluate",
    "geometry",
    "maths",
    "operators",
]
