"""The typed tree as a stage, in a layout of our own or in glslang's."""

from shaderlab.frontend import tree
from shaderlab.source.stage import Line, Stage


class TypedTree(Stage):
    kind = "ast"

    def __init__(self, program: tree.Program) -> None:
        self.program = program

    def lines(self) -> list[Line]:
        return [Line(f.signature.name, f.origin) for f in self.program.functions]
