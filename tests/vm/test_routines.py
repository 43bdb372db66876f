"""Routines: their loops and branches, and that they stay inside their arrays."""

import numpy as np
import pytest

from shaderlab.ops.lanes import select
from shaderlab.types import FLOAT, INT
from shaderlab.vm.jit.llvm.addresses import address
from shaderlab.vm.jit.routines import routine


@routine()
def collatz(code, task, numbers, steps):
    number = code.variable(numbers[task])
    for step in code.count(0, 1000):
        code.leave_if(number.value.eq(1))
        number.value = select((number.value & 1).eq(1), 3 * number.value + 1, number.value >> 1)
        steps[task] = step + 1


def test_every_task_runs_its_own_loop_on_whichever_core():
    numbers, steps = np.tile(np.array([1, 2, 3, 27], np.int32), 5000), np.zeros(20_000, np.int32)
    collatz.run(len(numbers), numbers, steps, cycles=10**9)
    assert (steps.reshape(-1, 4) == [0, 1, 7, 111]).all()


@routine(4, 2)
def rotate_and_scale(code, task, picture, x, y, factor):
    words = picture.read(x, y, FLOAT)
    picture.write(x, y, [word * factor for word in (*words[1:], words[0])])


@pytest.mark.parametrize("words", [1, 4])
@pytest.mark.parametrize(("x", "y"), [(0, 0), (1, 1), (3, 0), (0, 2), (-2, -1), (900, 900)])
def test_a_block_touches_only_what_is_inside_its_grid(words, x, y):
    memory = np.arange(7 * 9 * words, dtype=np.float32).reshape(7, 9, words)
    expected, part = memory.copy(), np.s_[4:1:-1, 2:7]
    block = expected[part][max(y, 0) : y + 2, max(x, 0) : x + 4]
    block[:] = np.roll(block, -1, axis=2) * 1.5
    rotate_and_scale.run(1, memory[part], x, y, np.float32(1.5))
    np.testing.assert_array_equal(memory, expected)


@routine(8, 1)
def look_up(code, task, indices, table, found):
    (index,) = indices.read(task, task, INT)
    found.write(task, task, table.gather(index, 4))
    table.put(1000, [code.integer(-1)] * 4)


def test_the_indices_of_a_buffer_clamp():
    memory, found = np.arange(16, dtype=np.int32), np.zeros((1, 8, 4), np.int32)
    look_up.run(1, np.array([[2, 0, 1, 3, -1, 2**30, 0, 1]], np.int32), memory[:12], found)
    assert found[0, :, 1].tolist() == [9, 1, 5, 9, 9, 9, 1, 5]
    assert memory[7:13].tolist() == [7, -1, -1, -1, -1, 12]


@routine(4, 2)
def count_blocks(code, task, picture, is_strict, found):
    count = code.variable(0)
    for x in code.count(0, picture.columns, 4):
        (value,) = picture.read(x, task, INT)
        with code.when(value > 5 if is_strict else value >= 5):
            found[count.value] = code.to_bits(value >= 5)
            count.value += 1


@pytest.mark.parametrize(
    ("is_strict", "bits"), [(True, [0b1000_0001, 0]), (False, [2, 0b1000_0001])]
)
def test_a_branch_is_taken_if_any_lane_asks_and_each_setting_has_its_code(is_strict, bits):
    picture, found = np.zeros((2, 12), np.int32), np.zeros(2, np.int32)
    picture[0, 1], picture[0, 8], picture[1, 11] = 5, 5, 6
    count_blocks.run(1, picture, is_strict, found)
    assert found.tolist() == bits


def test_an_address_is_the_one_that_numpy_gives():
    words = np.zeros((6, 8), np.uint32)
    views = [
        words,
        words[2:, 3:],
        words[::-1],
        words.view(np.uint8),
        np.broadcast_to(words, (2, 6, 8)),
    ]
    assert [address(view) for view in views] == [view.ctypes.data for view in views]
