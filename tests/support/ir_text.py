"""Writes IR by hand for tests, and runs it for one pixel at a time, with no help from `raster`."""

import textwrap
from collections import defaultdict

from shaderlab.ir import nodes as ir
from shaderlab.ir.reader import read_ir
from shaderlab.ir.text import IrListing
from shaderlab.ir.verifier import verify
from shaderlab.ops import Constant, evaluate
from shaderlab.passes.pipeline import run_passes
from shaderlab.source import SourceFile
from shaderlab.types import VEC4, member_count, member_offset, member_type

PRELUDE = """\
struct Pair {first: float, rest: float[2]}
uniform u: float
uniform n: int
uniform tex: sampler2D
input x: float
input v: vec4
output o: float
output color: vec4
"""


def read(text):
    return read_ir(SourceFile("test.ir", textwrap.dedent(text)))


def module_of(body, before=""):
    """A module with the usual variables, then `before`, then `main` with this body."""
    return read(f"{PRELUDE}{textwrap.dedent(before)}function main() {{\n{body}\n}}\n")


def body_of(module):
    text = IrListing(module).text().partition("function main() {\n")[2].removesuffix("}\n")
    return textwrap.dedent(text.removesuffix("  return\n"))


def check_pass(names, body, expected, before=""):
    """Run some passes on `main`, compare the text of the result, and return the reasons given."""
    passes = run_passes(module_of(body, before), names.split())
    for step in passes:
        verify(step.after.module)
    assert body_of(passes.module) == textwrap.dedent(expected).lstrip("\n")
    return [reason.text for step in passes for reason in step.reasons]


def check_unchanged(names, body, before=""):
    module = module_of(body, before)
    passes = run_passes(module, names.split())
    assert passes.module is module, passes.text()
    return [reason.text for step in passes for reason in step.reasons]


class PixelRun:
    """Runs a module without textures or derivatives. `given` has numbers for variables, by name.

    `seen[temp, trips]` is the value that a temp had, in the given trip of each loop around it.
    """

    def __init__(self, module, x, y, given):
        self.functions = {function.name: function for function in module.functions}
        self.values, self.memory, self.seen, self.trips = {}, {}, {}, ()
        self.jumps = defaultdict(set)
        self.discarded = False
        for variable in module.variables:
            value = variable.initializer or Constant.zero(variable.type)
            if variable.builtin is ir.Builtin.FRAG_COORD:
                value = Constant.of(VEC4, (x + 0.5, y + 0.5, 0, 1))
            elif variable.name in given:
                value = Constant.of(variable.type, given[variable.name])
            self.memory[variable] = value
        self.region(module.entry.body, ())
        outputs = [v for v in module.variables if v.storage is ir.Storage.OUTPUT]
        self.outputs = [str(self.memory[output].numbers) for output in outputs]

    def define(self, temps, values):
        for temp, value in zip(temps, values, strict=True):
            self.values[temp] = self.seen[temp, self.trips] = value

    def region(self, region, parameters):
        """Returns the jump that ended the region, and what it carried."""
        self.define(region.parameters, parameters)
        for node in region.nodes:
            args = [self.values[arg] if isinstance(arg, ir.Temp) else arg for arg in node.args]
            if isinstance(node, ir.Terminator):
                assert not isinstance(node, ir.Unreachable)
                return node, args
            if isinstance(node, ir.BreakUnless) and not args[0].bits[0]:
                return node, args[1:]
            jump, values = self.structure(node, args) if node.regions else (None, None)
            if jump:
                return jump, values
            self.define(node.results, values if node.regions else self.simple(node, args))
        raise AssertionError("a region has no end")

    def structure(self, node, args):
        if isinstance(node, ir.If):
            jump, values = self.region(node.then if args[0].bits[0] else node.otherwise, ())
            return None if isinstance(jump, ir.Yield) else jump, values
        if isinstance(node, ir.Inlined):
            jump, values = self.region(node.body, ())
            self.jumps[node, self.trips].add(jump)
            return None, values
        jump, values = (self.loop if isinstance(node, ir.Loop) else self.switch)(node, args)
        is_own = isinstance(jump, ir.Break | ir.BreakUnless) and jump.target is node.label
        return None if is_own else jump, values

    def loop(self, node, values):
        outer = self.trips
        for trip in range(10_000):
            self.trips = (*outer, trip)
            jump, values = self.region(node.body, values)
            if isinstance(jump, ir.Yield | ir.Continue):
                jump, values = self.region(node.continuing, values)
            if not isinstance(jump, ir.Yield):
                self.trips = outer
                if not isinstance(jump, ir.Return):
                    self.jumps[node, outer].add((jump, trip))
                return jump, values
        raise AssertionError("a loop does not end")

    def switch(self, node, args):
        selector, *values = args
        starts = [n for n, case in enumerate(node.cases) if selector.bits[0] in case.values]
        starts += [n for n, case in enumerate(node.cases) if case.is_default]
        for case in node.cases[starts[0] :] if starts else ():
            jump, values = self.region(case.body, values)
            if not isinstance(jump, ir.Yield):
                return jump, values
        return None, values

    def simple(self, node, args):
        bits = [word for arg in args for word in arg.bits]
        match node:
            case ir.Compute():
                return [evaluate(node.op, *args)]
            case ir.Construct(results=(result,)):
                return [Constant(result.type, tuple(bits * (result.type.slots // len(bits))))]
            case ir.Shuffle(results=(result,)):
                return [Constant(result.type, tuple(bits[pick] for pick in node.picks))]
            case ir.Extract():
                return [_read(args[0], args[1:])]
            case ir.Insert():
                return [_written(args[0], args[1], args[2:])]
            case ir.Load():
                return [_read(self.memory[node.variable], args)]
            case ir.Store():
                old = self.memory[node.variable]
                self.memory[node.variable] = _written(old, args[0], args[1:], node.swizzle)
            case ir.Declare():
                self.memory[node.variable] = args[0] if args else Constant.zero(node.variable.type)
            case ir.Discard():
                self.discarded = True
            case ir.Call():
                return self.call(self.functions[node.function], iter(args))
        return []

    def call(self, function, args):
        for parameter in function.parameters:
            is_out = parameter.storage is ir.Storage.OUT
            self.memory[parameter] = Constant.zero(parameter.type) if is_out else next(args)
        _, returned = self.region(function.body, ())
        outputs = [p for p in function.parameters if p.storage is not ir.Storage.IN]
        return [*returned, *map(self.memory.get, outputs)]


def _locate(type, path):
    start = 0
    for index in path:
        number = min(index.bits[0], member_count(type) - 1)
        type, start = member_type(type, number), start + member_offset(type, number)
    return type, start


def _read(whole, path):
    type, start = _locate(whole.type, path)
    return Constant(type, whole.bits[start : start + type.slots])


def _written(whole, member, path, swizzle=()):
    bits, (type, start) = list(whole.bits), _locate(whole.type, path)
    for offset, word in zip(swizzle or range(type.slots), member.bits, strict=True):
        bits[start + offset] = word
    return Constant(whole.type, tuple(bits))
