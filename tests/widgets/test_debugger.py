"""The debugger's traits, and its panes in a real JupyterLab."""

import pytest
import traitlets

from shaderlab import RenderError
from shaderlab.widgets.debugger import Debugger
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
    assert debugger.step == debugger.trace.steps - 1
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


def test_in_the_browser(notebook):
    from playwright.sync_api import expect

    notebook.open(
        "import shaderlab\nfrom shaderlab.widgets.debugger import Debugger\n"
        f"trace = shaderlab.compile({COUNTER!r}).trace(8, 4)\n"
        "debugger = Debugger(trace, (5, 2))\ndebugger"
    )
    notebook.run(0)
    pane, keys = notebook.output(0).locator(".sl-dbg"), notebook.page.keyboard
    source, why = pane.locator(".sl-dbg-source"), pane.locator(".sl-dbg-why")

    def value(name):
        return pane.locator(f'[data-name="{name}"] .sl-dbg-value')

    def enter(label, text):
        pane.get_by_label(label, exact=True).fill(text)
        keys.press("Enter")

    # Stepping, by buttons and by keys.
    expect(source).to_contain_text("ivec2 at =")
    pane.get_by_role("button", name="Next", exact=True).click()
    expect(value("at")).to_have_text("(5, 2)")
    keys.press("ArrowDown")
    expect(pane.locator('[data-name="tint"] .sl-swatch')).to_have_css(
        "background-color", "rgb(255, 128, 0)"
    )
    keys.press("ArrowRight")
    expect(pane.locator(".sl-dbg-frames button")).to_have_text(["countline 8", "mainline 23"])
    pane.locator(".sl-dbg-frames button").last.click()
    expect(value("at")).to_have_text("(5, 2)")
    keys.press("ArrowLeft")
    expect(source).to_contain_text("if (total > 5.0)")
    keys.press("Home")
    expect(source).to_contain_text("ivec2 at =")

    # Breakpoints and watches, whose text stays text.
    pane.get_by_label("Line of the breakpoint").fill("sum +=")
    enter("Condition", "j == 3")
    expect(pane.get_by_role("alert")).to_contain_text("`j`")
    enter("Condition", "i == 3")
    expect(pane.locator(".sl-dbg-breakpoint")).to_contain_text("if i == 3")
    enter("Expression to watch", "<b>x</b>")
    enter("Expression to watch", "twice(sum)")
    pane.get_by_role("button", name="Run", exact=True).click()
    expect(value("twice(sum)")).to_have_text("8.0")
    expect(pane.locator(".sl-dbg-watches .sl-dbg-name").first).to_have_text("<b>x</b>")
    assert notebook.evaluate("[debugger.line, debugger.step == trace.find(16, 2)]") == [16, True]

    # The masks, and why a pixel that is picked in one is off.
    active = pane.locator('figure[data-mask="active"]')
    expect(active).to_contain_text("38% on")
    top_row = active.locator("canvas").evaluate(
        "c => [...c.getContext('2d').getImageData(0, 0, 8, 1).data]"
    )
    assert [green > 200 for green in top_row[1::4]] == [False] * 4 + [True] * 4
    active.locator(".sl-dbg-thumbnail").click(position={"x": 2, "y": 2})
    expect(why).to_contain_text("By the loop mask. This pixel ran break on line 11")
    why.get_by_role("button").click()
    expect(source).to_have_text("break;")
    enter("Line that the pixel may not run", "25")
    expect(pane.locator(".sl-dbg-answer")).to_contain_text("on line 24 was false")

    # The lane diagram, in which the fourth lane is a pixel that makes a NaN.
    pane.get_by_label("Shape of the group").select_option("8x4")
    expect(pane.locator(".sl-dbg-summary")).to_contain_text(
        f"issues {notebook.evaluate('trace.steps')} ops"
    )
    plot = pane.locator(".sl-dbg-plot")
    plot.click(position={"x": 1, "y": plot.bounding_box()["height"] * 3.5 / 32})
    expect(pane.locator(".sl-dbg-pixel")).to_have_text("Pixel (3, 0)")
    keys.press("n")
    expect(pane.locator(".sl-dbg-note")).to_contain_text("sqrt(total) on line 27 makes a NaN")
    expect(value("total")).to_have_text("-1.0")
    assert notebook.errors == []
