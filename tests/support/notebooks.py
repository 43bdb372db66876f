"""Makes and reads notebooks, for the tests of exercises and of the course."""

from pathlib import Path

import nbformat
from nbformat import v4

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"


def write_notebook(path, *cells):
    """A string is a code cell."""
    nodes = [v4.new_code_cell(cell) if isinstance(cell, str) else cell for cell in cells]
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(v4.new_notebook(cells=nodes), path)
    return path


def read_notebook(path):
    return nbformat.read(path, as_version=4)


def cell_with(path, text):
    """The position and source of the first code cell that has a piece of text."""
    cells = enumerate(read_notebook(path).cells)
    return next((n, c.source) for n, c in cells if c.cell_type == "code" and text in c.source)


def all_text(folder):
    return "\n".join(path.read_text("utf-8") for path in folder.rglob("*") if path.is_file())
