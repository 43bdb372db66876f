"""Hoisting loop invariants: what comes out the same on every trip is done once, before the loop.

No operation can fail, so it does no harm to run one that the loop might have skipped.
"""

from shaderlab.ir import nodes as ir
from shaderlab.ir.journal import explain
from shaderlab.ir.nodes import Module, Node, Region, Temp
from shaderlab.ir.rewrite import Rewriter, with_regions
from shaderlab.ir.walk import is_pure


def hoist_loop_invariants(module: Module) -> Module:
    """Moves work that is the same on every trip to before its loop."""
    return _Hoister().module(module)


class _Hoister(Rewriter):
    def visit_loop(self, node: ir.Loop) -> None:
        loop = self.descend(node)  # Inner loops first, so that work can rise through several.
        regions = [self.remainder(region, set(), is_sure=True) for region in loop.regions]
        self.add(with_regions(loop, regions))

    def remainder(self, region: Region, changing: set[Temp], is_sure: bool) -> Region:
        """Move what is invariant to the region in hand, and return the rest."""
        changing.update(region.parameters)
        kept: list[Node] = []
        for node in region.nodes:
            for arg in node.args:
                if type(arg) is Temp and arg in changing:
                    break
            else:
                # A lookup is too dear to make on the chance that a branch will want it.
                if is_pure(node) and (is_sure or type(node) is not ir.Sample):
                    explain(node.origin, "`{}` is the same on every trip", node)
                    self.add(node)
                    continue
            if type(node) is ir.Inlined:
                node = with_regions(node, [self.remainder(node.body, changing, is_sure)])
            elif type(node) is ir.If:
                node = with_regions(node, [self.arm(arm, changing) for arm in node.regions])
            changing.update(node.results)
            kept.append(node)
        return region if tuple(kept) == region.nodes else Region(tuple(kept), region.parameters)

    def arm(self, region: Region, changing: set[Temp]) -> Region:
        """An arm that breaks out runs once at the most, so nothing is gained there."""
        is_last = type(region.nodes[-1]) is ir.Break
        return region if is_last else self.remainder(region, changing, is_sure=False)
