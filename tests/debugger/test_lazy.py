"""A pixel that runs alone, and compiled code, both say what the whole picture's recording says."""

import contextlib
import functools
import math
import os
from dataclasses import astuple

import numpy as np
import pytest

import shaderlab
from shaderlab import RenderError
from shaderlab.debugger import TooHeavyError
from shaderlab.debugger.queries import own_run
from shaderlab.debugger.recording import recorder, recording, replay
from shaderlab.debugger.recording.compiled import survey
from tests.support.random_programs import UNIFORMS, random_program
from tests.support.traces import traced

SEEDS = range(*map(int, os.environ.get("SHADERLAB_SEEDS", "0:3").split(":")))
WIDTH, HEIGHT = 11, 5

same = np.testing.assert_array_equal


@contextlib.contextmanager
def always_compiling():
    with pytest.MonkeyPatch.context() as patch:
        for price in ("_EACH_COMPILE", "_EACH_OP_COMPILED", "_EACH_LAUNCH"):
            patch.setattr(recording, price, 0)
        patch.setattr(recording, "_JIT_SPEEDUP", math.inf)
        patch.setattr(replay, "_RUNGS", (2, 0))
        yield


@functools.cache
def shader_for(seed):
    sources = (random_program(number) for number in range(100 * seed, 100 * seed + 100))
    return shaderlab.compile(next(each for each in sources if each.count("for (") > 1))


def trace_of(seed):
    return shader_for(seed).trace(WIDTH, HEIGHT, uniforms=UNIFORMS, optimize=seed % 5 == 4)


def in_the_whole_picture(trace, x, y):
    """A cursor that reads its lane of the whole recording, as a kernel's does."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(own_run, "lanes_are_independent", lambda program, batch: False)
        return trace.pixel(x, y)


def walk(pixel, seed, moves):
    """All that is seen on a random walk. What an idle lane holds at the end is only leftovers."""
    dice, seen = np.random.default_rng(seed), []
    lines = sorted(set(pixel.trace.lines.places), key=repr)
    lines = [lines[n].line for n in dice.integers(len(lines), size=3)]
    pixel.add_breakpoint(lines[0])
    for move in dice.choice(
        ["step_into", "step_over", "step_out", "step_op", "run", "goto"], moves
    ):
        if move == "goto":
            pixel.goto(int(dice.integers(pixel.trace.steps)))
        else:
            getattr(pixel, move)(back=dice.random() < 0.4)
        cause = pixel.why_off()
        seen += [move, pixel.instant, pixel.origin, pixel.active, cause and tuple(cause)]
        if pixel.trace.counts_statements and pixel.step < pixel.trace.steps - 1:
            seen += [pixel.call_stack, repr(pixel.readings())]
    for line in lines:
        cause = pixel.why_off(line)
        seen += [pixel.executions(line), cause and tuple(cause)]
        with contextlib.suppress(RenderError):
            seen.append(pixel.history("hash", line).tolist())
    nan = pixel.first_nan("any")
    return [*seen, list(pixel.visits), nan and (str(nan), nan.step, nan.where.tolist())]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_pixel_alone_is_the_pixel_in_the_picture(seed, monkeypatch):
    monkeypatch.setattr(recorder, "_WORK_PER_CHECKPOINT", 0.001)  # Its run grows by small pieces.
    trace = trace_of(seed).record()
    for x, y in [(3, 1), (10, 4)]:
        assert walk(trace.pixel(x, y), seed, 40) == walk(
            in_the_whole_picture(trace, x, y), seed, 40
        )
        same(trace.pixel(x, y).color, trace.pixels[HEIGHT - 1 - y, x])


@pytest.mark.parametrize("seed", SEEDS)
def test_compiled_code_answers_as_the_recording_does(seed):
    whole, dice = trace_of(seed).record(), np.random.default_rng(seed)
    expected = walk(in_the_whole_picture(whole, 6, 3), seed, 20)
    with always_compiling():
        lazy = trace_of(seed)
        for part in ("path", "labels", "has_work"):
            same(getattr(lazy.flow, part), getattr(whole.flow, part))
        for step in dice.integers(whole.steps, size=12).tolist():
            same(astuple(lazy.masks(step)), astuple(whole.masks(step)))
            same(lazy.states(step), whole.states(step))
            for name in list(whole.names(step=step))[-3:]:
                assert repr(lazy.value(name, step).data) == repr(whole.value(name, step).data)
        stop = dice.choice(np.array(whole.stops(), object))
        line = stop[1].line
        same(lazy.executions(line), whole.executions(line))
        for name in list(whole.names(line))[-1:]:
            assert repr(lazy.variable(name, line)) == repr(whole.variable(name, line))
        same(lazy.pixel_cost(), whole.pixel_cost())
        same(lazy.pixels, whole.pixels)
        assert walk(lazy.pixel(6, 3), seed, 20) == expected
        ours, theirs = lazy.diagram(9, 4, (3, 2)), whole.diagram(9, 4, (3, 2))
        same(ours.positions, theirs.positions)
        is_busy = (theirs.states == shaderlab.debugger.LaneState.ACTIVE).any(axis=0)
        same(ours.steps[is_busy], theirs.steps[is_busy])
        same(ours.states, theirs.states)
        assert not lazy.recording.has_history


HEAVY = """float sum = 0.0;
for (int i = 0; i < 300; i++)
    for (int j = 0; j < x + y; j++)
        sum += 1.0;
o = vec4(sum);"""


def test_stepping_a_pixel_runs_neither_the_picture_nor_all_of_the_pixel():
    trace = traced(HEAVY, size=(480, 270))
    pixel = trace.pixel(400, 200)
    pixel.add_breakpoint("sum += 1", "j == 3")
    assert pixel.run().step_over(back=True).step_over().variables["sum"] == 3
    assert (pixel.line, pixel.active, pixel.why_off()) == (7, True, None)
    assert not trace.recording.has_flow and not pixel._own.flow.is_complete


def test_what_is_too_heavy_to_record_still_has_masks_counts_and_values():
    trace = traced(HEAVY, size=(16, 8), timeout=0.01)
    rounds = np.add.outer(np.arange(8)[::-1], np.arange(16))
    step = trace.find("sum += 1", -3)
    same(trace.masks(step).active, rounds >= 20)
    same(trace.value("sum", step).data[rounds >= 20], 299 * rounds[rounds >= 20] + 19)
    same(trace.executions("sum += 1"), 300 * rounds)
    same(trace.variable("sum", "o = "), 300 * rounds)
    assert "has left the loop" in str(trace.pixel(1, 1).goto(step).why_off())
    with pytest.raises(TooHeavyError):
        trace.cost()


def test_a_survey_makes_room_for_a_long_loop_and_refuses_too_many_steps(monkeypatch):
    monkeypatch.setattr(survey, "_FIRST_WORDS", 20)
    body = HEAVY.replace("300", "5")
    with always_compiling():
        same(traced(body).flow.path, traced(body).record().flow.path)
        monkeypatch.setattr(survey, "MOST_STEPS", 100)
        with pytest.raises(TooHeavyError):
            traced(body).find("o = ")


def test_a_discarded_pixel_runs_on_in_compiled_code_too():
    body = f"if (x < 40) discard;\n{HEAVY.replace('300', '2')}"
    whole = traced(body, size=(42, 2)).record()
    with always_compiling():
        lazy = traced(body, size=(42, 2))
        same(lazy.executions("sum += 1"), whole.executions("sum += 1"))
        same(astuple(lazy.masks(lazy.steps - 1)), astuple(whole.masks(whole.steps - 1)))


def test_a_recording_that_is_interrupted_can_be_asked_again(monkeypatch):
    def interrupt(machine, op):
        raise KeyboardInterrupt

    body = HEAVY.replace("300", "2")
    trace = traced(body)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(recorder.TracedMachine, "takes", interrupt)
        trace.record()
    same(trace.flow.path, traced(body).flow.path)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("lanes", [(8, 4), (2, 2), (4, 8)])
def test_compiled_code_counts_the_same_cycles(seed, lanes):
    recorded = trace_of(seed).record().timing(lanes)
    with always_compiling():
        trace = trace_of(seed)
        compiled = trace.timing(lanes)
    assert not trace.recording.has_history
    same(compiled.by_op, recorded.by_op)
    same(compiled.cycles_map, recorded.cycles_map)
