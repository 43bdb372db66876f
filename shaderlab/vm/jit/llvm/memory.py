"""The assembly that reads and writes memory: planes, textures, tables, scratch rows and results."""

from collections.abc import Iterable, Sequence

from shaderlab.ops.lanes import TRUE
from shaderlab.types import BOOL, INT
from shaderlab.vm.jit.llvm.writer import Writer, indices, literal, vector
from shaderlab.vm.jit.ssa.nodes import Node

FIRST_MEMORY = 9  # in the job record, which then has an address and a length for each


def open_memories(out: Writer, numbers: Iterable[int]) -> None:
    for n in numbers:
        for field, (name, type) in enumerate(((f"%memory{n}", "ptr"), (f"%length{n}", "i32"))):
            out.add(
                f"{name}.at = getelementptr i64, ptr %job, i32 {FIRST_MEMORY + 2 * n + field}",
                f"{name} = load {type}, ptr {name}.at",
            )


def _read(out: Writer, name: str, element: str, memory: str, index: str, scattered: bool) -> None:
    """One element of a memory; or with a vector of indices, one for each lane."""
    out.add(f"{name}.at = getelementptr {element}, ptr {memory}, {index}")
    if not scattered:
        out.add(f"{name} = load {element}, ptr {name}.at, align 4")
        return
    type = vector(element, out.lanes)
    gather = f"{type} @llvm.masked.gather.v{out.lanes}{element}.v{out.lanes}p0"
    everywhere = f"{out.mask} {literal(BOOL, TRUE, out.lanes)}"
    out.declarations.add(f"declare {gather}({out.pointers}, i32, {out.mask}, {type})")
    out.add(f"{name} = call {gather}({out.pointers} {name}.at, i32 4, {everywhere}, {type} poison)")


def plane(out: Writer, node: Node) -> None:
    """The words under the group. `plans` has padded the plane out to whole groups."""
    name, (number, by_row, by_column) = node.name, node.data
    memory = f"%memory{number}"
    if not node.varying:
        _read_run(out, name, memory, "%y" if by_row else "0", 1)
    elif by_row and by_column:
        rows = [f"{name}.row{row}" for row in range(out.height)]
        for row, row_name in enumerate(rows):
            out.add(
                f"{row_name}.y = add i32 %y, {row}",
                f"{row_name}.start = mul i32 {row_name}.y, %width.padded",
                f"{row_name}.first = add i32 {row_name}.start, %x",
            )
            _read_run(out, row_name, memory, f"{row_name}.first", out.width)
        out.join(name, rows, out.width)
    else:
        first, count = ("%y", out.height) if by_row else ("%x", out.width)
        _read_run(out, f"{name}.run", memory, first, count)
        picks = [lane // out.width if by_row else lane % out.width for lane in range(out.lanes)]
        run = vector("i32", count)
        out.add(f"{name} = shufflevector {run} {name}.run, {run} poison, {indices(picks)}")


def _read_run(out: Writer, name: str, memory: str, first: str, count: int) -> None:
    out.add(
        f"{name}.at = getelementptr i32, ptr {memory}, i32 {first}",
        f"{name} = load {vector('i32', count)}, ptr {name}.at, align 4",
    )


def gather(out: Writer, node: Node) -> None:
    index = out.typed(node.args[0], node.varying)
    _read(out, node.name, "i32", f"%memory{node.data}", index, node.varying)


def table(out: Writer, node: Node) -> None:
    type, (value, place) = out.type(node, wide=False), node.args
    out.on_the_stack.append(f"{node.name} = alloca {type}, i32 {node.data}")
    out.add(
        f"{node.name}.at = getelementptr {type}, ptr {node.name}, {out.typed(place, False)}",
        f"store {out.typed(value, False)}, ptr {node.name}.at",
    )


def entry(out: Writer, node: Node) -> None:
    type, (table, place) = out.type(node, wide=False), node.args
    out.add(
        f"{node.name}.at = getelementptr {type}, ptr {table.name}, {out.typed(place, False)}",
        f"{node.name} = load {type}, ptr {node.name}.at",
    )


def recall(out: Writer, node: Node) -> None:
    out.add(f"{node.name} = load i32, ptr {_memo_word(out, node)}")


def remember(out: Writer, node: Node) -> None:
    out.add(f"store {out.typed(node.args[1], False)}, ptr {_memo_word(out, node)}")


def _memo_word(out: Writer, node: Node) -> str:
    start = out.typed(node.args[0], False)
    out.add(f"{node.name}.at = getelementptr [1 x i32], ptr %memos, {start}, i32 {node.data}")
    return f"{node.name}.at"


def _own_words(out: Writer, node: Node) -> str:
    """The index of each lane's word, in the scratch row that the lane asks for."""
    out.add(
        f"{node.name}.row = mul {out.typed(node.args[0])}, {literal(INT, out.lanes, out.lanes)}",
        f"{node.name}.word = add {indices(range(out.lanes))}, {node.name}.row",
    )
    return f"{out.words} {node.name}.word"


def load(out: Writer, node: Node) -> None:
    (row,) = node.args
    if row.varying:
        _read(out, node.name, "i32", "%scratch", _own_words(out, node), scattered=True)
    else:
        _read(out, node.name, out.words, "%scratch", out.typed(row, False), scattered=False)


def store(out: Writer, node: Node) -> None:
    name, row = node.name, node.args[0]
    value, mask = out.typed(node.args[1]), out.as_bits(node.args[2], f"{name}.mask")
    if row.varying:
        scatter = f"void @llvm.masked.scatter.v{out.lanes}i32.v{out.lanes}p0"
        out.declarations.add(f"declare {scatter}({out.words}, {out.pointers}, i32, {out.mask})")
        out.add(f"{name}.at = getelementptr i32, ptr %scratch, {_own_words(out, node)}")
        out.add(f"call {scatter}({value}, {out.pointers} {name}.at, i32 4, {mask})")
        return
    # LLVM searches at great length for ways to merge stores, unless they are volatile.
    _read(out, name, out.words, "%scratch", out.typed(row, False), scattered=False)
    out.add(
        f"{name}.new = select {mask}, {value}, {out.words} {name}",
        f"store volatile {out.words} {name}.new, ptr {name}.at, align 4",
    )


def clear(out: Writer, node: Node) -> None:
    size = 4 * out.lanes * len(node.data)
    out.add(
        f"{node.name} = getelementptr {out.words}, ptr %scratch, i32 {node.data.start}",
        f"call void @llvm.memset.p0.i32(ptr {node.name}, i8 0, i32 {size}, i1 false)",
    )


_COPY_ROWS = """
define internal void @copy_rows(ptr %to, ptr %from, i32 %rows, ptr %mask.at) nounwind {{
entry:
  %mask.words = load {words}, ptr %mask.at, align 4
  %mask = icmp ne {words} %mask.words, zeroinitializer
  br label %each
each:
  %row = phi i32 [0, %entry], [%row.next, %each]
  %to.row = getelementptr {words}, ptr %to, i32 %row
  %from.row = getelementptr {words}, ptr %from, i32 %row
  %old = load {words}, ptr %to.row, align 4
  %new = load {words}, ptr %from.row, align 4
  %merged = select {mask} %mask, {words} %new, {words} %old
  store {words} %merged, ptr %to.row, align 4
  %row.next = add i32 %row, 1
  %more = icmp ult i32 %row.next, %rows
  br i1 %more, label %each, label %done
done:
  ret void
}}"""


def copy(out: Writer, node: Node) -> None:
    """The mask goes by way of `%spare`, which is not needed until the group has finished."""
    name, (to, source, rows) = node.name, node.data
    mask = out.as_words(node.args[0], f"{name}.mask")
    out.declarations.add(_COPY_ROWS.format(words=out.words, mask=out.mask))
    out.add(
        f"{name}.to = getelementptr {out.words}, ptr %scratch, i32 {to}",
        f"{name}.from = getelementptr {out.words}, ptr %scratch, i32 {source}",
        f"store {out.words} {mask}, ptr %spare, align 4",
        f"call void @copy_rows(ptr {name}.to, ptr {name}.from, i32 {rows}, ptr %spare)",
    )


def store_results(out: Writer, planes: Sequence[Sequence[Node]], mask: Node | None) -> None:
    """Store a group, a row at a time. A lane's words in one plane lie side by side."""
    rows = []
    for number, nodes in enumerate(planes):
        name, count = f"%plane{number}", len(nodes)
        words = [out.as_words(node, f"{name}.word{n}") for n, node in enumerate(nodes)]
        if count > 1:
            out.join(f"{name}.words", words, out.lanes)
        type = vector("i32", count * out.lanes)
        all_words = f"{name}.words" if count > 1 else words[0]
        out.add(
            f"{name}.offset = mul i64 %to.plane.stride, {number}",
            f"{name} = getelementptr i8, ptr %to, i64 {name}.offset",
        )
        for y in range(out.height):
            row, lanes = f"{name}.row{y}", range(y * out.width, (y + 1) * out.width)
            picks = indices(n * out.lanes + lane for lane in lanes for n in range(count))
            out.add(
                f"{row} = shufflevector {type} {all_words}, {type} poison, {picks}",
                f"{row}.offset = mul i64 %to.stride, {y}",
                f"{row}.at = getelementptr i8, ptr {name}, i64 {row}.offset",
            )
            rows.append((row, [lane for lane in lanes for _ in range(count)]))
    if mask is not None:
        # On some processors a masked store takes ten times as long, and most groups need none.
        _lanes_to_store(out, mask)
        out.add("br i1 %stores.all, label %store.all, label %store.some", "store.some:")
        for row, lane_of_each_word in rows:
            _store_masked(out, row, lane_of_each_word)
        out.add("br label %next", "store.all:")
    for row, lane_of_each_word in rows:
        out.add(f"store {vector('i32', len(lane_of_each_word))} {row}, ptr {row}.at, align 1")


def _lanes_to_store(out: Writer, mask: Node) -> None:
    """Defines `%stored`, the lanes of a mask that lie inside the batch, and `%stores.all`."""
    rows, columns = zip(*(divmod(lane, out.width) for lane in range(out.lanes)), strict=True)
    for limit, places in (("%rows", rows), ("%columns.left", columns)):
        out.spread(limit, "i32")
        out.add(f"{limit}.inside = icmp slt {indices(places)}, {limit}.all")
    wanted = out.as_bits(mask, "%wanted")
    out.add(
        f"%inside = and {out.mask} %rows.inside, %columns.left.inside",
        f"%stored = and {wanted}, %inside",
        f"%stored.bits = bitcast {out.mask} %stored to i{out.lanes}",
        f"%stores.all = icmp eq i{out.lanes} %stored.bits, -1",
    )


def _store_masked(out: Writer, row: str, lane_of_each_word: Sequence[int]) -> None:
    count = len(lane_of_each_word)
    words, mask = vector("i32", count), vector("i1", count)
    store = f"void @llvm.masked.store.v{count}i32.p0"
    out.declarations.add(f"declare {store}({words}, ptr, i32, {mask})")
    out.add(
        f"{row}.mask = shufflevector {out.mask} %stored, {out.mask} poison,"
        f" {indices(lane_of_each_word)}",
        f"call {store}({words} {row}, ptr {row}.at, i32 1, {mask} {row}.mask)",
    )
