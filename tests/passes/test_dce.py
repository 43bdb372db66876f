import pytest

from tests.support.ir_text import check_pass, check_unchanged


def loop(test, step="add %j, 1"):
    return f"""
        loop (%i = 0) {{
          %more = {test}
          break unless %more
          yield %i
        }} continuing (%j: int) {{
          %next = {step}
          yield %next
        }}
        """


def test_a_value_that_only_feeds_itself_is_not_carried():
    check_pass(
        "dce",
        """
        %r: float = loop (%idle = 0.0, %used = 1.0) {
          store o = %used
          break %idle unless true
          %1 = sin %idle
          yield %1
        } continuing (%2: float) { yield %2, 2.0 }
        """,
        """
        loop (%used: float = 1.0) {
          store o = %used
          break unless true
        } continuing {
          yield 2.0
        }
        """,
    )


def test_dead_stores_and_the_branches_around_them():
    check_pass(
        "dce",
        """
        var a: float[2]
        %x = load x
        %c = lt %x, 0.0
        if %c { store a[0] = %x }
        store o = %x
        store o = 2.0
        """,
        "store o = 2.0\n",
    )


@pytest.mark.parametrize(
    "body",
    [
        "store color = vec4(1.0)\nstore color[0] = 2.0",
        "store o = 1.0\nif true { return }\nstore o = 2.0",
        "store o = 1.0\n%1 = load o\nstore o = %1",
        "if true { discard }",
        "inlined f {\nif true { return }\nstore o = 1.0 }",
        "loop {\nif true { continue }\nstore o = 1.0 }",
    ],
)
def test_effects_stay_and_so_do_the_jumps_that_guard_them(body):
    check_unchanged("dce", body)


def test_an_idle_loop_that_is_known_to_end_goes():
    check_pass("dce", loop("lt %i, 100") + "discard", "discard\n")


@pytest.mark.parametrize(
    "body",
    [
        "loop { }",
        "if true { loop { } }",
        loop("ne %i, 5", "add %j, 2"),
        loop("le %i, 2147483647"),
        loop("lt %i, 2147483647", "add %j, 2"),
        loop("lt %i, 10", "add %j, 0"),
        "%n = load n" + loop("le %i, %n"),
    ],
)
def test_a_loop_that_may_not_end_stays(body):
    assert "nothing needs this loop, but it is kept as it may not end" in check_unchanged(
        "dce", body
    )
