import pytest

from shaderlab.ir import nodes as ir
from shaderlab.ir.walk import walk
from shaderlab.passes.inline import inline
from shaderlab.source import CompileError
from tests.support.ir_text import check_pass, module_of


def test_parameters_become_variables_and_each_copy_has_its_own():
    check_pass(
        "inline",
        """
        %a, %b, %c = call f(1.0, 2.0)
        %d, %e, %f = call f(%a, %c)
        store o = %e
        """,
        """
        var p: float = 1.0
        var q: float
        var r: float = 2.0
        statement
        %p: float = load p
        store q = %p
        %b: float = load q
        %c: float = load r
        var p.2: float = %p
        var q.2: float
        var r.2: float = %c
        statement
        %p.2: float = load p.2
        store q.2 = %p.2
        %e: float = load q.2
        %f: float = load r.2
        store o = %e
        """,
        before="""
        function f(in p: float, out q: float, inout r: float) -> float {
          statement
          %p = load p
          store q = %p
          return %p
        }
        """,
    )


def test_returns_that_end_a_final_if_become_yields():
    check_pass(
        "inline",
        "%r = call f()\nstore o = %r",
        """
        %x: float = load x
        %c: bool = lt %x, 0.0
        %1: float = if %c {
          yield 1.0
        } else {
          %2: float = if %c {
            yield 2.0
          } else {
            yield 3.0
          }
          yield %2
        }
        store o = %1
        """,
        before="""
        function f() -> float {
          %x = load x
          %c = lt %x, 0.0
          if %c { return 1.0 } else {
            if %c { return 2.0 } else { return 3.0 }
            unreachable
          }
          unreachable
        }
        """,
    )


def test_an_early_return_keeps_a_region_to_leave():
    check_pass(
        "inline",
        "%r = call f()\nstore o = %r",
        """
        var q: float
        inlined f {
          if true {
            return
          }
          store q = 1.0
          return
        }
        %r: float = load q
        store o = %r
        """,
        before="function f(out q: float) {\nif true { return }\nstore q = 1.0\n}\n",
    )


NESTED = """
function inner(in t: sampler2D) -> vec4 {
  var kept: float
  %c = texture.lod t, vec2(), 0.0
  return %c
}
function "outer(sampler2D)"(in s: sampler2D) -> vec4 {
  %c = call inner() with s
  return %c
}
"""


def test_textures_go_by_reference_and_origins_name_the_calls():
    module = inline(module_of('%c = call "outer(sampler2D)"() with tex', NESTED))
    declare, sample, _ = walk(module)
    assert sample.texture.name == "tex"
    for origin in (sample.origin, declare.origin, declare.variable.origin):
        assert [call.function for call in origin.calls] == ["outer", "inner"]
        assert "call inner" in origin.calls[1].span.text


def chain(length, calls):
    return "function f0() { discard }\n" + "".join(
        f"function f{n}() {{\n" + f"call f{n - 1}()\n" * calls + "}\n" for n in range(1, length + 1)
    )


def test_a_billion_copies_are_refused_by_counting():
    with pytest.raises(CompileError, match=r"`f17` has more than 400,000 operations"):
        inline(module_of("call f30()", chain(30, calls=2)))


def test_too_deep_a_chain_of_calls_is_refused():
    with pytest.raises(CompileError, match="nested more than 400 deep"):
        inline(module_of("call f500()", chain(500, calls=1)))


def test_a_huge_function_that_is_never_called_does_no_harm():
    module = inline(module_of("call f2()", chain(30, calls=2)))
    assert [type(node) for node in walk(module)] == [ir.Discard] * 4 + [ir.Return]
