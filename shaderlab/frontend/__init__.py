"""From source text to the typed tree, and from there to the IR.

text -> lexer -> preprocessor -> parser -> syntax tree -> checker -> typed tree -> lowering -> IR
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from shaderlab.frontend import syntax
from shaderlab.frontend.languages import LANGUAGES, choose_language
from shaderlab.frontend.lexer import lex
from shaderlab.frontend.listings import PreprocessedText, Tokens
from shaderlab.frontend.lowering import lower
from shaderlab.frontend.parser import parse
from shaderlab.frontend.preprocessor import preprocess
from shaderlab.frontend.printing import TypedTree
from shaderlab.source import Origin, SourceFile, Span
from shaderlab.types import Dimension

__all__ = ["LANGUAGES", "Analysis", "analyze", "lower"]


@dataclass(frozen=True)
class Analysis:
    language: str
    tokens: Tokens
    preprocessed: PreprocessedText
    ast: TypedTree


def analyze(
    sources: Sequence[SourceFile],
    language: str | None = None,
    entry: str | None = None,
    channels: Mapping[str, Dimension] | None = None,
    library: bool = False,
) -> Analysis:
    """Check the shader that the sources make when joined in order, or raise `CompileError`.

    `channels` says which of Shadertoy's are not flat pictures. A `library` needs no entry point.
    """
    from shaderlab.frontend.checker import check
    from shaderlab.frontend.dialects import dialect_for

    language = choose_language(sources, language)
    lexed = [lex(source) for source in sources]
    tokens, rules, extensions = preprocess(lexed, language)
    whole = Origin(Span(sources[-1], 0, len(sources[-1].text)))
    unit = syntax.Unit(whole, parse(tokens, language), rules.version, rules.profile, extensions)
    dialect = dialect_for(language, rules.version, rules.profile)
    program = check(unit, dialect, entry=entry, channels=channels, library=library)
    rows = [row for lines in lexed for row in lines]
    return Analysis(language, Tokens(rows), PreprocessedText(tokens), TypedTree(program))
