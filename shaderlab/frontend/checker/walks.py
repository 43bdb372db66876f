"""Goes through all the parts of a tree, in no particular order and without recursion."""

from collections.abc import Iterator, Sequence

from shaderlab.frontend import syntax, tree
from shaderlab.frontend.tree import Expression


def walk_syntax(root: syntax.Node) -> Iterator[syntax.Node]:
    level = [root]
    while level:
        yield from level
        level = syntax.children(level)


def _parts(expression: Expression) -> Sequence[Expression]:
    match expression:
        case tree.Operation() | tree.Construct() | tree.Call() | tree.Sample():
            return expression.args
        case tree.Member(base=a, index=b) | tree.Equal(left=a, right=b):
            return a, b
        case tree.Assign():
            return expression.target, expression.value
        case tree.Swizzle(base=only) | tree.Increment(target=only):
            return (only,)
        case tree.Logical(operands=parts) | tree.Comma(parts=parts):
            return parts
        case tree.Conditional():
            return [*(part for arm in expression.arms for part in arm), expression.otherwise]
    return ()


def walk(expression: Expression) -> Iterator[Expression]:
    """An expression and all within it."""
    pending = [expression]
    while pending:
        yield (part := pending.pop())
        pending += _parts(part)


def has_effects(expression: Expression) -> bool:
    return any(isinstance(x, tree.Assign | tree.Increment | tree.Call) for x in walk(expression))
