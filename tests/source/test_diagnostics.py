"""Whole rendered diagnostics, as snapshots."""

from textwrap import dedent

from shaderlab.source import Diagnostic, Expansion, Note, Origin, SourceFile, Span


def span(text, marked, first_line=1):
    start = text.index(marked)
    return Span(SourceFile("a.frag", text, first_line), start, start + len(marked))


def rendered(text, marked):
    return str(Diagnostic("wrong", Origin(span(text, marked)))).splitlines()[3:]


def test_notes_macros_and_help_share_one_margin():
    text = "#define K 1\n" + "\n" * 7 + "x = K;\n"
    origin = Origin(
        span(text, "K;", 2)._replace(end=len(text) - 2), (Expansion("K", span(text, "1", 2)),)
    )
    diagnostic = Diagnostic("an int is not a float", origin, (Note("a fact"),), "write `1.0`")
    assert str(diagnostic) == dedent("""\
        error: an int is not a float
          --> a.frag:10:5
           |
        10 | x = K;
           |     ^
        note: in the macro `K`
          --> a.frag:2:11
           |
         2 | #define K 1
           |           ^
        note: a fact
        help: write `1.0`""")


def test_no_place():
    assert str(Diagnostic("wrong")) == "error: wrong"


def test_carets_line_up_after_tabs():
    assert rendered("\tx =\toops;", "oops") == ["1 |     x = oops;", "  |         ^^^^"]


def test_carets_line_up_after_wide_and_combining_characters():
    assert rendered("/*\u8272e\u0301*/ oops", "oops")[1] == "  |         ^^^^"


def test_control_characters_do_not_reach_the_terminal():
    assert rendered("\x1b[2J\u202e oops", "oops")[0] == "1 | \ufffd[2J\ufffd oops"


def test_a_long_line_is_cut_down_around_the_mistake():
    line, carets = rendered("a + " * 1000 + "oops" + " + b" * 1000, "oops")
    assert (
        line == "1 | ... a + a + a + a + a + a + a + a + oops + b + b + b + b + b + b + b + b ..."
    )
    assert carets.index("^^^^") == line.index("oops")


def test_a_span_over_a_few_lines_is_shown_whole():
    assert rendered("x = f(a,\n      b);", "f(a,\n      b)") == [
        "1 | x = f(a,",
        "  |     ^^^^",
        "2 |       b);",
        "  |       ^^",
    ]


def test_a_span_over_many_lines_is_shown_by_its_ends():
    text = "{\n" + "  x;\n" * 5 + "}"
    assert rendered(text, text) == ["1 | {", "  | ^", "...", "7 | }", "  | ^"]


def test_a_long_chain_of_macros_is_shown_by_its_ends():
    place = span("x", "x")
    origin = Origin(place, tuple(Expansion(f"M{n}", place) for n in range(9)))
    notes = [line for line in str(Diagnostic("wrong", origin)).splitlines() if "note" in line]
    assert notes == [
        "note: in the macro `M0`",
        "note: through 6 more macros",
        "note: in the macro `M7`",
        "note: in the macro `M8`",
    ]
