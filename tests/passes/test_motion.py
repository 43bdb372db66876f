"""The passes that move and merge work: `cse`, `hoist` and `flatten`."""

import pytest

from tests.support.ir_text import check_pass, check_unchanged

START = "%x = load x\n%c = lt %x, 0.0\n"


def test_a_value_is_reused_within_its_scope_only():
    check_pass(
        "cse",
        """
        %x = load x
        %1 = mul %x, 2.0
        if true {
          %y = load x
          %2 = mul 2.0, %y
          %3 = sin %2
        }
        %4 = sin %1
        """,
        """
        %x: float = load x
        %1: float = mul %x, 2.0
        if true {
          %2: float = sin %1
        }
        %3: float = sin %1
        """,
    )


@pytest.mark.parametrize(
    "body",
    [
        "%1 = dFdx %x\nif %c { %2 = dFdx %x }",
        "%1 = dFdx %x\nif %c { return }\n%2 = dFdx %x",
        "loop {\n%1 = texture.sample tex, vec2()\nbreak unless %c\n"
        "%2 = texture.sample tex, vec2() }",
        "%1 = sub %x, 1.0\n%2 = sub 1.0, %x",
        "%1 = add %x, 0.0\n%2 = add %x, -0.0",
        "%1: relaxed float = sin %x\n%2 = sin %x",
        "%1 = load o\nstore o = %x\n%2 = load o",
    ],
)
def test_what_only_looks_the_same_is_not_merged(body):
    check_unchanged("cse", START + body)


def test_invariants_rise_through_nested_loops_but_derivatives_stay():
    check_pass(
        "hoist",
        """
        loop (%a = 0.0) {
          loop {
            %u = load u
            %1 = sin %u
            %2 = add %1, %a
            %3 = dFdx %1
            %4 = load o
          }
        } continuing { yield 1.0 }
        """,
        """
        %u: float = load u
        %1: float = sin %u
        loop (%a: float = 0.0) {
          %2: float = add %1, %a
          loop {
            %3: float = dFdx %1
            %4: float = load o
          }
        } continuing {
          yield 1.0
        }
        """,
    )


def test_a_small_branch_becomes_a_select():
    check_pass(
        "flatten",
        START
        + """
        %a: float, %b: vec2 = if %c {
          %1 = neg %x
          yield %1, vec2(1.0)
        } else { yield %x, vec2(2.0) }
        """,
        """
        %x: float = load x
        %c: bool = lt %x, 0.0
        %1: float = neg %x
        %a: float = select %x, %1, %c
        %2: bvec2 = construct %c
        %b: vec2 = select vec2(2.0), vec2(1.0), %2
        """,
    )


@pytest.mark.parametrize(
    "line", ["%1 = dFdx %x", "%1 = texture.lod tex, vec2(), 0.0", "discard", "store o = 1.0"]
)
def test_some_arms_are_never_flattened(line):
    (reason,) = check_unchanged("flatten", f"{START}if flatten %c {{ {line} }}")
    assert "kept" in reason


def test_attributes_overrule_the_size():
    check_unchanged("flatten", START + "if %c { %1 = sin %x }")
    check_unchanged("flatten", START + "if dont_flatten %c { %1 = neg %x }")
    check_pass("flatten", "if flatten true { %1 = sin 1.0 }", "%1: float = sin 1.0\n")


def test_an_early_return_becomes_an_arm_and_a_break_becomes_a_test():
    check_pass(
        "flatten",
        START
        + """
        loop {
          %r: float = inlined f {
            if %c { return 1.0 }
            return 2.0
          }
          if %c { break }
          store o = %r
        }
        """,
        """
        %x: float = load x
        %c: bool = lt %x, 0.0
        loop {
          %1: float = select 2.0, 1.0, %c
          %2: bool = not %c
          break unless %2
          store o = %1
        }
        """,
    )
