from tests.support.ir_text import check_pass, check_unchanged


def test_values_are_worked_out_in_single_precision():
    reasons = check_pass(
        "fold",
        """
        %1 = add 16777216.0, 1.0
        %2: vec3 = construct %1
        %3 = insert %2[7] = 2.0
        %4 = shuffle %3, vec2(5.0, 6.0) [4, 2, 0, 3]
        store color = %4
        %5 = extract %4[1]
        store o = %5
        """,
        """
        store color = vec4(6.0, 2.0, 1.6777216e+07, 5.0)
        store o = 2.0
        """,
    )
    assert reasons[0] == "`add 1.6777216e+07, 1.0` is always `1.6777216e+07`"


def test_a_derivative_is_folded_only_to_zero():
    check_pass("fold", "%1 = dFdx 3.0\nstore o = %1", "store o = 0.0\n")
    check_unchanged("fold", "%1 = dFdx inf")


def test_an_arm_that_jumps_cuts_off_what_follows():
    check_pass(
        "fold",
        """
        %r: float = loop {
          %1: float = if false { yield 1.0 } else { yield 2.0 }
          if true { break %1 }
          discard
        }
        store o = %r
        """,
        """
        loop {
          break
        }
        store o = 2.0
        """,
    )


def test_tests_of_loops():
    check_pass(
        "fold",
        """
        loop {
          break unless true
          discard
        } continuing { break unless false }
        """,
        """
        loop {
          discard
        } continuing {
          break unless false
        }
        """,
    )


def switch(selector):
    return f"""
        %r: float = switch {selector} (1.0) {{
          case 1 (%a: float) {{
            %b = add %a, 10.0
            yield %b
          }}
          case default (%a: float) {{
            %b = add %a, 100.0
            break %b
          }}
          case 2 (%a: float) {{ yield 7.0 }}
        }}
        store o = %r
        """


def test_a_constant_switch_falls_through_as_far_as_its_break():
    check_pass("fold", switch(1), "store o = 111.0\n")
    check_pass("fold", switch(2), "store o = 7.0\n")
    check_pass("fold", switch(9), "store o = 101.0\n")


def test_a_switch_with_a_conditional_break_stays():
    check_unchanged(
        "fold",
        "%x = load x\n%c = lt %x, 0.0\nswitch 0 { case 0 {\nif %c { break }\ndiscard } }",
    )
