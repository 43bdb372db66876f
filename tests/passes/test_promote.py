from tests.support.ir_text import check_pass, check_unchanged


def test_a_load_becomes_the_last_value_stored_which_takes_the_name():
    check_pass(
        "promote",
        """
        statement
        var a: float
        %1 = load a
        %2 = add %1, 1.0
        store a = %2
        %3 = load a
        store o = %3
        """,
        """
        %a: float = add 0.0, 1.0
        store o = %a
        """,
    )


def test_partial_and_swizzled_stores():
    check_pass(
        "promote",
        """
        var m: relaxed mat3
        store m[1][2, 0] = vec2(1.0, 2.0)
        %1 = load m[1]
        store color[3] = 1.0
        store color[2, 1, 0] = %1
        """,
        """
        %1: relaxed vec3 = extract mat3()[1]
        %2: relaxed vec3 = shuffle %1, vec2(1.0, 2.0) [4, 1, 3]
        %m: relaxed mat3 = insert mat3()[1] = %2
        %3: vec3 = extract %m[1]
        %color: vec4 = insert vec4(0.0)[3] = 1.0
        %color.2: vec4 = shuffle %color, %3 [6, 5, 4, 3]
        store color = %color.2
        """,
    )


def test_an_if_gives_only_what_it_changes_and_is_read_later():
    check_pass(
        "promote",
        """
        var a: float = 1.0
        var same: float = 2.0
        var unread: float
        if true {
          store a = 3.0
          store same = 2.0
          store unread = 4.0
        }
        %1 = load a
        %2 = load same
        %3 = add %1, %2
        store o = %3
        """,
        """
        %a: float = if true {
          yield 3.0
        } else {
          yield 1.0
        }
        %o: float = add %a, 2.0
        store o = %o
        """,
    )


def test_a_loop_carries_neither_its_counter_out_nor_a_flag_around():
    check_pass(
        "promote",
        """
        var hit: float
        var i: int
        loop {
          %1 = load i
          %2 = lt %1, 9
          break unless %2
          if %2 {
            store hit = 1.0
            break
          }
        } continuing {
          %3 = load i
          %4 = add %3, 1
          store i = %4
        }
        %5 = load hit
        store o = %5
        """,
        """
        %hit: float = loop (%i: int = 0) {
          %1: bool = lt %i, 9
          break 0.0 unless %1
          if %1 {
            break 1.0
          }
          yield %i
        } continuing (%i.2: int) {
          %i.3: int = add %i.2, 1
          yield %i.3
        }
        store o = %hit
        """,
    )


def test_globals_go_through_switches_and_early_returns():
    check_pass(
        "promote",
        """
        inlined f {
          switch 1 {
            case 0 { store g = 1.0 }
            case 1 { return }
          }
          store g = 2.0
        }
        %1 = load g
        store o = %1
        """,
        """
        %g: float = inlined f {
          %g.2: float = switch 1 (5.0) {
            case 0 (%g.3: float) {
              yield 1.0
            }
            case 1 (%g.4: float) {
              return %g.4
            }
          }
          return 2.0
        }
        store o = %g
        """,
        before="global g: float = 5.0\n",
    )


def test_an_array_with_a_computed_index_stays_in_memory():
    reasons = check_unchanged("promote", "var a: float[2]\n%n = load n\nstore a[%n] = 1.0")
    assert reasons == ["`a` stays in memory, because it is written at a computed index"]


def test_an_array_that_is_never_written_is_a_constant():
    check_pass(
        "promote",
        "var a: int[2] = int[2](4, 5)\n%n = load n\n%1 = load a[%n]",
        """
        %n: int = load n
        %1: int = extract int[2](4, 5)[%n]
        """,
    )


def test_a_global_that_another_function_sees_stays():
    check_unchanged(
        "promote",
        "call f()\n%g = load g",
        before="global g: float\nfunction f() { store g = 1.0 }\n",
    )


def test_splitting_frees_a_field_from_the_array_beside_it():
    check_pass(
        "split",
        """
        var p: Pair = Pair(1.0, 2.0, 3.0)
        %n = load n
        store p[1][%n] = 4.0
        %p = load p
        store p = %p
        """,
        """
        var p.first: float = 1.0
        var p.rest: float[2] = float[2](2.0, 3.0)
        %n: int = load n
        store p.rest[%n] = 4.0
        %1: float = load p.first
        %2: float[2] = load p.rest
        %p: Pair = construct %1, %2
        %3: float = extract %p[0]
        store p.first = %3
        %4: float[2] = extract %p[1]
        store p.rest = %4
        """,
    )


def test_splitting_clamps_a_constant_index():
    check_pass(
        "split",
        "var a: vec2[2]\nstore a[-1][0] = 1.0",
        """
        var "a[0]": vec2
        var "a[1]": vec2
        store "a[1]"[0] = 1.0
        """,
    )
