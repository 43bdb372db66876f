"""Eliminating common subexpressions: a value that has been worked out already is used again."""

from collections.abc import Hashable

from shaderlab.ir import nodes as ir
from shaderlab.ir.journal import explain
from shaderlab.ir.nodes import Module, Node, Region, Temp
from shaderlab.ir.rewrite import Rewriter
from shaderlab.ir.walk import READ_ONLY, uses_quad


def eliminate_common_subexpressions(module: Module) -> Module:
    """Uses an earlier result in place of working the same thing out again."""
    return _Eliminator().module(module)


class _Eliminator(Rewriter):
    def __init__(self) -> None:
        super().__init__()
        self.available: dict[Hashable, Temp] = {}
        self.branches = 0
        """Goes up wherever the active lanes may change, and with them the value of a derivative."""

    def region(self, region: Region) -> Region:
        known = len(self.available)
        self.branches += 1
        region = super().region(region)
        self.branches += 1
        while len(self.available) > known:
            self.available.popitem()
        return region

    def visit_break_unless(self, node: Node) -> None:
        self.branches += 1
        self.add(node)

    def reuse(self, node: Node, *what: Hashable) -> None:
        (result,) = node.results
        # A value of low precision must not stand in for one of full precision.
        earlier = self.available.setdefault((what, result.relaxed), result)
        if earlier is result:
            self.nodes.append(node)
        else:
            explain(node.origin, "`{}` has been worked out already, as `{}`", node, earlier)
            self.replacements[result] = earlier

    def visit_compute(self, node: ir.Compute) -> None:
        args = frozenset(node.args) if node.op.commutative else node.args
        self.reuse(node, node.op, args, uses_quad(node) and self.branches)

    def visit_sample(self, node: ir.Sample) -> None:
        self.reuse(node, node.texture, node.lookup, node.args, uses_quad(node) and self.branches)

    def visit_load(self, node: ir.Load) -> None:
        if node.variable.storage in READ_ONLY:
            self.reuse(node, node.variable, node.args)
        else:
            self.add(node)

    def visit_shuffle(self, node: ir.Shuffle) -> None:
        self.reuse(node, node.picks, node.args)

    def visit_construct(self, node: ir.Construct) -> None:
        self.reuse(node, node.results[0].type, node.args)

    def visit_extract(self, node: Node) -> None:
        self.reuse(node, type(node).__name__, node.args)

    visit_insert = visit_extract
