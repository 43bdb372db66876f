import json
import runpy
from pathlib import Path

import pytest

from shaderlab.ops import OPS
from shaderlab.spirv import grammar

TOOL = runpy.run_path(str(Path(__file__).parents[2] / "tools" / "spirv_grammar.py"))


@pytest.mark.skipif(not TOOL["HEADERS"].is_dir(), reason="spirv-headers is not installed")
def test_the_tables_are_up_to_date():
    kept, made = json.loads(TOOL["TARGET"].read_bytes()), TOOL["tables"](TOOL["HEADERS"])
    if made["version"] != kept["version"]:
        pytest.skip(f"spirv-headers has the grammar {made['version']}, not {kept['version']}")
    assert kept == made


def test_every_op_names_a_real_instruction():
    known = {"", *grammar.opcode_names()}
    known |= {f"GLSL.{name}" for name in grammar.extended_numbers(grammar.GLSL)}
    assert {name for op in OPS.values() for name in op.spirv.values()} <= known


def test_a_mask_lists_its_bits_with_their_operands():
    members = grammar.enum("ImageOperands").members(0b1100)
    assert [(name, len(kinds)) for name, _, kinds in members] == [("Grad", 2), ("ConstOffset", 1)]
