"""The arrays that a routine is given, which hold 32-bit words. It cannot reach outside them."""

import itertools
from collections.abc import Sequence

from shaderlab.ops.lanes import Lane, Operand
from shaderlab.types import INT, UINT, Scalar
from shaderlab.vm.jit.llvm.writer import vector
from shaderlab.vm.jit.routines import shuffles
from shaderlab.vm.jit.routines.code import Code


class Buffer:
    """An array with one axis, as records of `count` words. Indices clamp, as a `Memory`'s do."""

    def __init__(self, code: Code, address: str, length: Lane) -> None:
        self._code, self._address, self._length = code, address, length

    def __getitem__(self, index: Operand) -> Lane:
        return self.integers(index, 1)[0]

    def __setitem__(self, index: Operand, word: Lane) -> None:
        self.put(index, [word])

    def integers(self, index: Operand, count: int) -> list[Lane]:
        return [word.bitcast(INT) for word in self.gather(self._code.integer(index), count)]

    def gather(self, index: Lane, count: int = 1) -> list[Lane]:
        code, first, type = self._code, self._first_word(index, count), f"<{count} x i32>"
        if not code.varies(index):
            words = [code.define(UINT, varying=False) for _ in range(count)]
            for n, word in enumerate(words):
                code.add(f"{word.data} = load i32, ptr {self._place(first, n)}")
            return list(words)
        records = [f"%{code.label()}" for _ in range(code.lanes)]
        for record, own in zip(records, code.each_lane(first), strict=True):
            code.add(f"{record} = load {type}, ptr {self._place(own)}, align 4")
        return shuffles.by_word(code, records, count)

    def put(self, index: Operand, words: Sequence[Lane]) -> None:
        """One record. Neither it nor the index may differ between lanes."""
        first = self._first_word(self._code.integer(index), len(words))
        for n, word in enumerate(words):
            self._code.add(f"store i32 {word.bitcast(UINT).data}, ptr {self._place(first, n)}")

    def prefetch(self, word: Lane) -> None:
        """Have the processor begin to bring a word into its cache, as it will be wanted soon."""
        _prefetch(self._code, self._place(word))

    def _first_word(self, index: Lane, count: int) -> Lane:
        last = (self._length >> count.bit_length() - 1).bitcast(UINT) - 1
        return index.bitcast(UINT).min(last) * count

    def _place(self, first: Lane, word: int = 0) -> str:
        name = f"%{self._code.label()}"
        self._code.add(
            f"{name}.wide = zext i32 {first.data} to i64",
            f"{name} = getelementptr [1 x i32], ptr {self._address}, i64 {name}.wide, i64 {word}",
        )
        return name


class Grid:
    """An array of rows and columns, with some words in each place. A block is read at a time.

    A block may stick out of the grid. The lanes outside read zeros, and write nothing.
    """

    def __init__(
        self, code: Code, address: str, stride: str, columns: Lane, rows: Lane, words: int
    ) -> None:
        self._code, self._address, self._stride, self.words = code, address, stride, words
        self.columns, self.rows = columns, rows
        self._row_length = code.width * words
        self._row_type = vector("i32", self._row_length)

    def contains(self, x: Lane, y: Lane) -> Lane:
        return _is_below(x, self.columns) & _is_below(y, self.rows)

    def read(self, x: Lane, y: Lane, scalar: Scalar) -> list[Lane]:
        """Each word of the block that starts here."""
        code, type = self._code, self._row_type
        masked = f"{type} @llvm.masked.load.v{self._row_length}i32.p0"
        code.declarations.add(f"declare {masked}(ptr, i32, {self._mask_type}, {type})")
        at, rows = self._begin(x, y)
        code.add(*(f"{row}.whole = load {type}, ptr {row}.at, align 4" for row in rows))
        self._otherwise(at, rows, x, y)
        for row in rows:
            arguments = f"ptr {row}.at, i32 4, {self._mask_type} {row}.mask, {type} zeroinitializer"
            code.add(f"{row}.part = call {masked}({arguments})")
        code.add(f"br label %{at}.end\n{at}.end:")
        for row in rows:
            code.add(f"{row} = phi {type} [{row}.whole, %{at}.whole], [{row}.part, %{at}.part]")
        return [word.bitcast(scalar) for word in shuffles.by_word(code, rows, self.words)]

    def write(self, x: Lane, y: Lane, words: Sequence[Lane]) -> None:
        code, type = self._code, self._row_type
        masked = f"void @llvm.masked.store.v{self._row_length}i32.p0"
        code.declarations.add(f"declare {masked}({type}, ptr, i32, {self._mask_type})")
        values = shuffles.by_lane(code, words, parts=code.height)
        at, rows = self._begin(x, y)
        stores = [
            (row, f"{type} {value}, ptr {row}.at") for row, value in zip(rows, values, strict=True)
        ]
        code.add(*(f"store {what}, align 4" for _, what in stores))
        self._otherwise(at, rows, x, y)
        for row, what in stores:
            code.add(f"call {masked}({what}, i32 4, {self._mask_type} {row}.mask)")
        code.add(f"br label %{at}.end\n{at}.end:")

    def prefetch(self, x: Lane, y: Lane) -> None:
        """As a `Buffer` does, for the block that starts here."""
        for row in self._find_rows(self._code.label(), x, y):
            _prefetch(self._code, f"{row}.at")

    def _begin(self, x: Lane, y: Lane) -> tuple[str, list[str]]:
        """Find each row of the block, and go on with the usual case: that all of it is inside."""
        code, at = self._code, self._code.label()
        starts = (self.columns - (code.width - 1)).max(0), (self.rows - (code.height - 1)).max(0)
        fits = _is_below(x, starts[0]) & _is_below(y, starts[1])
        rows = self._find_rows(at, x, y)
        code.add(f"br i1 {fits.data}, label %{at}.whole, label %{at}.part, !prof !0\n{at}.whole:")
        return at, rows

    def _find_rows(self, at: str, x: Lane, y: Lane) -> list[str]:
        """Gives a name for each row of a block, and defines `NAME.at`, its address."""
        code = self._code
        code.add(
            f"%{at}.x = sext i32 {x.data} to i64",
            f"%{at}.y = sext i32 {y.data} to i64",
            f"%{at}.down = mul i64 %{at}.y, {self._stride}",
            f"%{at}.row = getelementptr i8, ptr {self._address}, i64 %{at}.down",
            f"%{at}.0.at = getelementptr [{self.words} x i32], ptr %{at}.row, i64 %{at}.x",
        )
        rows = [f"%{at}.{n}" for n in range(code.height)]
        for above, row in itertools.pairwise(rows):
            code.add(f"{row}.at = getelementptr i8, ptr {above}.at, i64 {self._stride}")
        return rows

    def _otherwise(self, at: str, rows: list[str], x: Lane, y: Lane) -> None:
        """Go on with the block that sticks out, and give each of its rows a mask."""
        code = self._code
        code.add(f"br label %{at}.end\n{at}.part:")
        with code.aside():
            inside = self.contains(x + code.column, y + code.row)
            for n, row in enumerate(rows):
                picks = [lane for lane in self._lanes(n) for _ in range(self.words)]
                own = shuffles.pick(code, [inside.data], code.lanes, picks)
                code.add(f"{row}.mask = icmp slt {self._row_type} {own}, zeroinitializer")

    @property
    def _mask_type(self) -> str:
        return vector("i1", self._row_length)

    def _lanes(self, row: int) -> range:
        return range(row * self._code.width, (row + 1) * self._code.width)


def _prefetch(code: Code, address: str) -> None:
    """It does no harm if that is out of range."""
    code.declarations.add("declare void @llvm.prefetch.p0(ptr, i32, i32, i32)")
    code.add(f"call void @llvm.prefetch.p0(ptr {address}, i32 0, i32 3, i32 1)")


def _is_below(number: Lane, limit: Lane) -> Lane:
    """Taken as unsigned, a negative number is too large as well."""
    return number.bitcast(UINT) < limit.bitcast(UINT)
