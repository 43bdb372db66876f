import pytest

from shaderlab.ir import nodes as ir
from shaderlab.ir.text import IrListing
from shaderlab.ir.uniformity import analyze
from shaderlab.ir.walk import walk
from tests.support.ir_text import module_of

START = "%x = load x\n%varying = lt %x, 0.0\n%u = load u\n%uniform = lt %u, 0.0\n"


def varying_names(body):
    module = module_of(START + body)
    uniformity = analyze(module)
    temps = [temp for node in walk(module) for temp in node.results]
    return {temp.name for temp in temps if uniformity.varies(temp)} - {"x", "varying"}


def counting(body):
    return f"""
        var i: int
        loop {{
          %inside = load i
          %more = lt %inside, 4
          break unless %more
          {body}
        }} continuing {{
          %old = load i
          %new = add %old, 1
          store i = %new
        }}
        %after = load i
        """


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("%a = sin %u\n%b = add %a, %x", {"b"}),
        ("%a = texture.lod tex, vec2(), %u\n%b = texture.lod tex, vec2(), %x", {"b"}),
        ("%a = dFdx %u", {"a"}),
        ("%a: int = if %varying { yield 1 } else { yield 2 }", {"a"}),
        ("%a: int = if %uniform { yield 1 } else { yield 2 }", set()),
        ("%a: int = if %varying { return } else { yield 2 }", set()),
        ("var a: int\nif %varying {\nstore a = 1\n%inside = load a }\n%after = load a", {"after"}),
        ("var a: float = %x\nstore a = 1.0\n%a = load a", set()),
        ("var a: vec2\nstore a[0] = %x\nstore a[1] = 1.0\n%a = load a", {"a"}),
        (f"if %varying {{ {counting('')} }}", set()),
        (counting("if %varying { break }"), {"after"}),
        (counting("if %varying { continue }"), set()),
        (counting("if %varying { return }"), set()),
        (counting("if %varying { continue }\nif %uniform { break }"), {"after"}),
        (counting("if %varying { store i = 2 }"), {"inside", "more", "old", "new", "after"}),
        ("%a: int = loop (%i = 0) {\nbreak %i unless %varying } continuing { yield 1 }", {"a"}),
        ("%a: int = inlined f {\nif %varying { return 1 }\nreturn 2 }", {"a"}),
        ("%k = toInt %x\n%a: int = switch %k (0) { case 1 (%p: int) { yield 1 } }", {"k", "a"}),
    ],
)
def test_what_varies(body, expected):
    assert varying_names(body) == expected


@pytest.mark.parametrize(
    ("body", "breaks", "continues", "returns"),
    [
        ("if %uniform { break }", False, False, False),
        ("if %varying { break }", True, False, False),
        ("if %varying { continue }", False, True, False),
        ("if %varying { return }\nif %uniform { break }", False, False, True),
        ("if %varying { break }\nif %uniform { return }", True, False, True),
        ("switch 0 { case 0 {\nif %varying { break }\ncontinue } }", False, True, False),
    ],
)
def test_how_lanes_part(body, breaks, continues, returns):
    module = module_of(START + counting(body))
    uniformity = analyze(module)
    (loop,) = (node for node in walk(module) if isinstance(node, ir.Loop))
    assert uniformity.leaves_apart(loop) == breaks
    assert uniformity.continues_apart(loop) == continues
    assert uniformity.leaves_apart(module.entry) == returns


def test_why_is_a_chain_back_to_an_input():
    listing = IrListing(module_of(START + counting("if %varying { break }")))
    assert [str(reason) for reason in listing.why("%after")] == [
        "line 16: `i` depends on when each lane left this loop",
        "line 20: some lanes can break here while others go on",
        "line 11: `lt` is given a value that varies",
        "line 10: `x` is an input, so each pixel has its own",
    ]
    assert listing.why("%inside") == []
    assert listing.why("i") == listing.why("%after")
    assert "%more: bool = lt %inside, 4  // uniform\n" in listing.text(uniformity=True)
    with pytest.raises(ValueError, match="did you mean `%after`"):
        listing.why("%aftre")


FUNCTION = """
global g: float
function f(in p: float, in q: float, out r: float) -> float {
  %p = load p
  %q = load q
  store r = %q
  store g = 1.0
  return %p
}
"""


def test_parameters_vary_if_some_call_makes_them():
    listing = IrListing(module_of(START + "%a, %b = call f(%u, %x)\n%g = load g", FUNCTION))
    assert {name for name in "pqabg" if listing.why(f"%{name}")} == {"q", "b", "g"}
    assert listing.why("%q")[0].text == "`f` is passed a value that varies"
