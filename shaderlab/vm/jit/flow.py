"""The basic blocks and loops of a raster program."""

from __future__ import annotations

from dataclasses import dataclass, field

from shaderlab.raster.program import Branch, Instruction, MaskAction, MaskOp, Program, When


@dataclass(eq=False)
class Run:
    """Ops `start` up to `end`, of which only the last can be a branch, or else a discard.

    After a discard, a group of which no pixel will be drawn goes straight to the end.
    """

    start: int
    end: int
    branch: Branch | None = None
    taken: Run | None = None
    following: Run | None = None
    sources: list[Run] = field(default_factory=list)
    rank: int = -1
    """Its place in reverse postorder. An edge that does not raise the rank closes a loop."""

    @property
    def targets(self) -> list[Run]:
        return [run for run in (self.taken, self.following) if run]


def runs(program: Program) -> list[Run]:
    """The reachable blocks, each before all that it leads to except round a loop.

    The first is empty, and so is the one that ends the program, which has no targets.
    """
    ops, end = program.instructions, len(program.instructions)
    wanted = {op.label for op in ops if type(op) is Branch}
    cuts = {0, end} | {program.labels[label] for label in wanted}
    cuts |= {at + 1 for at, op in enumerate(ops) if type(op) is Branch or _discards(op)}
    starts = sorted(cuts)
    found = {
        start: Run(start, stop) for start, stop in zip(starts, [*starts[1:], end], strict=True)
    }
    for run in found.values():
        if run.start == end:
            continue
        if isinstance(last := ops[run.end - 1], Branch):
            run.branch, run.taken = last, found[program.labels[last.label]]
        elif _discards(last):
            run.taken = found[end]
        jumps = run.branch and run.branch.when is When.ALWAYS
        if not jumps and run.taken is not found[run.end]:
            run.following = found[run.end]
    order = _reverse_postorder(Run(0, 0, following=found[0]))
    for rank, run in enumerate(order):
        run.rank = rank
        for target in run.targets:
            target.sources.append(run)
    return order


def _discards(op: Instruction) -> bool:
    return type(op) is MaskOp and op.action is MaskAction.DISCARD


def _reverse_postorder(first: Run) -> list[Run]:
    # Later targets are visited first, which keeps the order close to that of the listing.
    def visit(run: Run) -> tuple[Run, list[Run]]:
        return run, sorted(run.targets, key=lambda target: target.start)

    finished, seen, path = [], {first}, [visit(first)]
    while path:
        run, waiting = path[-1]
        if not waiting:
            finished.append(run)
            path.pop()
        elif (target := waiting.pop()) not in seen:
            seen.add(target)
            path.append(visit(target))
    return finished[::-1]


def loop_body(header: Run) -> set[Run]:
    """The blocks that lead round to this one, itself included; empty if no loop starts here.

    A hand-written listing can enter a loop in two places. Then the first block is among them.
    """
    waiting = [source for source in header.sources if source.rank >= header.rank]
    body = {header} if waiting else set()
    while waiting:
        if (run := waiting.pop()) not in body:
            body.add(run)
            waiting += run.sources
    return body
