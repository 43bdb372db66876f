"""The run of a batch, which is made only when a question needs it, and in the quickest way.

The interpreter starts at once, and its one run answers every question. Compiled code is tens of
times quicker, but has to be compiled first, and again for each kind of question. So a recording
rents before it buys, as the engine `"auto"` does: it interprets until that has cost what a compile
would, and only then turns to `compiled`. The answers are the same either way.
"""

from __future__ import annotations

import math
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from weakref import WeakKeyDictionary

import numpy as np

from shaderlab.debugger.recording.bitmaps import Mask
from shaderlab.debugger.recording.compiled import tallies, warps
from shaderlab.debugger.recording.compiled.leap import Leap
from shaderlab.debugger.recording.compiled.survey import Survey
from shaderlab.debugger.recording.flow import Flow, Indices
from shaderlab.debugger.recording.history import History
from shaderlab.debugger.recording.layout import LaneLayout
from shaderlab.debugger.recording.masks import MaskKind, TracedMachine
from shaderlab.debugger.recording.parts import PartLayout, lanes_are_independent
from shaderlab.debugger.recording.recorder import Recorder, too_heavy
from shaderlab.debugger.recording.replay import Checkpoint, Replay
from shaderlab.ops.lanes import Lane
from shaderlab.raster.program import Program, Slots
from shaderlab.source import RenderError
from shaderlab.vm import jit
from shaderlab.vm.batch import Batch, Tile, Words
from shaderlab.vm.budget import OutOfWorkError
from shaderlab.vm.loops import loops
from shaderlab.vm.prices import prices

# In nominal seconds. Only speed depends on these.
_EACH_COMPILE, _EACH_OP_COMPILED = 0.1, 50e-6
_MOST_RENT = 0.2
"""A run that is not over by then is seldom nearly over, however long its compile will take."""
_EACH_LAUNCH = 0.03
_JIT_SPEEDUP = 20

_PROBE_SLOWNESS = 8
"""A program with probes, and not optimised, gets this many times `timeout`."""

_surveys: WeakKeyDictionary[Program, Survey] = WeakKeyDictionary()
_leaps: WeakKeyDictionary[Program, Leap] = WeakKeyDictionary()
"""Their compiled code serves each later trace of the program, as when a slider is moved."""


class Recording:
    """It takes what a `Recorder` does. Any thread may ask it."""

    def __init__(
        self,
        program: Program,
        layout: LaneLayout,
        timeout: float | None,
        budget: float | None = None,
        check_ends: Callable[[], object] | None = None,
    ) -> None:
        self.program, self.layout, self.timeout = program, layout, timeout
        self._check_ends = check_ends
        self._new_recorder = partial(Recorder, program, layout, timeout, budget, check_ends)
        self._recorder = self._new_recorder()
        self._failure: RenderError | None = None
        self._can_compile = (
            bool(loops(program))
            and lanes_are_independent(program, layout.batch)
            and jit.is_available()
        )
        self._lock = threading.RLock()
        self._history: History | None = None
        self._replay: Replay | None = None
        """Of the whole flow, once that is known."""

    def of_part(self, layout: PartLayout) -> Recording:
        """The run of a few of the lanes by themselves."""
        return Recording(self.program, layout, self.timeout)

    @property
    def has_flow(self) -> bool:
        return self._replay is not None

    @property
    def has_history(self) -> bool:
        return self._history is not None

    @property
    def history(self) -> History:
        """Every mask at every step, which takes the interpreter's whole run."""
        if self._history is None:
            self.record(math.inf)
        assert self._history is not None
        return self._history

    @property
    def spent(self) -> float:
        """By the interpreter so far, in nominal seconds."""
        return self._recorder.spent

    @property
    def is_settled(self) -> bool:
        """Whether asking for the `history` will give it, or fail, at once."""
        return self._history is not None or self._failure is not None

    @property
    def start(self) -> TracedMachine:
        return self._recorder.checkpoints.before(0)[1].copy()

    @property
    def end(self) -> TracedMachine:
        """The machine when all is done."""
        replay = self.replay
        return self._recorder.machine if self._history else replay.seek(replay.flow.steps)

    def record(self, work: float) -> None:
        """Take the interpreter's run on by about so much work."""
        with self._lock:
            if self._history:
                return
            if self._failure:
                raise self._failure.with_traceback(None)
            try:
                self._recorder.run(until=self.spent + work)
            except RenderError as error:
                self._failure = error
                raise
            except BaseException:  # Ctrl-C may have left it in the middle of an op.
                self._recorder = self._new_recorder()
                raise
            if self._recorder.machine.finished:
                history = self._recorder.history()
                self._replay, self._history = self._replay_of(history), history

    @property
    def replay(self) -> Replay:
        """Its `flow` is that of the whole run."""
        if self._replay is None:
            with self._lock:
                if self._replay is None and self.is_heavy():
                    self._replay = self._replay_of(self._survey())
        assert self._replay is not None
        return self._replay

    def further(self) -> Replay:
        """A replay of the start of the run. Each call goes about twice as far as the last."""
        with self._lock:
            if self._replay is None and self.spent < self._rent():
                self.record(self.spent)
                return self._replay or self._replay_of(self._recorder.history())
            return self.replay

    def is_heavy(self) -> bool:
        """Whether answers come from compiled code. If not, there is now a `history`."""
        if self._replay is None:
            with self._lock:
                if (left := self._rent() - self.spent) > 0:
                    self.record(left)
        return self._history is None

    def _rent(self) -> float:
        if not self._can_compile:
            return math.inf
        # Stopping well within the budget leaves the verdict on that to `history` alone.
        price = _price_of_compiling(self.program, _surveys)
        return min(price, _MOST_RENT, self._recorder.most_work / 4)

    def _replay_of(self, flow: Flow) -> Replay:
        shortcut = None
        if self._can_compile and not isinstance(flow, History):  # That has checkpoints all along.
            shortcut = _Shortcut(flow, self.layout.batch)
        return Replay(flow, self.layout.batch, self._recorder.checkpoints, shortcut)

    def _survey(self) -> Flow:
        if self.program not in _surveys:
            _surveys[self.program] = Survey(self.program)
        with self._compiled() as timeout:
            flow = _surveys[self.program].flow(self.program, self.layout, timeout)
        if flow is None:
            raise self._too_heavy()
        return flow

    @contextmanager
    def _compiled(self) -> Iterator[float | None]:
        """Gives the timeout for a program with probes."""
        try:
            yield self.timeout and self.timeout * _PROBE_SLOWNESS
        except OutOfWorkError:
            raise self._too_heavy() from None

    def _too_heavy(self) -> OutOfWorkError:
        if self._check_ends:
            self._check_ends()  # If the engines cannot run it either, their error stands.
        return too_heavy(self.layout)

    # Questions about all the lanes

    def masks(self, step: int) -> list[Mask]:
        """One for each `MaskKind`."""
        replay = self.replay
        step = replay.flow.checked_step(step)
        if history := self._history:
            return [history.mask(step, kind) for kind in MaskKind]
        machine = replay.seek(step)
        return list(map(machine.grid, machine.masks()))

    def count(self, tallied: Sequence[Sequence[int]]) -> Iterator[Indices]:
        """For each list of positions: how often each lane is active on coming to one of them."""
        if not tallied:
            return
        if not self.is_heavy():
            history = self.history
            for positions in tallied:
                steps, found = history.arrivals(positions)
                yield history.count(steps.repeat(np.bincount(np.array(positions, np.int64))[found]))
            return
        with self._compiled() as timeout:
            counts = tallies.count(self.program, self.layout.batch, tallied, timeout)
        yield from counts

    def can_count_by_group(self, lanes: tuple[int, int]) -> bool:
        return self._can_compile and warps.can_count(self.program, self.layout.batch, lanes)

    def count_by_group(self, lanes: tuple[int, int]) -> tuple[Words, Indices]:
        """See `warps.count`. It is for a run that `is_heavy`."""
        with self._compiled() as timeout:
            return warps.count(self.program, self.layout.batch, lanes, timeout)

    def last_values(
        self, places: Mapping[int, Sequence[Slots]], is_after: bool
    ) -> tuple[list[Lane], Mask]:
        """See `tallies.last_values`. It is for a run that `is_heavy`."""
        with self._compiled() as timeout:
            return tallies.last_values(self.program, self.layout.batch, places, is_after, timeout)


class _Shortcut:
    """Leaps, where that is quicker than to interpret."""

    def __init__(self, flow: Flow, batch: Batch) -> None:
        self._flow, self._batch = flow, batch
        each = prices(flow.program, batch)
        self._fixed = np.array([price.fixed for price in each])
        self._per_lane = np.array([price.per_lane for price in each])

    def __call__(self, start: int, end: int, tile: Tile) -> Checkpoint | None:
        if end <= start:
            return None
        flow, program = self._flow, self._flow.program
        for_lanes = self._per_lane * tile.width * tile.height
        interpreting = (self._fixed + for_lanes)[flow.path[start:end]].sum()
        leaping = _price_of_compiling(program, _leaps)
        if (
            interpreting < leaping
            or interpreting < leaping + for_lanes[flow.path[:end]].sum() / _JIT_SPEEDUP
        ):
            return None
        if program not in _leaps:
            _leaps[program] = Leap(program)
        step = _leaps[program].last_stop(flow, start, end)
        return None if step is None else (step, _leaps[program].to(step, flow, self._batch, tile))


def _price_of_compiling(program: Program, compiled: Mapping[Program, object]) -> float:
    if program in compiled:
        return _EACH_LAUNCH
    return _EACH_COMPILE + _EACH_OP_COMPILED * len(program.instructions)
