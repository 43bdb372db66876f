"""Random programs: every pass keeps the contract and the bits, and uniform values are uniform."""

import random
import re
from collections import defaultdict

import pytest

from shaderlab import frontend
from shaderlab.ir.text import IrListing
from shaderlab.ir.uniformity import analyze
from shaderlab.ir.verifier import verify
from shaderlab.passes.pipeline import DEFAULT, PASSES, run_passes
from shaderlab.source import SourceFile
from tests.support.ir_text import PixelRun, read
from tests.support.random_programs import UNIFORMS, random_program

PIXELS = [(0, 0), (1, 2), (5, 1), (6, 7)]


def lowered(seed):
    source = random_program(seed)
    if seed % 3 == 0:
        header, _, rest = source.partition("\n")
        rest = rest.replace("  for (", "  [[unroll]] for (").replace("  if (", "  [[flatten]] if (")
        source = f"{header}\n#extension GL_EXT_control_flow_attributes : enable\n{rest}"
    return frontend.lower(frontend.analyze([SourceFile("random", source)]).ast.program)


def run(module):
    return [PixelRun(module, x, y, UNIFORMS) for x, y in PIXELS]


def picture(runs):
    return [pixel.discarded or pixel.outputs for pixel in runs]


def check_uniformity(module, runs):
    uniformity, values, exits = analyze(module), defaultdict(set), defaultdict(set)
    for pixel in runs:
        for place, value in pixel.seen.items():
            values[place].add(value)
        for place, jumps in pixel.jumps.items():
            exits[place] |= jumps
    assert all(uniformity.varies(temp) for (temp, _), seen in values.items() if len(seen) > 1)
    assert all(uniformity.leaves_apart(node) for (node, _), seen in exits.items() if len(seen) > 1)


def check_each_step(module, passes):
    verify(module)
    expected = picture(run(module))
    for step in run_passes(module, passes):
        if step.changed:
            after = step.after.module
            verify(after)
            runs = run(after)
            assert picture(runs) == expected, step.name
            if step.name in ("inline", "promote", "dce"):
                check_uniformity(after, runs)


@pytest.mark.parametrize("seed", range(12))
def test_the_default_passes(seed):
    check_each_step(lowered(seed), DEFAULT)


@pytest.mark.parametrize("seed", range(100, 106))
def test_passes_in_any_order(seed):
    check_each_step(lowered(seed), random.Random(seed).choices(list(PASSES), k=14))


@pytest.mark.parametrize("seed", range(200, 203))
def test_the_text_reads_back(seed):
    module = lowered(seed)
    for version in (module, run_passes(module).module):
        text = IrListing(version).text()
        assert IrListing(read(text)).text() == re.sub(r"  // .*", "", text)
