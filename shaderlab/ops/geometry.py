"""The built-ins on whole vectors and matrices.

The languages leave the order of a sum open, but hash functions magnify its last bit into the whole
picture. We add in the order that Mesa does.
"""

import operator
from collections.abc import Iterable, Sequence
from functools import partial, reduce
from itertools import product

from shaderlab.ops.lanes import Lane, select
from shaderlab.ops.table import Overload, Reach, op
from shaderlab.types import FLOAT, Matrix, Vector

Vec = Sequence[Lane]
Mat = Sequence[Vec]

whole = partial(op, reach=Reach.VALUE)
_SIZES = (2, 3, 4)
_MATRICES = [Matrix(columns, rows) for columns, rows in product(_SIZES, _SIZES)]
_SQUARE = [Matrix(size, size) for size in _SIZES]


@whole("V -> bool", name="any", b="Any")
def any_true(v: Vec) -> Lane:
    """True if some component is true."""
    return reduce(operator.or_, v)


@whole("V -> bool", name="all", b="All")
def all_true(v: Vec) -> Lane:
    """True if every component is true."""
    return reduce(operator.and_, v)


def _sum_of_products(a: Vec, b: Vec) -> Lane:
    return reduce(operator.add, [x * y for x, y in zip(a, b, strict=True)])


@whole("T T -> float", commutative=True, f="Dot")
def dot(a: Vec, b: Vec) -> Lane:
    """Multiplies two vectors component by component, and adds up the products."""
    return _sum_of_products(a[::-1], b[::-1])


@whole("T -> float", f="GLSL.Length")
def length(v: Vec) -> Lane:
    """The length of a vector: `sqrt(dot(v, v))`."""
    return abs(v[0]) if len(v) == 1 else dot(v, v).sqrt()


@whole("T T -> float", f="GLSL.Distance")
def distance(a: Vec, b: Vec) -> Lane:
    """The distance between two points: `length(a - b)`."""
    return length(list(map(operator.sub, a, b)))


@whole("T -> T", f="GLSL.Normalize")
def normalize(v: Vec) -> Vec:
    """The vector of length 1 in the same direction; a zero vector gives NaN."""
    scale = 1.0 / length(v)
    return [x * scale for x in v]


@whole("vec3 vec3 -> vec3", f="GLSL.Cross")
def cross(a: Vec, b: Vec) -> Vec:
    """The vector at right angles to two others."""
    return [a[i] * b[j] - a[j] * b[i] for i, j in ((1, 2), (2, 0), (0, 1))]


@whole("T T T -> T", f="GLSL.FaceForward")
def faceforward(normal: Vec, incident: Vec, reference: Vec) -> Vec:
    """Turns a normal round unless the reference normal faces the incoming ray."""
    faces = dot(reference, incident) < 0.0
    return [select(faces, n, -n) for n in normal]


@whole("T T -> T", f="GLSL.Reflect")
def reflect(incident: Vec, normal: Vec) -> Vec:
    """The direction of a ray after it bounces off a surface."""
    twice = 2.0 * dot(normal, incident)
    return [i - twice * n for i, n in zip(incident, normal, strict=True)]


@whole("T T float -> T", f="GLSL.Refract")
def refract(incident: Vec, normal: Vec, ratio: Vec) -> Vec:
    """The direction of a ray after it bends at a surface, or zero if it cannot get through."""
    eta, cosine = ratio[0], dot(normal, incident)
    k = 1.0 - eta * eta * (1.0 - cosine * cosine)
    bend = eta * cosine + k.max(0.0).sqrt()
    return [select(k < 0.0, 0.0, eta * i - bend * n) for i, n in zip(incident, normal, strict=True)]


@whole(lambda: (((m,), Matrix(m.rows, m.columns)) for m in _MATRICES), f="Transpose")
def transpose(m: Mat) -> Mat:
    """Swaps a matrix's rows and columns."""
    return list(zip(*m, strict=True))


@whole(
    lambda: (((m, Vector(FLOAT, m.columns)), m.column) for m in _MATRICES),
    builtin=False,
    f="MatrixTimesVector",
)
def matrix_times_vector(m: Mat, v: Vec) -> Vec:
    """Transforms a column vector: each component is a row of the matrix dotted with it."""
    return [_sum_of_products(row, v) for row in transpose(m)]


@whole(
    lambda: (((m.column, m), Vector(FLOAT, m.columns)) for m in _MATRICES),
    builtin=False,
    f="VectorTimesMatrix",
)
def vector_times_matrix(v: Vec, m: Mat) -> Vec:
    """Transforms a row vector: each component is the vector dotted with a column."""
    return [dot(v, column) for column in m]


def _matrix_products() -> Iterable[Overload]:
    for left, columns in product(_MATRICES, _SIZES):
        yield (left, Matrix(columns, left.columns)), Matrix(columns, left.rows)


@whole(_matrix_products, builtin=False, f="MatrixTimesMatrix")
def matrix_times_matrix(a: Mat, b: Mat) -> Mat:
    """The matrix that does the second transformation and then the first."""
    return [matrix_times_vector(a, column) for column in b]


@whole(lambda: (((m.column, Vector(FLOAT, m.columns)), m) for m in _MATRICES), f="OuterProduct")
def outer_product(column: Vec, row: Vec) -> Mat:
    """The matrix of every product of a component of one vector with one of the other."""
    return [[c * r for c in column] for r in row]


@whole(lambda: (((m,), FLOAT) for m in _SQUARE), f="GLSL.Determinant")
def determinant(m: Mat) -> Lane:
    """The factor by which a matrix scales areas or volumes."""
    if len(m) == 1:
        return m[0][0]
    return dot(m[0], [_cofactor(m, 0, row) for row in range(len(m))])


def _cofactor(m: Mat, column: int, row: int) -> Lane:
    minor = determinant([[*v[:row], *v[row + 1 :]] for c, v in enumerate(m) if c != column])
    return -minor if (column + row) % 2 else minor


@whole(lambda: (((m,), m) for m in _SQUARE), f="GLSL.MatrixInverse")
def inverse(m: Mat) -> Mat:
    """The matrix that undoes this one."""
    cofactors = [[_cofactor(m, column, row) for row in range(len(m))] for column in range(len(m))]
    scale = 1.0 / dot(m[0], cofactors[0])
    return [[x * scale for x in column] for column in transpose(cofactors)]
