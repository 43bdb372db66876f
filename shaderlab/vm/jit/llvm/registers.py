"""Prints arithmetic one register at a time, in the order that `scheduling` picks.

With 16 lanes and AVX2, `x * 3.0` is two parts, which need not stand next to each other:

    %v7.0.constant = load volatile <8 x float>, ptr %constant1077936128
    %v7.0 = fmul <8 x float> %v6.0, %v7.0.constant
    ...
    %v7.1 = fmul <8 x float> %v6.1, %v7.1.constant

A constant is read from memory at each use. On x86 the multiplication does that itself, for nothing,
and no register is taken up. LLVM may not reorder volatile loads, so they also keep our order.

All other nodes work on whole values, so those are cut up for us, and ours are joined for them.
"""

import math
from collections.abc import Iterable

from shaderlab.ops.lanes import Primitive
from shaderlab.types import FLOAT, INT
from shaderlab.vm.jit.llvm.groups import parallelism
from shaderlab.vm.jit.llvm.instructions import declarations, primitive_form
from shaderlab.vm.jit.llvm.scheduling import schedule
from shaderlab.vm.jit.llvm.writer import Writer, indices, literal, vector
from shaderlab.vm.jit.ssa.graph import Graph
from shaderlab.vm.jit.ssa.nodes import Kind, Node

LANES = 8
"""Those of an AVX2 register."""

_FLOATS = vector("float", LANES)
_FRACTION_BITS = (1 << 23) - 1


def pays(graph: Graph, group: tuple[int, int], register_lanes: int) -> bool:
    """Where very much can be done side by side, nothing waits, and LLVM's own order spills less."""
    return register_lanes == LANES < math.prod(group) and parallelism(graph) < 6


class RegisterPrinter:
    """Collects a run of nodes, and prints them together when something else needs one of them."""

    def __init__(self, out: Writer, nodes: Iterable[Node], needed_whole: set[Node]) -> None:
        self._out, self._needed_whole = out, needed_whole
        self._most_parts = out.lanes // LANES
        # Where a register has whole rows, a value that depends only on x is the same in each part.
        for_one_row = 1 if out.width <= LANES else self._most_parts
        self._parts = {node: self._most_parts if node.by_row else for_one_row for node in nodes}
        self._run: dict[Node, None] = {}
        self._pieces: dict[tuple[Node, int], str] = {}
        self._constants: set[Node] = set()
        out.declarations |= declarations(LANES)

    def takes(self, node: Node) -> bool:
        """Offer it the next node. If it declines, it prints what that node needs."""
        if node in self._parts:
            self._run[node] = None
            return True
        if not self._run.keys().isdisjoint(node.args):
            self.print_run()
        return False

    def print_run(self) -> None:
        run, self._run, self._pieces = list(self._run), {}, {}
        forms = {node: primitive_form(node, LANES, wide_masks=True) for node in run}
        for node, part in schedule(run, self._parts):
            name = f"{node.name}.{part}"
            operands = [self._operand(arg, part, node, name) for arg in node.args]
            self._out.add(forms[node].format(name, *operands))
        for node in run:
            if node in self._needed_whole:
                parts = [f"{node.name}.{n % self._parts[node]}" for n in range(self._most_parts)]
                self._out.join(node.name, parts, LANES, "float" if node.scalar is FLOAT else "i32")

    def _operand(self, value: Node, part: int, user: Node, name: str) -> str:
        if value in self._parts:
            return f"{value.name}.{part % self._parts[value]}"
        if value.kind is not Kind.CONSTANT:
            return self._piece(value, part if value.varying else 0, name)
        if not _is_best_in_memory(value, user):
            return literal(FLOAT if value.scalar is FLOAT else INT, value.data, LANES)
        self._out.add(f"{name}.constant = load volatile {_FLOATS}, ptr {self._place_of(value)}")
        return f"{name}.constant"

    def _place_of(self, constant: Node) -> str:
        place = f"%constant{constant.data}"
        if constant not in self._constants:
            self._constants.add(constant)
            self._out.on_the_stack += (
                f"{place} = alloca {_FLOATS}",
                f"store volatile {_FLOATS} {literal(FLOAT, constant.data, LANES)}, ptr {place}",
            )
        return place

    def _piece(self, whole: Node, part: int, name: str) -> str:
        """One part of a value that was not printed here."""
        if (whole, part) not in self._pieces:
            piece = self._pieces[whole, part] = f"{name}.piece{len(self._pieces)}"
            picks = indices(range(part * LANES, (part + 1) * LANES))
            value, type = self._out.typed(whole), self._out.type(whole)
            self._out.add(f"{piece} = shufflevector {value}, {type} poison, {picks}")
        return self._pieces[whole, part]


def _is_best_in_memory(constant: Node, user: Node) -> bool:
    """Not if LLVM may find a cheaper instruction for seeing it, as for `n * 8` or `x / 4.0`."""
    if constant.scalar is not FLOAT or user.kind is Primitive.SELECT:
        return False
    return user.kind is not Primitive.DIV or bool(constant.data & _FRACTION_BITS)
