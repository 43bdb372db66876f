"""What the JIT's lanes share, as nodes of the graph: memories, and their subgroups.

A workgroup with barriers runs as one group of lanes, in lockstep, so a barrier needs no code.
"""

from collections.abc import Sequence
from typing import cast

from shaderlab.ir.nodes import AtomicOp
from shaderlab.ops.lanes import Lane, Memory
from shaderlab.raster import program as raster
from shaderlab.raster.program import Program
from shaderlab.types import UINT
from shaderlab.vm.jit.ssa.graph import Graph
from shaderlab.vm.jit.ssa.nodes import Kind, MemoryAccess, Node
from shaderlab.vm.machine import FixedFunction


class GraphMemories:
    """Each buffer is one of the kernel's memories. Shared variables lie end to end in another.

    `extents` has those of all the buffers, one after another.
    """

    def __init__(self, graph: Graph, program: Program, extents: Memory) -> None:
        self._graph = graph
        self._extents: list[list[Lane]] = []
        self._places: list[MemoryAccess] = []
        ops = program.instructions
        writes = (op for op in ops if isinstance(op, raster.WriteMemory | raster.Atomic))
        self._written: set[int | None] = {op.address.memory for op in writes}
        self._written |= {op.changes_memory for op in ops if isinstance(op, FixedFunction)}
        known = 0
        for memory in program.memories:
            numbers = range(known, known + memory.extent_count)
            self._extents.append([extents.gather(graph.constant(UINT, n))[0] for n in numbers])
            known += memory.extent_count
            if memory.is_shared:
                self._places.append(MemoryAccess(None, graph.shared_words))
                graph.shared_words += memory.growth[0]
            else:
                self._places.append(MemoryAccess(graph.memories))
                graph.memories += 1

    def extents(self, memory: int) -> list[Lane]:
        return self._extents[memory]

    def read(self, memory: int, word: Lane, in_range: Lane) -> Lane:
        """What nobody writes is the same whenever it is read, so such a read may be moved."""
        make = self._graph.pinned if memory in self._written else self._graph.pure
        kind = Kind.READ if memory in self._written else Kind.READ_CONSTANT
        return make(kind, UINT, _nodes(word, in_range), self._places[memory])

    def write(self, memory: int, word: Lane, value: Lane, mask: Lane) -> None:
        self._graph.pinned(Kind.WRITE, UINT, _nodes(word, mask, value), self._places[memory])

    def atomic(
        self, memory: int, operation: AtomicOp, word: Lane, operands: Sequence[Lane], mask: Lane
    ) -> Lane:
        access = self._places[memory]._replace(operation=operation)
        args = _nodes(word, mask, *operands)
        node = self._graph.pinned(Kind.ATOMIC, operands[0].scalar, args, access)
        node.varying = True
        return node


class GraphSubgroups:
    def __init__(self, graph: Graph, size: int) -> None:
        self._graph, self.size = graph, size

    def numbers(self) -> Lane:
        node = self._graph.pure(Kind.NUMBERS, UINT, (), self.size)
        node.varying = True
        return node

    def rearrange(self, value: Lane, sources: tuple[int, ...]) -> Lane:
        return self._graph.pure(Kind.REARRANGE, value.scalar, _nodes(value), sources)

    def shuffle(self, value: Lane, source: Lane) -> Lane:
        return self._graph.pure(Kind.SHUFFLE, UINT, _nodes(value, source), self.size)


def _nodes(*lanes: Lane) -> tuple[Node, ...]:
    return cast(tuple[Node, ...], lanes)
