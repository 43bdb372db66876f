"""Texture lookups, from lane primitives."""

from collections.abc import Sequence

from shaderlab.ops.lanes import Lane, Memory
from shaderlab.ops.lookups import Lookup
from shaderlab.ops.texels import Layout


def sample(
    lookup: Lookup, layout: Layout, memory: Memory, operands: Sequence[Sequence[Lane]], active: Lane
) -> list[Lane]:
    """The slots of `lookup.result`, given the slots of each of `lookup.operands`."""
    raise NotImplementedError
