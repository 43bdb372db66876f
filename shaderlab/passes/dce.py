"""Eliminating dead code: only what the picture needs is kept.

It starts from the effects, such as stores to outputs, and marks all that they need. So a value
that a loop carries only to work out its own next value is found to be dead too. A loop that is not
known to end is never removed, as that would turn a shader that hangs into one that draws.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import replace

from shaderlab.ir import nodes as ir
from shaderlab.ir.flow import CARRIERS, Flow
from shaderlab.ir.journal import explain
from shaderlab.ir.nodes import Module, Node, Region, Storage, Variable
from shaderlab.ir.walk import STRUCTURED
from shaderlab.ops import Constant
from shaderlab.passes.carried import Pruner
from shaderlab.passes.trips import count_trips

MOST_TRIPS_TO_COUNT = 300

_PICTURE = "the picture"


def eliminate_dead_code(module: Module) -> Module:
    """Removes values, stores, branches and loops that the picture does not depend on."""
    marker = _Marker(module)
    variables = tuple(
        variable
        for variable in module.variables
        if variable.storage is not Storage.GLOBAL or variable in marker.live
    )
    module = _Sweeper(marker.live, marker.stores).module(module)
    return module if variables == module.variables else replace(module, variables=variables)


class _Marker:
    """Finds the live temps, variables, and nodes with regions."""

    def __init__(self, module: Module) -> None:
        self.flow = Flow()
        self.needs: dict[Hashable, list[Hashable]] = defaultdict(list)
        self.loops: list[ir.Loop] = []
        self.stores: set[Node] = set()
        """Those that are not overwritten at once."""
        self.live: set[Hashable] = set()
        self.needs[_PICTURE] += [v for v in module.variables if v.storage is Storage.OUTPUT]
        for function in module.functions:
            self.needs[_PICTURE] += function.parameters
            self.survey(function.body, _PICTURE)
        self.mark(_PICTURE)
        for loop in self.loops:
            if loop not in self.live and count_trips(loop, MOST_TRIPS_TO_COUNT) is None:
                explain(loop.origin, "nothing needs this loop, but it is kept as it may not end")
                self.mark(loop)

    def mark(self, root: Hashable) -> None:
        live, needs, pending = self.live, self.needs, [root]
        while pending:
            item = pending.pop()
            if type(item) is not Constant and item not in live:
                live.add(item)
                pending += needs.get(item, ())

    def survey(self, region: Region, owner: Hashable) -> None:
        needs = self.needs
        doomed: set[Variable] = set()  # Sure to be overwritten before they are next read.
        for node in reversed(region.nodes):
            if type(node) is ir.Load:
                needs[node.results[0]] = [node.variable, *node.args]
                doomed.discard(node.variable)
            elif type(node) is ir.Store and node.variable not in doomed:
                needs[node.variable] += (*node.args, owner)
                self.stores.add(node)
                if len(node.args) == 1 and not node.swizzle:
                    doomed.add(node.variable)
            elif type(node) is ir.Declare:
                needs[node.variable] += node.args
            elif type(node) in _CONTROL:
                self.control(node, owner)
                doomed.clear()
            elif node.results:
                needs[node.results[0]] = [*node.args]

    def control(self, node: Node, owner: Hashable) -> None:
        needs = self.needs
        receivers = self.flow.receivers(node) if type(node) in CARRIERS else ()
        first = len(node.args) - len(receivers)
        for receiver, value in zip(receivers, node.args[first:], strict=True):
            needs[receiver].append(value)
        if type(node) in STRUCTURED:
            needs[node] += (*node.args[:first], owner)
            self.structure(node)
        elif type(node) in (ir.Call, ir.Discard):
            needs[_PICTURE] += (*node.args, *node.results, owner)
        elif type(node) is not ir.Yield:
            # A jump matters if its target does, and then so does the branch that it is in.
            needs[self.flow.target(node) or _PICTURE] += (*node.args[:first], owner)

    def structure(self, node: Node) -> None:
        for result in node.results:
            self.needs[result].append(node)
        for region in self.flow.enter(node):
            self.survey(region, node)
            if type(node) is ir.Switch:
                self.tie(zip(region.parameters, node.results, strict=True))
        if type(node) is ir.Loop:
            self.loops.append(node)

    def tie(self, pairs: Iterable[tuple[Hashable, Hashable]]) -> None:
        for first, second in pairs:
            self.needs[first].append(second)
            self.needs[second].append(first)


_CONTROL = STRUCTURED | CARRIERS | {ir.Call, ir.Discard}


class _Sweeper(Pruner):
    def __init__(self, live: set[Hashable], stores: set[Node]) -> None:
        super().__init__(live.__contains__)
        self.live, self.stores = live, stores

    def visit_statement(self, node: Node) -> None:
        pass

    def visit_compute(self, node: Node) -> None:
        if node.results[0] in self.live:
            self.nodes.append(node)
        else:
            explain(node.origin, "nothing uses `{}`", node)

    visit_construct = visit_extract = visit_insert = visit_shuffle = visit_compute
    visit_sample = visit_load = visit_compute

    def visit_store(self, node: ir.Store | ir.Declare) -> None:
        if node.variable not in self.live:
            explain(node.origin, "`{}` is never read", node.variable.name)
        elif type(node) is ir.Store and node not in self.stores:
            explain(node.origin, "`{}` is written again before it is read", node.variable.name)
        else:
            self.add(node)

    visit_declare = visit_store

    def visit_loop(self, node: Node) -> None:
        if node not in self.live:
            explain(node.origin, "nothing depends on this `{}`", type(node).__name__.lower())
            return
        parameters = node.body.parameters if type(node) is ir.Loop else ()
        for temp in (*parameters, *node.results):
            if temp not in self.live:
                explain(node.origin, "nothing uses `{}`, so it is not carried", temp)
        super().visit_loop(node)

    visit_if = visit_switch = visit_inlined = visit_loop
