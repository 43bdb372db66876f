"""What the checker asks of a language: mostly tables, and a few hooks."""

from __future__ import annotations

import enum
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from shaderlab.frontend import syntax
from shaderlab.frontend.tree import Expression, Function, Loop, Signature
from shaderlab.ir.nodes import Conventions, Hint, Storage, Variable
from shaderlab.ops import Constant
from shaderlab.source import NOWHERE, Origin
from shaderlab.types import Scalar, Type

if TYPE_CHECKING:
    from shaderlab.frontend.checker.context import Context
    from shaderlab.frontend.checker.qualifiers import Qualifiers


class Feature(enum.Enum):
    """Something that only some dialects have. The value fills in "GLSL ES 1.00 has no ..."."""

    ANY_QUALIFIER_ORDER = "free order of qualifiers"
    ARRAYS_OF_ARRAYS = "arrays of arrays"
    ARRAY_CHOICES = "arrays as results of `?:` or operands of `,`"
    ARRAY_VALUES = "operations on whole arrays"
    BARE_DECLARATIONS = "declarations directly under an `if` or a loop"
    BUILTIN_OVERLOADS = "new overloads of built-in functions"
    BUILTIN_REDEFINITIONS = "way to replace a built-in function"
    CASTS = "casts such as `(float)x`"
    COMPUTED_CONSTS = "`const` whose value is computed while the shader runs"
    COMPUTED_GLOBALS = "global variables whose first value is computed while the shader runs"
    DEFAULT_ARGUMENTS = "default arguments"
    DEFAULT_PRECISION = "default precision for `float`"
    DISCARD = "`discard`"
    DIVISION_BY_ZERO = "division by zero"
    DYNAMIC_SAMPLER_INDEX = "way to choose a texture by an index that is not constant"
    EMPTY_LAST_CASE = "`case` at the end of a `switch` with nothing after it"
    EMPTY_STRUCTS = "empty structs or blocks"
    FLOAT_SUFFIX = "suffix `f` on numbers"
    IMPLICIT_LENGTHS = "arrays that are as long as their uses need"
    INITIALIZER_LISTS = "initialiser lists in braces"
    INTEGER_OPERATORS = "`%` and bitwise operators"
    INTERFACE_BLOCKS = "blocks of uniforms or inputs"
    LOCAL_PROTOTYPES = "function declarations inside a function"
    LOOSE_SHIFTS = "shifts of a constant by 32 or more, or by an integer of another type"
    METHODS = "functions in a struct, or structs that extend another"
    NESTED_STRUCTS = "struct definitions inside another definition"
    REPEATED_PROTOTYPES = "second prototype for a function"
    SCALAR_SWIZZLES = "swizzles of a single number"
    SEMANTICS = "semantics such as `: SV_Target`"
    SWITCH = "`switch`"
    TEXTURE_ALIASES = "variables that stand for a texture"
    TWO_WAY_PARAMETERS = "`in out` for `inout`"
    TYPEDEFS = "`typedef`"
    UNIFORM_INITIALIZERS = "initial values for uniforms"
    UNSIGNED = "unsigned integers"
    VECTOR_LENGTH = "`.length()` on vectors and matrices"
    WRAPPING_CONSTANTS = "way to convert a constant to an integer type that cannot hold it"
    WHILE_LOOPS = "`while` or `do` loops"

    # The rest change what something means, so nothing is refused in their name.
    ADAPTIVE_LITERALS = "numbers that take on the type that is wanted"
    ARRAY_CASTS = "constructors that take a whole array, to change its precision"
    BLOCK_NAMES_APART = "names of blocks that a variable or function may have too"
    BODY_HIDES_COUNTER = "separate scope for the body of a loop"
    BODY_HIDES_PARAMETERS = "separate scope for the body of a function"
    COMPONENTWISE_OPERATORS = "`*`, `%`, `!` and comparisons on each component of anything"
    FINITE_FOLDS = "calls of built-ins that count as constant only if their result is finite"
    FIRST_OVERLOAD_WINS = "calls that take the first of several versions that fit equally well"
    FLAT_INITIALIZERS = "constructors and lists that only count scalars"
    SIMPLIFIED_PLACES = "`+x`, `float(x)` and `true ? x : y` that are `x` itself"
    LOOSE_PROTOTYPES = "prototypes that differ from their definition in `const`"
    MATRIX_SWIZZLES = "matrix members such as `_m01`"
    RESHAPING = "implicit splats and truncation"
    SCALARS_SHIFT_BY_VECTORS = "`1 << v` that has as many components as `v`"
    SUFFIX_BINDS_TYPE = "`1u` that is a `uint`, and does not take on the type that is wanted"
    SPARE_COMPONENTS = "constructors that drop what is left of their last argument"

    __hash__ = object.__hash__


class Site(enum.Enum):
    """Where a qualifier stands."""

    GLOBAL = "a global variable"
    LOCAL = "a local variable"
    PARAMETER = "a parameter"
    RESULT = "a function"
    FIELD = "a field of a struct"
    BLOCK = "a block"
    BLOCK_MEMBER = "a member of a block"


class Advice(NamedTuple):
    """What to say of a word that means nothing here. No message means the usual one."""

    message: str | None = None
    hint: str | None = None


Build = Callable[["Context", Sequence[Expression], Origin], Expression]


@dataclass(frozen=True, eq=False)
class Overload:
    """One way to call a function. `build` gets arguments that have these types."""

    types: tuple[Type, ...]
    build: Build
    storages: tuple[Storage, ...] = ()
    """Empty if all parameters are `in`."""
    defaults: tuple[Expression, ...] = ()
    origin: Origin = NOWHERE


Overloads = Mapping[tuple[Type, ...], Overload]
BuiltinFunction = Callable[[], Overloads]
"""Lists a built-in's overloads. It is a function so that only those in use cost any time."""


class Dialect(ABC):
    """One version of one language."""

    title: str
    conventions: Conventions
    features: frozenset[Feature]
    types: Mapping[str, Type]
    conversions: Mapping[tuple[Scalar, Scalar], int]
    """The implicit conversions, and what each costs when overloads compete."""
    functions: Mapping[str, BuiltinFunction]
    replaceable: frozenset[str] = frozenset()
    """Built-ins that are there as a courtesy, and give way to the user's own."""
    variables: Mapping[str, Variable | Constant]
    """Predefined names. A variable is part of the program only if it is used."""
    reserved: frozenset[str] = frozenset()
    reserved_prefixes: tuple[str, ...] = ()
    qualifiers: Mapping[str, frozenset[Site]]
    layouts: frozenset[str] = frozenset()
    swizzles: tuple[str, ...] = ("xyzw", "rgba", "stpq")
    swizzle_constants = ""
    """Digits that may stand in a swizzle for themselves."""
    global_storage = Storage.GLOBAL
    """What a global variable is if no qualifier says."""
    hints: Mapping[str, Hint] = {
        "unroll": Hint.UNROLL,
        "loop": Hint.DONT_UNROLL,
        "dont_unroll": Hint.DONT_UNROLL,
        "flatten": Hint.FLATTEN,
        "branch": Hint.DONT_FLATTEN,
        "dont_flatten": Hint.DONT_FLATTEN,
    }
    literals_prefer_float = False
    """Whether `max(1, 2)` is a float."""
    runs_main = True
    """Whether a `void main()` is the entry point as it stands, with no wrapper."""

    @abstractmethod
    def entry_point(self, cx: Context) -> Signature:
        """Finds the function where a pixel starts, and if need be wraps it in a `main`."""

    def for_unit(self, unit: syntax.Unit) -> Dialect:
        """The variant that a look at the whole text calls for."""
        return self

    def spell(self, type: Type) -> str:
        return str(type)

    def explain(self, word: str) -> Advice | None:
        """Why a word that the user may know from elsewhere does not work here."""
        return None

    def remedy(self, feature: Feature) -> str | None:
        """What to do for want of a feature."""
        return None

    def call_hint(self, function: str, count: int) -> str | None:
        """What someone may mean who gives a built-in a wrong number of arguments."""
        return None

    def template(
        self, cx: Context, name: syntax.Name, arguments: Sequence[Type | Expression]
    ) -> Type:
        """The type `name<arguments>`."""
        raise cx.error(f"{self.title} has no types with arguments in `<>`", name.origin)

    def methods(self, receiver: Type) -> Mapping[str, BuiltinFunction]:
        """What can be called on a value. Each overload takes that value first."""
        return {}

    def revise_loop(self, loop: Loop) -> Loop:
        """A `for` loop as the dialect runs it."""
        return loop

    def review_unit(self, cx: Context) -> None:  # noqa: B027
        """Reports what the dialect's own rules have against the text, before it is checked."""

    def review_global(self, cx: Context, variable: Variable, qualifiers: Qualifiers) -> None:  # noqa: B027
        """Reports what the dialect's own rules have against a global variable."""

    def review_function(self, cx: Context, function: Function) -> None:  # noqa: B027
        """Reports what the dialect's own rules have against a function with no other mistakes."""
