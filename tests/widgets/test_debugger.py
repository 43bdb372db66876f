"""The debugger's traits, and its panes in a real JupyterLab."""

import pytest
import traitlets

import shaderlab
from shaderlab import RenderError, gallery
from shaderlab.widgets.base import places
from shaderlab.widgets.debugger import Debugger
from tests.support.scene_traces import layers
from tests.support.traces import COUNTER, counter_trace, traced


@pytest.fixture
def debugger():
    widget = Debugger(counter_trace(), (5, 2))
    yield widget
    widget.close()


def test_the_line_and_op_follow_the_step(debugger):
    trace = debugger.trace
    assert (debugger.line, debugger.file, debugger.step) == (21, "shader", trace.find(21))
    debugger.step = trace.find(16, 1)
    assert (debugger.line, debugger.op) == (16, trace.position(debugger.step))
    assert debugger.origin.span.text.startswith("sum +=")
    debugger.answer_move("into")
    assert (debugger.line, debugger.step) == (4, trace.find(4, 1))
    debugger.step = 10**6
    assert debugger.step == trace.steps - 1


def test_another_pixel_or_trace_keeps_the_step_and_the_breakpoints(debugger):
    debugger.toggle_breakpoint("sum +=")
    debugger.step = step = debugger.trace.find(16, 1)
    debugger.pixel = (1, 1)
    assert "ran `break`" in debugger.answer_state()["cause"]["message"]
    debugger.show(counter_trace(), (7, 3))
    assert debugger.step == step
    debugger.answer_move("run")
    assert debugger.step == debugger.trace.find(16, 2)
    debugger.trace = traced("o = vec4(1);")
    assert debugger.line == 4
    assert "the nearest is line 4" in debugger.answer_state()["breakpoints"][0]["error"]
    debugger.trace = counter_trace()
    debugger.toggle_breakpoint(16)
    assert debugger.breakpoints == []


def test_without_a_pixel_it_asks_for_one(debugger):
    debugger.trace = counter_trace(2, 2)
    assert debugger.line is None
    with pytest.raises(RenderError, match="Click a pixel"):
        debugger.answer_state()


def test_bad_traits(debugger):
    with pytest.raises(RenderError, match="outside the 8x4 picture"):
        Debugger(debugger.trace, (8, 0))
    with pytest.raises(RenderError, match="1 to 64 lanes"):
        debugger.lanes = (16, 16)
    with pytest.raises(RenderError, match="a breakpoint is like"):
        debugger.breakpoints = [{"lines": 3}]
    with pytest.raises(traitlets.TraitError, match="'variables'"):
        debugger.sections = ["locals"]


def test_another_size_keeps_the_line_and_the_iteration(debugger):
    debugger.step = debugger.trace.find(24)
    debugger.trace = narrow = counter_trace(6, 4)
    assert debugger.step == narrow.find(24) != counter_trace().find(24)
    debugger.step = narrow.find(16, 1)
    debugger.trace = wide = counter_trace()
    assert debugger.step == wide.find(16, 1)


def test_a_helper_keeps_its_caller_in_another_trace():
    body = "for (int i = 0; i < x; i++) o.r += f(o.r);\no.g = f(o.r);"
    wide, narrow = (traced(body, "float f(float v) {\nreturn v + 1.0; }", (n, 2)) for n in (8, 3))
    debugger = Debugger(narrow, (0, 0), step=narrow.find(3, -1))
    debugger.trace = wide
    assert debugger.step == wide.find(3, -1)


def test_lines_that_share_a_step_are_both_stops():
    debugger = Debugger(traced("f();\nf();", "void f() {\n o += 0.5;\n}"), (0, 0))

    def lines(back):
        return [debugger.answer_move("into", back) or debugger.line for _ in range(4)]

    assert (lines(back=False), lines(back=True)) == ([6, 3, 7, 3], [7, 3, 6, 5])


@pytest.mark.slow
def test_the_workbench_highlights_the_debuggers_line_in_every_gallery_shader():
    for name in gallery.names():
        bench = shaderlab.Workbench(gallery.load(name), size=(4, 2), pixel=(1, 1), paused=True)
        source, debugger = bench.pane("source"), bench.debugger
        for _ in range(25):
            assert source.current["place"] == places.place_of(debugger.origin), name
            assert debugger.line == debugger.cursor.line
            debugger.answer_move("into")
        bench.close()


def test_answers_go_with_what_they_are_about(debugger):
    def shown():
        state = debugger.answer_state()
        return [name for name in ("whyNot", "note", "problem") if state[name]]

    def ask_everything():
        debugger.answer_why_not(15)
        debugger.answer_move("nan")
        debugger.answer_add_breakpoint(16, "i = 2")
        assert shown() == ["whyNot", "note", "problem"]

    ask_everything()
    assert "`==`" in debugger.answer_state()["problem"]
    debugger.answer_move("over")
    assert shown() == ["whyNot"]  # It is about the pixel's whole run, and so is still true.
    for change in ({"pixel": (1, 1)}, {"trace": counter_trace()}):
        ask_everything()
        setattr(debugger, *change.popitem())
        assert shown() == []


def test_the_answer_for_a_line_that_is_run(debugger):
    assert debugger.answer_why_not(10) == {"message": "Line 10 runs 6 times for this pixel."}
    assert "the nearest is" in debugger.answer_why_not(1)["error"]


def test_the_notes_on_nans():
    trace = traced("float far = 1.0 / float(x);\no = vec4(y == 0 ? min(far, 1.0) : far * 0.0);")

    def note(pixel):
        debugger = Debugger(trace, pixel)
        debugger.answer_move("nan")
        return debugger.answer_state()["note"]

    infinity = "`1.0 / float(x)` on line 4 makes an infinity, as it divides by zero."
    assert note((0, 0)) == f"This pixel makes no NaN. {infinity} That never reaches its colour."
    assert note((0, 1)) == f"{infinity} Press again for the NaN."
    assert note((1, 1)) == "This pixel makes no NaN and no infinity."


def test_the_diagram_shows_the_ops_round_the_cursor(debugger):
    debugger.lanes, debugger.step = (8, 4), debugger.trace.find(16, 2)
    drawn = debugger.answer_diagram(ops=80, width=1200)
    assert drawn["steps"].tolist() == list(range(debugger.step - 40, debugger.step + 40))
    assert [one["title"] for one in drawn["brackets"][0]] == [
        f"line 9: round {n}" for n in (3, 4, 5)
    ]
    assert {"place": "line 16", "text": "sum += twice(float(i));"}.items() <= (
        drawn["source"][-1].items()
    )


def test_from_a_fragment_into_its_vertices_and_back():
    debugger = Debugger()
    debugger.debug(layers().trace(8, 8).history(1, 1)[1].debug())
    debugger.answer_move("over")
    names = ["fragment (1, 1) of triangle 1", "vertex 5", "vertex 3", "vertex 4"]
    assert (debugger.answer_state()["relatives"], debugger.line) == (names, 5)
    debugger.answer_relative(2)
    state = debugger.answer_state()
    assert (state["name"], state["relatives"], debugger.line) == ("vertex 3", names, 4)
    assert {row["name"] for row in state["locals"]} == {"position", "at", "gl_Position"}
    assert debugger.answer_why_not(5) == {"message": "Line 5 runs once for this vertex."}
    assert debugger.answer_diagram(0, 400)["labels"][:3] == ["0", "1", "2"]
    debugger.answer_pick(7, 0)
    assert debugger.answer_state()["name"] == "vertex 7"
    debugger.answer_relative(0)
    assert (debugger.answer_state()["name"], debugger.line) == (names[0], 5)
    assert "helper" in [key["name"] for key in debugger.answer_diagram(0, 400)["keys"]]
    debugger.answer_pick(1, 0)  # Beside the triangles' long edge, where only helpers run.
    assert debugger.answer_state()["isHelper"]
    debugger.show(counter_trace(), (0, 0))
    assert debugger.answer_state()["relatives"] == []


class Page:
    """A debugger on `COUNTER` in the first cell of a notebook, which has a second to lose."""

    def __init__(self, notebook):
        notebook.open(
            "import shaderlab\nfrom shaderlab.widgets.debugger import Debugger\n"
            f"trace = shaderlab.compile({COUNTER!r}).trace(8, 4)\n"
            "debugger = Debugger(trace, (5, 2))\ndebugger",
            "# another cell",
        )
        notebook.run(0)
        self.notebook, self.keys = notebook, notebook.page.keyboard
        self.pane = notebook.output(0).locator(".sl-dbg")
        self.source = self.part("source")

    def part(self, name):
        return self.pane.locator(f".sl-dbg-{name}")

    def value(self, name):
        return self.pane.locator(f'[data-name="{name}"] .sl-dbg-value')

    def field(self, label):
        return self.pane.get_by_label(label, exact=True)

    def enter(self, label, text):
        self.field(label).fill(text)
        self.keys.press("Enter")

    def click(self, name):
        self.pane.get_by_role("button", name=name, exact=True).click()


@pytest.fixture(scope="module")
def tab(lab):
    with lab.notebook() as notebook:
        yield Page(notebook)
        assert notebook.errors == []


@pytest.fixture
def page(tab):
    tab.notebook.run(0)
    expect(tab.source).to_contain_text("ivec2 at =")
    expect(tab.part("summary")).to_contain_text("This group issues")
    return tab


def expect(locator):
    from playwright.sync_api import expect

    return expect(locator)


def test_stepping_in_the_browser(page):
    frames = page.part("frames").locator("button")
    page.click("Next")
    expect(page.value("at")).to_have_text("(5, 2)")
    page.keys.press("ArrowDown")
    swatch = page.pane.locator('[data-name="tint"] .sl-swatch')
    expect(swatch).to_have_css("background-color", "rgb(255, 128, 0)")
    page.keys.press("ArrowRight")
    expect(frames).to_have_text(["countline 8", "mainline 23"])
    frames.last.click()
    expect(page.value("at")).to_have_text("(5, 2)")
    page.keys.press("ArrowLeft")
    expect(page.source).to_contain_text("if (total > 5.0)")
    expect(page.part("lines").locator(".sl-dbg-here")).to_contain_text("if (total > 5.0)")
    page.keys.press("Shift+ArrowLeft")
    expect(page.source).to_contain_text("float sum = 0.0")
    page.keys.press("Home")
    expect(page.source).to_contain_text("ivec2 at =")


def test_breakpoints_and_watches_in_the_browser(page):
    page.field("Line of the breakpoint").fill("sum +=")
    page.enter("Condition", "i = 3")
    expect(page.pane.get_by_role("alert")).to_contain_text("==")
    page.enter("Condition", "i == 3")
    expect(page.part("breakpoint")).to_contain_text("if i == 3")
    expect(page.pane.get_by_role("alert")).to_be_hidden()
    page.enter("Expression to watch", "<b>x</b>")
    page.enter("Expression to watch", "twice(sum)")
    page.click("Run")
    expect(page.value("twice(sum)")).to_have_text("8.0")
    expect(page.part("watches").locator(".sl-dbg-name").first).to_have_text("<b>x</b>")
    assert page.notebook.evaluate("debugger.step == trace.find(16, 2)")


def test_masks_and_answers_in_the_browser(page):
    page.notebook.evaluate("debugger.show(trace, (5, 2), trace.find(16, 2))")
    active, why, answer = (
        page.pane.locator('[data-mask="active"]'),
        *map(page.part, ["why", "answer"]),
    )
    expect(active).to_contain_text("38% on")
    page.enter("Line that the pixel may not run", "15")
    expect(answer).to_contain_text("Why not line 15? The test of if (i == 2 && y == 0) on line 14")
    active.locator(".sl-dbg-thumbnail").click(position={"x": 2, "y": 2})
    expect(why).to_contain_text("By the loop mask. This pixel ran break on line 11")
    expect(answer).to_be_empty()
    why.get_by_role("button").click()
    expect(page.source).to_have_text("break;")
    page.enter("Line that the pixel may not run", "25")
    answer.get_by_role("button").click()
    expect(page.source).to_contain_text("if (total > 5.0)")


def test_the_lane_diagram_in_the_browser(page):
    page.field("Shape of the group").select_option("8x4")
    expect(page.part("summary")).to_contain_text(f"{page.notebook.evaluate('trace.steps')} ops")
    expect(page.part("brackets")).to_contain_text("round 3")
    expect(page.part("lines")).to_contain_text("if (i >= x)")
    plot = page.part("plot")
    expect(plot).to_have_css("height", f"{32 * 4}px")  # Until then, it shows the earlier group.
    plot.click(position={"x": 1, "y": plot.bounding_box()["height"] * 3.5 / 32})
    expect(page.part("pixel")).to_have_text("Pixel (3, 0)")
    page.keys.press("n")
    expect(page.part("note")).to_contain_text("sqrt(total) on line 27 makes a NaN")
    expect(page.value("total")).to_have_text("-1.0")
    page.field("Ops in view").select_option("80")
    expect(page.part("brackets")).to_contain_text("else")
    page.notebook.evaluate("setattr(debugger, 'pixel', (2, 0))")
    expect(page.part("note")).to_be_hidden()


def test_a_fragment_and_its_vertices_in_the_browser(page):
    vertex = (
        "in vec4 position; void main() {\n gl_Position = 0.5 * position + vec4(0, 0, 0, 0.5); }"
    )
    fragment = "out vec4 color; void main() {\n color = vec4(1); }"
    shaders = [f"shaderlab.compile({'#version 330' + chr(10) + s!r})" for s in (vertex, fragment)]
    draw = f"shaderlab.Draw({', '.join(shaders)}, 'triangle')"
    page.notebook.evaluate(f"debugger.debug({draw}.trace(16, 16).history(8, 8)[0].debug())")
    expect(page.part("pixel")).to_have_text("Fragment (8, 8) of triangle 0")
    expect(page.part("legend")).to_contain_text("helper")
    page.click("vertex 1")
    expect(page.source).to_contain_text("gl_Position =")
    page.keys.press("Shift+Tab")
    page.keys.press("Enter")
    expect(page.part("pixel")).to_have_text("Vertex 0")
    page.click("fragment (8, 8) of triangle 0")
    expect(page.source).to_contain_text("color = vec4(1)")


def test_no_key_in_the_browser_reaches_the_notebook(page):
    state = """const { content } = jupyterapp.shell.currentWidget;
        return [content.activeCellIndex, content.widgets.map((cell) => cell.model.type)]"""
    page.click("Next")
    before = page.notebook.script(state)
    for field in page.pane.locator("input").all():
        field.click()
        for key in ["d", "d", "a", "ArrowLeft", "m", "ArrowDown", "ArrowUp", "End", "n", "r"]:
            page.keys.press(key)
        assert sorted(field.input_value()) == sorted("ddamnr")
        page.keys.press("Enter")
        expect(field).to_be_focused()
    expect(page.source).to_contain_text("vec3 tint")
    for control in page.pane.locator("select, summary, .sl-dbg-frames button").all():
        control.focus()
        for key in ["d", "d", "b", "m", "x", "ArrowDown", "ArrowUp", "Enter", "Escape"]:
            page.keys.press(key)
    page.click("Stop watching ddmanr")  # The button goes, and the focus must not go with it.
    expect(page.part("watches")).to_be_empty()
    for key in "ddbm":
        page.keys.press(key)
    assert page.notebook.script(state) == before


@pytest.mark.slow
@pytest.mark.parametrize("width", [800, 1400, 1920])
def test_nothing_is_cut_off_in_the_browser(page, width):
    cut_off = """(pane) => [...pane.querySelectorAll("*")]
        .filter((node) => node.clientWidth && node.scrollWidth > node.clientWidth + 2)
        .filter((node) => node.textContent && node.textContent.length < 32)
        .map((node) => node.textContent)"""
    page.notebook.page.set_viewport_size({"width": width, "height": 1000})
    page.notebook.script("jupyterapp.shell.expandLeft()")
    page.notebook.evaluate("debugger.show(trace, (1, 1), trace.find(16, 1))")
    expect(page.part("why")).to_contain_text("By the loop mask")
    page.notebook.wait_until(lambda: not page.pane.evaluate(cut_off))
    assert page.pane.evaluate("(pane) => pane.scrollWidth <= pane.clientWidth")
