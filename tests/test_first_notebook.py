"""The notebook that `shaderlab lab` opens, in real JupyterLab."""

import numpy as np

from tests.support.browser import lab, notebook  # noqa: F401
from tests.support.notebooks import NOTEBOOKS, cell_with

TOUR = NOTEBOOKS / "course" / "00-start-here.ipynb"
PIXELS = """(canvas) => [[canvas.width / 2, canvas.height / 2], [0, 0], [0, canvas.height - 1]].map(
    ([x, y]) => [...canvas.getContext("2d").getImageData(x, y, 1, 1).data])"""


def test_it_runs_and_the_sun_is_on_the_canvas(notebook):  # noqa: F811
    notebook.open(TOUR)
    notebook.run(*range(notebook.page.locator(".jp-Notebook .jp-Cell").count()))
    canvas = notebook.output(cell_with(TOUR, "%%shader sun")[0]).locator("canvas.sl-pixels")

    def shows_the_sun():
        canvas.scroll_into_view_if_needed()
        sun, top, bottom = canvas.evaluate(PIXELS)
        expected = np.array([[1.0, 0.3], [0.15, 0.35], [0.95, 0.35]]) * 255  # red and blue
        return np.abs(np.array([sun, top, bottom])[:, ::2] - expected).max() < 3

    notebook.wait_until(shows_the_sun)
    assert notebook.errors == []
    assert notebook.evaluate("[sun.language, hasattr(__import__('sys'), 'last_value')]") == [
        "shadertoy",
        False,
    ]
