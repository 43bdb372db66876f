"""The assembly for what lanes share: records, buffers, atomics and subgroup shuffles.

Each lane may name any word, and written out for 256 lanes that would be a great deal of code. So a
kernel puts its lanes' addresses, mask and values in `%spare`, and calls a routine of `sharing.ll`.
"""

import re
from pathlib import Path
from string import Template

from shaderlab.ir.nodes import AtomicOp
from shaderlab.ops.lanes import Primitive
from shaderlab.types import BOOL, FLOAT, INT, UINT, Scalar
from shaderlab.vm.jit.llvm.instructions import form
from shaderlab.vm.jit.llvm.writer import ELEMENTS, Writer, indices, literal, vector
from shaderlab.vm.jit.ssa.nodes import MemoryAccess, Node
from shaderlab.vm.machine import ATOMIC_PRIMITIVES

_TEXT = Path(__file__).with_name("sharing.ll").read_text("utf-8")
_READ, _WRITE, _ATOMIC, _RECORDS = map(Template, re.findall(r"(?ms)^define .*?^}", _TEXT))

ROWS = 4
"""How many rows of `%spare` a call may fill: words, mask, and two for values."""

_RUN = 8
"""How many neighbouring lanes a routine looks at together."""


def _memory(out: Writer, node: Node) -> str:
    access: MemoryAccess = node.data
    if access.memory is not None:
        return f"%memory{access.memory}"
    out.add(f"{node.name}.memory = getelementptr i32, ptr %shared, i32 {access.start}")
    return f"{node.name}.memory"


def _call(out: Writer, node: Node, routine: str, memory: str, values: list[str]) -> None:
    """Fill the rows of `%spare` with typed vectors, and call. The result comes back in row 2."""
    name = node.name
    for row, value in enumerate(values):
        out.add(
            f"{name}.row{row} = getelementptr {out.words}, ptr %spare, i32 {row}",
            f"store {value}, ptr {name}.row{row}, align 4",
        )
    out.add(f"call void @{routine}(ptr {memory}, ptr %spare)")


def _result(out: Writer, node: Node) -> None:
    out.add(
        f"{node.name}.result = getelementptr {out.words}, ptr %spare, i32 2",
        f"{node.name} = load {out.type(node)}, ptr {node.name}.result, align 4",
    )


def _lane_values(out: Writer, node: Node) -> list[str]:
    word, mask, *values = node.args
    out.as_words(mask, f"{node.name}.mask")
    return [out.typed(word), f"{out.words} {node.name}.mask", *map(out.typed, values)]


def _define(out: Writer, routine: Template, **more: str) -> None:
    words, flags, pointers = (vector(element, _RUN) for element in ("i32", "i1", "ptr"))
    gather = f"{words} @llvm.masked.gather.v{_RUN}i32.v{_RUN}p0"
    out.declarations.add(f"declare {gather}({pointers}, i32, {flags}, {words})")
    out.declarations.add(routine.substitute(more, lanes=out.lanes))


def read(out: Writer, node: Node) -> None:
    name, memory = node.name, _memory(out, node)
    if node.varying:
        _define(out, _READ)
        _call(out, node, "read", memory, _lane_values(out, node))
        _result(out, node)
        return
    word, in_range = (out.use(arg, wide=False) for arg in node.args)
    out.add(
        f"{name}.wanted = getelementptr i32, ptr {memory}, i32 {word}",
        f"{name}.at = select i1 {in_range}, ptr {name}.wanted, ptr %job",  # Any word will do.
        f"{name}.word = load i32, ptr {name}.at",
        f"{name} = select i1 {in_range}, i32 {name}.word, i32 0",
    )


def record(out: Writer, node: Node) -> None:
    """Defines `NAME.0` to `NAME.3`, which `word` picks from."""
    name, memory, number = node.name, f"%memory{node.data}", out.typed(node.args[0], node.varying)
    if node.varying:
        loads = (
            f"%n{n}.at = getelementptr i32, ptr %row0, i32 {n}\n%n{n} = load i32, ptr %n{n}.at\n"
            f"%r{n}.at = getelementptr i64, ptr %memory, i32 %n{n}\n"
            f"%r{n} = load <4 x i32>, ptr %r{n}.at, align 4"
            for n in range(_RUN)
        )
        _define(out, _RECORDS, load_records="\n".join(loads))
        # x86 can scale an index by 8 for nothing, but not by a record's 16 bytes.
        out.add(f"{name}.twice = shl {number}, {literal(INT, 1, out.lanes)}")
        _call(out, node, "records", memory, [f"{out.words} {name}.twice"])
    else:
        out.add(f"{name}.start = getelementptr <4 x i32>, ptr {memory}, {number}")
    start, type = "%spare" if node.varying else f"{name}.start", out.type(node, node.varying)
    for n in range(4):
        out.add(
            f"{name}.{n}.at = getelementptr {type}, ptr {start}, i32 {n}",
            f"{name}.{n} = load {type}, ptr {name}.{n}.at, align 4",
        )


def word(out: Writer, node: Node) -> None:
    type = out.type(node, node.varying)
    out.add(f"{node.name} = bitcast {type} {node.args[0].name}.{node.data} to {type}")


def is_one_word(write: Node) -> bool:
    """Whether all lanes would write the same value to the same word."""
    word, _, value = write.args
    return not (word.varying or value.varying)


def _write_one_word(out: Writer, node: Node) -> None:
    """If no lane writes, or the word has the value already, the store goes to `%spare`.

    Even a store that changes nothing would take the cache line away from the other cores.
    """
    name, memory, bits = node.name, _memory(out, node), f"i{out.lanes}"
    word, value = (out.use(node.args[n], wide=False) for n in (0, 2))
    mask = out.as_bits(node.args[1], f"{name}.mask")
    out.add(
        f"{name}.lanes = bitcast {mask} to {bits}",
        f"{name}.any = icmp ne {bits} {name}.lanes, 0",
        f"{name}.wanted = getelementptr i32, ptr {memory}, i32 {word}",
        f"{name}.at = select i1 {name}.any, ptr {name}.wanted, ptr %spare",
        f"{name}.old = load volatile i32, ptr {name}.at",
        f"{name}.same = icmp eq i32 {name}.old, {value}",
        f"{name}.to = select i1 {name}.same, ptr %spare, ptr {name}.at",
        f"store volatile i32 {value}, ptr {name}.to",
    )


def write(out: Writer, node: Node) -> None:
    if is_one_word(node):
        _write_one_word(out, node)
        return
    _define(out, _WRITE)
    _call(out, node, "write", _memory(out, node), _lane_values(out, node))


def atomic(out: Writer, node: Node) -> None:
    access: MemoryAccess = node.data
    assert access.operation is not None
    # Only these can be done in any order, and so by several threads at once.
    is_contended = access.memory is not None and node.scalar is not FLOAT
    is_contended &= access.operation in ATOMIC_PRIMITIVES
    routine = f"atomic.{access.operation.value}.{node.scalar}{'.locked' if is_contended else ''}"
    change = _locked if is_contended else _plain
    type = ELEMENTS[node.scalar]
    _define(out, _ATOMIC, name=routine, type=type, change=change(access.operation, node.scalar))
    _call(out, node, routine, _memory(out, node), _lane_values(out, node))
    _result(out, node)


def _locked(operation: AtomicOp, scalar: Scalar) -> str:
    is_unsigned = scalar is UINT and operation in (AtomicOp.MIN, AtomicOp.MAX)
    name = f"u{operation.value}" if is_unsigned else operation.value
    return f"%old = atomicrmw {name} ptr %at, i32 %value monotonic"


def _plain(operation: AtomicOp, scalar: Scalar) -> str:
    type = ELEMENTS[scalar]
    lines, new = [f"%old = load {type}, ptr %at"], "%new"
    if operation is AtomicOp.EXCHANGE:
        new = "%value"
    elif operation is AtomicOp.COMPARE_SWAP:
        lines.append(form(Primitive.EQ, scalar, BOOL, 1, False).format("%same", "%old", "%value"))
        lines.append(f"%new = select i1 %same, {type} %second, {type} %old")
    else:
        primitive = ATOMIC_PRIMITIVES[operation]
        lines.append(form(primitive, scalar, scalar, 1, False).format("%new", "%old", "%value"))
    return "\n".join([*lines, f"store {type} {new}, ptr %at"])


def numbers(out: Writer, node: Node) -> None:
    own = indices(lane % node.data for lane in range(out.lanes))
    out.add(f"{node.name} = bitcast {own} to {out.words}")


def rearrange(out: Writer, node: Node) -> None:
    value, size = out.typed(node.args[0], node.varying), len(node.data)
    if not node.varying:
        out.add(f"{node.name} = bitcast {value} to {out.type(node, False)}")
        return
    picks = indices(lane - lane % size + node.data[lane % size] for lane in range(out.lanes))
    out.add(f"{node.name} = shufflevector {value}, {value}, {picks}")


def shuffle(out: Writer, node: Node) -> None:
    """As a read, from a row that holds the values."""
    name, (value, source) = node.name, node.args
    if not node.varying:
        out.add(f"{name} = bitcast {out.typed(value, False)} to i32")
        return
    firsts = indices(lane - lane % node.data for lane in range(out.lanes))
    out.add(
        f"{name}.words = add {firsts}, {out.use(source)}",
        f"{name}.memory = getelementptr {out.words}, ptr %spare, i32 3",
        f"store {out.typed(value)}, ptr {name}.memory, align 4",
    )
    everywhere = f"{out.words} {literal(INT, 0xFFFFFFFF, out.lanes)}"
    _define(out, _READ)
    _call(out, node, "read", f"{name}.memory", [f"{out.words} {name}.words", everywhere])
    _result(out, node)
