import pytest

import shaderlab
from shaderlab.ir import nodes as ir
from shaderlab.ir.verifier import verify
from shaderlab.ir.walk import walk
from shaderlab.passes.pipeline import run_passes
from tests.support.ir_text import PixelRun, check_pass, check_unchanged, module_of


def counted(limit, body="store o = %f", hint=""):
    return f"""
        loop {hint} (%i = 0) {{
          %more = lt %i, {limit}
          break unless %more
          %f = toFloat %i
          {body}
          yield %i
        }} continuing (%j: int) {{
          %next = add %j, 1
          yield %next
        }}
        """


def test_a_tiny_loop_is_written_out():
    check_pass("unroll", counted(2), "store o = 0.0\nstore o = 1.0\n")
    check_pass("unroll", counted(0) + "discard", "discard\n")


def test_a_test_at_the_end_and_a_result():
    check_pass(
        "unroll",
        """
        %r: float = loop (%a = 1.0) {
          discard
          yield %a
        } continuing (%b: float) {
          %c = mul %b, 3.0
          %more = lt %c, 5.0
          break %c unless %more
          yield %c
        }
        store o = %r
        """,
        "discard\ndiscard\nstore o = 9.0\n",
    )


def test_attributes_overrule_the_size():
    check_unchanged("unroll", counted(40))
    check_unchanged("unroll", counted(2, hint="dont_unroll"))
    stores = "".join(f"store o = {n}.0\n" for n in range(40))
    check_pass("unroll", counted(40, hint="unroll"), stores)


@pytest.mark.parametrize("limit", ["%n", "1000000000"])
def test_a_request_that_cannot_be_met_is_explained(limit):
    (reason,) = check_unchanged("unroll", "%n = load n" + counted(limit, hint="unroll"))
    assert "too many, or are not constant" in reason


def test_a_counter_that_indexes_an_array_frees_it_from_memory():
    body = f"var a: float[12]\n{counted(12, 'store a[%i] = %f')}%r = load a[11]\nstore o = %r"
    check_pass("unroll split promote", body, "store o = 11.0\n")


JUMPS = """
    %x = load x
    %skip = eq %x, %f
    if %skip { continue %i }
    %old = load o
    %new = add %old, %f
    store o = %new
    %stop = gt %new, %x
    if %stop { break }
"""


@pytest.mark.parametrize("x", [0, 1, 2, 3, 50])
def test_breaks_and_continues_survive_a_requested_unrolling(x):
    module = module_of(counted(5, JUMPS, hint="unroll"))
    unrolled = run_passes(module, ["unroll"]).module
    verify(unrolled)
    assert sum(isinstance(node, ir.Store) for node in walk(unrolled)) == 5
    assert PixelRun(unrolled, 0, 0, {"x": x}).outputs == PixelRun(module, 0, 0, {"x": x}).outputs


def test_work_that_all_pixels_share_is_a_reason_to_unroll():
    def loops(term):
        source = f"""uniform float t; void main() {{
            float sum = 0.0;
            for (float i = 0.0; i < 12.0; i++) sum += gl_FragCoord.x * {term};
            gl_FragColor = vec4(sum);
        }}"""
        return sum(type(node) is ir.Loop for node in walk(shaderlab.compile(source).ir.module))

    assert (loops("sin(i * t)"), loops("sin(i * gl_FragCoord.y)"), loops("sin(t)")) == (0, 1, 1)
