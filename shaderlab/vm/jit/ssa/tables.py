"""Works out once a frame what a loop would work out again for every group.

    for (int i = 0; i < 16; i++) sum += shade(p, cos(float(i) + time));

The cosine changes with each trip, so it cannot be hoisted. But on trip 5 it is the same for all the
pixels. So the loop is split in two. A copy of its shared part runs in the setup, and fills a table
with an entry for each trip. The loop itself only looks the entries up. That saves more than it
seems to, since all the lanes stood waiting while the one cosine was computed.

A table needs a size. So the counter is followed, by constant folding, until it fails its test.
"""

from collections import defaultdict
from collections.abc import Iterator

from shaderlab.ops.lanes import Primitive
from shaderlab.types import BOOL, INT
from shaderlab.vm.jit.ssa.graph import Graph
from shaderlab.vm.jit.ssa.nodes import Block, Kind, Loop, Node
from shaderlab.vm.jit.ssa.tidy import drop_dead_nodes, is_within, reachable

_WORTH_A_TABLE = 5
"""How long a chain of nodes has to be, from a counter to the value that the lanes want."""

_MOST_TRIPS = 512
_MOST_ENTRIES = 8192
"""In all the tables together. They are on the stack, and should stay in the cache."""


def tabulate(graph: Graph) -> None:
    """The graph has been tidied, and stays so."""
    if graph.is_irreducible:
        return
    loops: defaultdict[Loop, list[Block]] = defaultdict(list)
    for block in graph.blocks[2:]:
        if block.loop and block.loop is not graph.group.loop:
            loops[block.loop].append(block)
    room = _MOST_ENTRIES
    for loop in sorted(loops, key=lambda loop: -loop.depth):
        if len(loops[loop][0].predecessors) == 2:
            room -= _SharedWork(graph, loop, loops[loop]).tabulate(room)
    if graph.table_loops:
        drop_dead_nodes(graph)


class _SharedWork:
    """That of one loop, whose own blocks these are. The first is its header."""

    def __init__(self, graph: Graph, loop: Loop, blocks: list[Block]) -> None:
        self.graph, self.loop, self.blocks, self.header = graph, loop, blocks, blocks[0]
        phis = (node for node in self.header.nodes if node.kind is Kind.PHI and not node.varying)
        counters = [phi for phi in phis if self._is_in_setup(phi.args[0])]
        # A phi counts only if its next value is shared too, and to drop one may spoil another.
        self._find_chains(counters)
        while spoilt := {phi for phi in counters if not self._is_shared(phi.args[1])}:
            counters = [phi for phi in counters if phi not in spoilt]
            self._find_chains(counters)

    def _is_in_setup(self, node: Node) -> bool:
        return node.block is self.graph.setup and not node.varying

    def _is_shared(self, node: Node) -> bool:
        return node in self.chains or self._is_in_setup(node)

    def _find_chains(self, counters: list[Node]) -> None:
        self.chains: dict[Node, int] = dict.fromkeys(counters, 0)
        """For each node that needs only the counters and the setup: how far it is from those."""
        for node in (node for block in self.blocks for node in block.nodes if not node.varying):
            is_pure = isinstance(node.kind, Primitive) or node.kind is Kind.GATHER
            if is_pure and all(map(self._is_shared, node.args)):
                self.chains[node] = 1 + max(self.chains.get(arg, 0) for arg in node.args)

    def _needed_for(self, wanted: list[Node]) -> list[Node]:
        """In order, so with the counters first."""
        needed = reachable(wanted)
        return [node for node in self.chains if node in needed]

    def tabulate(self, room: int) -> int:
        """Gives how many entries it has made, of at most this many."""
        graph, chains = self.graph, self.chains
        if max(chains.values(), default=0) < _WORTH_A_TABLE:
            return 0
        others = (node for block in graph.blocks for node in block.nodes if node not in chains)
        used = {arg for node in others for arg in node.args}
        wanted = [node for node in chains if node in used and chains[node] >= _WORTH_A_TABLE]
        if not wanted or not (trips := self._count_trips(min(_MOST_TRIPS, room // len(wanted)))):
            return 0
        tables = self._fill_tables(wanted, trips)
        number, _ = _number_trips(graph, self.header, trips)
        for node, table in zip(wanted, tables, strict=True):
            node.kind, node.args, node.data = Kind.ENTRY, (table, number), None
        return trips * len(wanted)

    def _fill_tables(self, wanted: list[Node], trips: int) -> list[Node]:
        graph = self.graph
        block = Block(f"{self.header.name}.tables", graph.setup, None)
        copies = {
            node: graph.pinned(node.kind, node.scalar, node.args, node.data, block)
            for node in self._needed_for(wanted)
        }
        for copy in copies.values():
            copy.args = tuple(copies.get(arg, arg) for arg in copy.args)
        block.nodes += copies.values()
        number, block.test = _number_trips(graph, block, trips)
        tables = [
            graph.pinned(Kind.TABLE, node.scalar, (copies[node], number), trips, block)
            for node in wanted
        ]
        block.nodes += tables
        graph.table_loops.append(block)
        return tables

    def _count_trips(self, most: int) -> int | None:
        """How often the header can be reached, unless that may be more often than this."""
        for mask, truth in self._reasons_to_leave():
            for trips, value in zip(range(1, most + 1), self._values_of(mask), strict=False):
                if bool(value.data) is truth:
                    return trips
        return None

    def _values_of(self, wanted: Node) -> Iterator[Node]:
        """The constant that a node is on each trip. There are none if it needs more than that."""
        nodes = self._needed_for([wanted]) if wanted in self.chains else []
        operands = {arg for node in nodes for arg in node.args}.difference(nodes)
        if not nodes or any(operand.kind is not Kind.CONSTANT for operand in operands):
            return
        counters = [node for node in nodes if node.kind is Kind.PHI]
        values = {phi: phi.args[0] for phi in counters}
        while True:
            for node in nodes[len(counters) :]:
                if not isinstance(node.kind, Primitive):
                    return
                args = tuple(values.get(arg, arg) for arg in node.args)
                values[node] = self.graph.fold(node.kind, node.scalar, args)
            yield values[wanted]
            values = {phi: values.get(phi.args[1], phi.args[1]) for phi in counters}

    def _reasons_to_leave(self) -> Iterator[tuple[Node, bool]]:
        """Masks, each with a truth that ends the loop if all its lanes have it."""
        exits = [block for block in self.graph.blocks if self._is_exit(block)]
        block: Block | None = self.header.predecessors[1]
        while block and block is not self.header.dominator:  # Every way round passes these.
            if block in exits and block.test is not None:
                terms = list(_terms(block.test.args[0]))
                changing = [term for term in terms if is_within(term.block.loop, self.loop)]
                if not is_within(block.successors[-1].loop, self.loop):
                    yield from ((term, False) for term in terms)
                elif len(exits) == len(changing) == 1:
                    # The other terms have a lane set, or else nothing ever leaves the loop.
                    yield changing[0], True
            block = block.dominator

    def _is_exit(self, block: Block) -> bool:
        leaves = any(not is_within(after.loop, self.loop) for after in block.successors)
        return leaves and is_within(block.loop, self.loop)


def _number_trips(graph: Graph, header: Block, trips: int) -> tuple[Node, Node]:
    """Adds the number of the trip to a loop's header, and whether there is one more.

    It stops at the last, so that even a loop that never ends stays inside its tables.
    """
    zero, one, last = (graph.constant(INT, n) for n in (0, 1, trips - 1))
    number = graph.pinned(Kind.PHI, INT, (), None, header)
    has_more = graph.pinned(Primitive.LT, BOOL, (number, last), None, header)
    after = graph.pinned(Primitive.ADD, INT, (number, one), None, header)
    limited = graph.pinned(Primitive.MIN, INT, (after, last), None, header)
    number.args = zero, limited
    header.nodes = [number, *header.nodes, has_more, after, limited]
    return number, has_more


def _terms(mask: Node) -> Iterator[Node]:
    """Those of a mask like `a & b & c`."""
    waiting = [mask]
    while waiting:
        if (mask := waiting.pop()).kind is Primitive.AND:
            waiting += mask.args
        else:
            yield mask
