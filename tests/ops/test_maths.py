"""Our maths against float64. Each bound is Vulkan's, or tighter."""

import math

import numpy as np
import pytest

from shaderlab.ops import OPS, Constant, evaluate
from shaderlab.ops.numpy_backend import NUMPY
from shaderlab.types import FLOAT

RANDOM = np.random.default_rng(1)


def computed(name, *arrays):
    with np.errstate(all="ignore"):
        return OPS[name].meaning(*(NUMPY.lane(array[np.newaxis]) for array in arrays)).data[0]


def between(low, high):
    return RANDOM.uniform(low, high, 50_000).astype(np.float32)


def every_size(smallest=-120, largest=120):
    return np.exp2(between(smallest, largest))


def signed(values):
    return np.concatenate([values, -values])


def ulps(ours, exact):
    return abs(ours - exact) / np.spacing(abs(exact).astype(np.float32))


def value(name, *numbers):
    return evaluate(OPS[name], *(Constant.of(FLOAT, x) for x in numbers)).numbers[0]


@pytest.mark.parametrize(("reach", "bound"), [(100, 2e-7), (1e4, 1e-6), (2e6, 2e-4), (8e6, 0.05)])
@pytest.mark.parametrize("name", ["sin", "cos"])
def test_waves_are_accurate_into_the_millions(name, reach, bound):
    x = between(-reach, reach)
    assert abs(computed(name, x) - getattr(np, name)(x.astype(float))).max() < bound


@pytest.mark.parametrize("name", ["sin", "cos"])
def test_waves_never_leave_their_range(name):
    assert abs(computed(name, signed(every_size()))).max() <= 1


@pytest.mark.parametrize(("name", "reach"), [("exp2", 125), ("exp", 87)])
def test_exponentials(name, reach):
    x = np.concatenate([between(-reach, reach), between(-1, 1)])
    error = ulps(computed(name, x), getattr(np, name)(x.astype(float)))
    assert (error <= 3 + 2 * abs(x)).all()


@pytest.mark.parametrize("name", ["log2", "log"])
def test_logarithms(name):
    x = np.concatenate([every_size(), between(0.1, 5)])
    ours, exact = computed(name, x), getattr(np, name)(x.astype(float))
    near_one = (x >= 0.5) & (x <= 2)
    assert ulps(ours, exact)[~near_one].max() <= 3
    assert abs(ours - exact)[near_one].max() < 2**-21


@pytest.mark.parametrize(
    ("name", "exact", "x", "bound"),
    [
        ("sqrt", np.sqrt, every_size(), 0.5),
        ("inversesqrt", lambda x: x**-0.5, every_size(), 2),
        ("tan", np.tan, between(-1.5, 1.5), 8),
        ("atan", np.arctan, signed(every_size()), 16),
        ("asin", np.arcsin, signed(every_size(-20, 0)), 128),
        ("acos", np.arccos, between(-1, 1), 8),
        ("sinh", np.sinh, signed(every_size(-20, 6)), 1024),
        ("cosh", np.cosh, signed(every_size(-20, 6)), 128),
        ("tanh", np.tanh, signed(every_size()), 1024),
        ("asinh", np.arcsinh, signed(every_size(-20, 60)), 1024),
        ("acosh", np.arccosh, 1 + every_size(-4, 60), 64),
        ("atanh", np.arctanh, between(-0.99, 0.99), 1024),
    ],
)
def test_other_functions(name, exact, x, bound):
    assert ulps(computed(name, x), exact(x.astype(float))).max() <= bound


def test_atan_of_a_point():
    y, x = RANDOM.permutation(signed(every_size(-9, 9))), signed(every_size(-9, 9))
    assert ulps(computed("atan2", y, x), np.arctan2(y.astype(float), x)).max() <= 16


def test_pow_is_as_good_as_its_exponential():
    x, y = every_size(-6, 6), between(-8, 8)
    error = ulps(computed("pow", x, y), x.astype(float) ** y)
    assert (error <= 6 + 4 * abs(y * np.log2(x))).all()


def test_pow_does_not_depend_on_whether_the_power_is_known():
    x = between(-3, 3)[:64]
    for y in (0, 1, 2, 2.5, 3, 4, 5):
        in_lanes = computed("pow", x, np.append(np.full_like(x[1:], y), np.float32(9)))[:-1]
        np.testing.assert_array_equal(in_lanes, [value("pow", base, y) for base in x[:-1]])


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (("sin", 0), 0),
        (("cos", 0), 1),
        (("sin", math.pi / 2), 1),
        (("cos", math.pi), -1),
        (("exp", 0), 1),
        (("exp2", 10), 1024),
        (("exp2", 200), math.inf),
        (("exp", -math.inf), 0),
        (("log2", 8), 3),
        (("log", 1), 0),
        (("log", 0), -math.inf),
        (("log", math.inf), math.inf),
        (("pow", 0, 0.5), 0),
        (("pow", -3, 2), 9),
        (("pow", 10, 3), 1000),
        (("pow", 1, 7.5), 1),
        (("tanh", 1e9), 1),
        (("acos", 1), 0),
        (("atan2", 0, 0), 0),
    ],
)
def test_exact_values(call, expected):
    assert value(*call) == expected


@pytest.mark.parametrize(
    "call", [("sqrt", -1), ("log", -1), ("pow", -1, 0.5), ("asin", 2), ("sin", math.inf)]
)
def test_outside_the_domain_is_nan(call):
    assert math.isnan(value(*call))


@pytest.mark.parametrize("name", ["sin", "cos", "tan", "atan", "exp", "log", "tanh", "sinh"])
def test_nan_comes_through(name):
    assert math.isnan(value(name, math.nan))
