"""Who receives the values that a yield or jump carries."""

from collections.abc import Iterator

from shaderlab.ir import nodes as ir
from shaderlab.ir.nodes import Function, Label, Node, Region, Temp

CARRIERS = frozenset(
    {ir.Yield, ir.Break, ir.BreakUnless, ir.Continue, ir.Return, ir.Loop, ir.Switch}
)
"""The kinds of node whose last `args` are handed over to parameters or results."""


def is_target(node: Node | Function, jump: Node) -> bool:
    """Whether a yield or jump ends at `node`, if it has not ended at one further in."""
    if isinstance(jump, ir.Break | ir.Continue | ir.BreakUnless):
        return isinstance(node, ir.Loop | ir.Switch) and node.label is jump.target
    return type(jump) is ir.Yield or isinstance(node, ir.Inlined | Function)


class Flow:
    """Follows a walk through the regions, and so knows where each jump goes."""

    def __init__(self) -> None:
        self._labelled: dict[Label, ir.Loop | ir.Switch] = {}
        self._inlined: Node | None = None
        self._yielded_to: tuple[Temp, ...] = ()

    def enter(self, node: Node) -> Iterator[Region]:
        """The node's regions. Walk through each before asking for the next."""
        outer = self._inlined, self._yielded_to
        regions = node.regions
        followers = [node.results] * len(regions)
        if isinstance(node, ir.Inlined):
            self._inlined = node
        elif isinstance(node, ir.Loop | ir.Switch):
            self._labelled[node.label] = node
            last = node.body.parameters if isinstance(node, ir.Loop) else node.results
            followers = [*(region.parameters for region in regions[1:]), last]
        for region, self._yielded_to in zip(regions, followers, strict=False):
            yield region
        self._inlined, self._yielded_to = outer

    def target(self, jump: Node) -> Node | None:
        """The node that a jump leaves or continues; none for a return from the function."""
        if isinstance(jump, ir.Break | ir.BreakUnless | ir.Continue):
            return self._labelled[jump.target]
        return self._inlined

    def receivers(self, carrier: Node) -> tuple[Temp, ...]:
        """The temps that get the last of the node's `args`, one each."""
        if type(carrier) is ir.Yield:
            return self._yielded_to
        if type(carrier) is ir.Loop:
            return carrier.body.parameters
        target = carrier if type(carrier) is ir.Switch else self.target(carrier)
        if type(carrier) is ir.Continue and isinstance(target, ir.Loop):
            return target.continuing.parameters
        return target.results if target else ()
