"""Short ways to ask what the checker makes of a text, and what the result computes."""

from pathlib import Path

import numpy as np

import shaderlab
from shaderlab import frontend
from shaderlab.source import CompileError
from shaderlab.source.files import from_text


def program(source, language=None, **options):
    return frontend.analyze([from_text(source)], language, **options).ast.program


def mistakes(source, language=None, **options):
    """The diagnostics. A text that has none must also give well-formed IR."""
    from shaderlab.ir.verifier import verify

    try:
        checked = program(source, language, **options)
    except CompileError as error:
        return error.diagnostics
    verify(frontend.lower(checked))
    return []


def only_mistake(source, language=None, **options):
    found = mistakes(source, language, **options)
    assert len(found) == 1, "\n\n".join(map(str, found))
    return found[0]


def picture(source, language=None, size=(1, 1), entry=None, **arguments):
    shader = shaderlab.compile(source, language=language, optimize=False, entry=entry)
    return np.asarray(shader.render(*size, engine="numpy", **arguments))


def pixel(source, language=None, **arguments):
    return picture(source, language, **arguments)[0, 0].tolist()


def verdict_table(path):
    """Each row is a `+` or `-` for each version, `body` or `top` for where it goes, and code."""
    rows = Path(path).read_text(encoding="utf-8").splitlines()
    return [tuple(row.split(maxsplit=2)) for row in rows if row and not row.startswith("#")]
