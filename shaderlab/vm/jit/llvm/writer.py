"""How types, constants and nodes are spelled in LLVM's assembly."""

import struct
from collections.abc import Iterable, Sequence
from functools import lru_cache

from shaderlab.ops.lanes import from_bits
from shaderlab.types import BOOL, FLOAT, INT, UINT, Scalar
from shaderlab.vm.jit.ssa.nodes import Kind, Node

ELEMENTS = {BOOL: "i1", INT: "i32", UINT: "i32", FLOAT: "float"}


def vector(element: str, lanes: int) -> str:
    return f"<{lanes} x {element}>" if lanes > 1 else element


def repeated(element: str, text: str, lanes: int) -> str:
    return f"splat ({element} {text})" if lanes > 1 else text


def indices(numbers: Iterable[int]) -> str:
    return _indices(tuple(numbers))


@lru_cache(maxsize=256)
def _indices(numbers: tuple[int, ...]) -> str:
    items = [f"i32 {number}" for number in numbers]
    return f"<{len(items)} x i32> <{', '.join(items)}>"


def literal(scalar: Scalar, bits: int, lanes: int) -> str:
    if scalar is not FLOAT:
        text = str(bool(bits)).lower() if scalar is BOOL else str(from_bits(INT, bits))
    elif (number := from_bits(FLOAT, bits)) == number:
        text = f"0x{struct.pack('>d', number).hex()}"  # LLVM writes a float as an equal double.
    else:
        text = f"bitcast (i32 {from_bits(INT, bits)} to float)"
    return repeated(ELEMENTS[scalar], text, lanes)


class Writer:
    """Collects lines for groups of one shape.

    A node that does not vary is a scalar, and where it is needed in every lane, `NAME.all`.

    To LLVM a mask is a vector of bits. AVX-512 has registers for those. Other processors compare
    and blend with a whole word for each lane, and LLVM would squeeze such masks into bytes, only to
    widen them again at every use. So with `wide_masks`, we keep them as words ourselves.
    """

    def __init__(self, width: int, height: int, wide_masks: bool) -> None:
        self.wide_masks = wide_masks
        self.width, self.height, self.lanes = width, height, width * height
        self.words, self.mask, self.pointers = (vector(e, self.lanes) for e in ("i32", "i1", "ptr"))
        self.declarations: set[str] = set()
        self.on_the_stack: list[str] = []
        """The lines that make room there, which have to stand first in the kernel."""
        self._lines: list[str] = []
        self._literals: dict[tuple[Node, bool], str] = {}

    def add(self, *lines: str) -> None:
        self._lines += lines

    def spread(self, name: str, element: str) -> None:
        """Define `NAME.all`, which has a scalar in every lane."""
        value = name
        if element == "i1" and self.wide_masks:
            element, value = "i32", f"{name}.word"
            self.add(f"{value} = sext i1 {name} to i32")
        type = vector(element, self.lanes)
        self.add(
            f"{name}.one = insertelement {type} poison, {element} {value}, i32 0",
            f"{name}.all = shufflevector {type} {name}.one, {type} poison,"
            f" {self.words} zeroinitializer",
        )

    def join(self, name: str, parts: Sequence[str], length: int, element: str = "i32") -> None:
        """Lay 2, 4, 8 or more vectors, each of this length, end to end."""
        half = len(parts) // 2
        first, second = parts[0], parts[-1]
        if half > 1:
            first, second = f"{name}.a", f"{name}.b"
            self.join(first, parts[:half], length, element)
            self.join(second, parts[half:], length, element)
        type, picks = vector(element, half * length), indices(range(2 * half * length))
        self.add(f"{name} = shufflevector {type} {first}, {type} {second}, {picks}")

    def take(self) -> str:
        """The lines since the last time."""
        text, self._lines = "\n".join(self._lines), []
        return text

    def use(self, node: Node, wide: bool = True) -> str:
        """How to refer to a node where a vector is needed, or else a scalar."""
        if node.kind is Kind.CONSTANT:
            key = (node, wide)
            if key not in self._literals:
                scalar = self._stored_as(node.scalar, wide)
                self._literals[key] = literal(scalar, node.data, self.lanes if wide else 1)
            return self._literals[key]
        return f"{node.name}.all" if wide and not node.varying else node.name

    def type(self, node: Node, wide: bool = True) -> str:
        return vector(ELEMENTS[self._stored_as(node.scalar, wide)], self.lanes if wide else 1)

    def _stored_as(self, scalar: Scalar, wide: bool) -> Scalar:
        return INT if scalar is BOOL and wide and self.wide_masks else scalar

    def as_bits(self, mask: Node, name: str) -> str:
        """A mask as a typed vector of bits, which is given this name if it has to be made."""
        if not self.wide_masks:
            return self.typed(mask)
        self.add(f"{name} = icmp slt {self.typed(mask)}, zeroinitializer")
        return f"{self.mask} {name}"

    def as_words(self, node: Node, name: str) -> str:
        """Defines a vector of words with the bits of any node, and gives its name."""
        how = "sext" if node.scalar is BOOL and not self.wide_masks else "bitcast"
        self.add(f"{name} = {how} {self.typed(node)} to {self.words}")
        return name

    def typed(self, node: Node, wide: bool = True) -> str:
        return f"{self.type(node, wide)} {self.use(node, wide)}"
