"""The typed tree as a stage, in a layout of our own or in glslang's."""

from shaderlab.frontend import tree
from shaderlab.source import RenderError
from shaderlab.source.stage import Line, Stage


class TypedTree(Stage):
    """What the checker made of the source. `program` is the tree itself."""

    kind = "ast"

    def __init__(self, program: tree.Program) -> None:
        self.program = program

    def lines(self, style: str = "plain") -> list[Line]:
        from shaderlab.frontend.printing.glslang import glslang_lines
        from shaderlab.frontend.printing.plain import plain_lines

        styles = {"plain": plain_lines, "glslang": glslang_lines}
        if style not in styles:
            raise RenderError(f"the tree has no style {style!r}: choose 'plain' or 'glslang'")
        return styles[style](self.program)

    def text(self, style: str = "plain") -> str:
        return "".join(f"{line.text}\n" for line in self.lines(style))
