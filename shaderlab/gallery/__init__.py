"""A dozen shaders to admire and take apart: `gallery.load("aurora")`."""

from pathlib import Path

from shaderlab import shader
from shaderlab.shader.arguments import choice

_FILES = {
    path.stem: path
    for path in sorted(Path(__file__).parent.iterdir())
    if path.suffix in (".glsl", ".sksl", ".hlsl")
}


def names() -> list[str]:
    return list(_FILES)


def load(name: str) -> shader.Shader:
    """A new compilation, whose `source` can be pasted into a cell."""
    return shader.load(_FILES[choice("name", name, _FILES)])
