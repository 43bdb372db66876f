"""The looks ahead that only HLSL needs. They bring its many spellings down to the one grammar."""

import re
from collections.abc import Callable

from shaderlab.frontend.lexer import join
from shaderlab.frontend.parser.terminals import OPERAND_STARTS, TEMPLATE, Refiner, Terminal

_LONGEST_NOTES = 200
_TECHNIQUES = ("technique", "technique10", "technique11")


class HlslRefiner(Refiner):
    def __init__(self, terminals: list[Terminal]) -> None:
        super().__init__(_tidied(terminals))

    def _rules(self) -> dict[str, Callable[[int], None]]:
        return super()._rules() | {
            "<": self._angle_bracket,
            "class": self._class,
            "const": self._const,
            "namespace": self._namespace,
            "unsigned": self._unsigned,
            **dict.fromkeys(("SamplerState", "sampler", "sampler2D"), self._sampler),
            **dict.fromkeys(_TECHNIQUES, self._technique),
        }

    def _layout(self, at: int) -> None:
        """It is a name like any other."""

    def _is_cast(self, is_type: bool, following: str) -> bool:
        """Only the name can tell `(float) -x` from `(y) - x`."""
        return following in OPERAND_STARTS or (is_type and following in ("SIGN", "STEP"))

    def _end_of_type(self, at: int) -> int | None:
        is_two_words = (
            self.terminals[at].text == "unsigned" and self.terminals[at + 1].type == "NAME"
        )
        return super()._end_of_type(at + is_two_words)

    def _struct(self, at: int) -> None:
        """As in C, `struct Ray ray;` only uses the type."""
        super()._struct(at)
        if [terminal.type for terminal in self.terminals[at + 1 : at + 3]] == ["NAME", "NAME"]:
            self._retype(at, "")

    def _class(self, at: int) -> None:
        """It is a struct by another name."""
        if self.terminals[at + 1].type == "NAME" and self.terminals[at + 2].text in ("{", ":"):
            self._retype(at, "STRUCT")
            self._struct(at)

    def _namespace(self, at: int) -> None:
        if self.terminals[at + 1].type == "NAME":
            self._retype(at, "NAMESPACE")

    def _technique(self, at: int) -> None:
        """Drop an effect file's list of passes, which is for the program that loads it."""
        if at and self.terminals[at - 1].text not in (";", "}"):
            return
        opener = at + 1 + (self.terminals[at + 1].type == "NAME")
        if self.terminals[opener].text not in ("{", "<"):
            return
        depth = 0
        for end in range(opener, len(self.terminals)):
            text = self.terminals[end].text
            if text in _TECHNIQUES:
                return
            depth += (text == "{") - (text == "}")
            if text == "}" and depth == 0:
                for inner in range(at, end + 1):
                    self._retype(inner, "")
                return

    def _unsigned(self, at: int) -> None:
        following = self.terminals[at + 1]
        if re.fullmatch("int([1-4](x[1-4])?)?", following.text):
            self._retype(at, "")
            self.terminals[at + 1] = following._replace(text=f"u{following.text}")
        else:
            self.terminals[at] = self.terminals[at]._replace(text="uint")

    def _const(self, at: int) -> None:
        """`float const x` is `const float x`. After a method's parameters, it only promises."""
        type, const = self.terminals[at - 1], self.terminals[at]
        if type.type == "NAME" and self._is_type(type.text):
            self.terminals[at - 1 : at + 1] = const, type
        elif type.text == ")" and self.terminals[at + 1].text in ("{", ";"):
            self._retype(at, "")

    def _sampler(self, at: int) -> None:
        """Drop the block of settings after a sampler's name, which only effect files heed."""
        opener, end = self._find(at, "{"), self._find(at, ";")
        words = [terminal.text for terminal in self.terminals[at:opener]]
        if opener and (end is None or opener < end) and words.count("(") == words.count(")"):
            is_assigned = words[-2:] == ["=", "sampler_state"]
            if is_assigned or len(words) == 2 or words[2:4] == [":", "register"]:
                self._drop(opener - 2 * is_assigned, ["}"])

    def _angle_bracket(self, at: int) -> None:
        following = [terminal.type for terminal in self.terminals[at + 1 : at + 4]]
        if following == ["NAME", "NAME", "EQUAL"]:
            self._drop(at, [";", ">"])  # Notes for tools: `float gain < float UIMax = 2; >;`
        elif TEMPLATE.fullmatch(self.terminals[at - 1].text):
            end = self._find(at, ">")
            if end and self._is_type(self.terminals[at + 1].text):
                self._retype(at, "TEMPLATE_OPEN")
                self._retype(end, "TEMPLATE_CLOSE")

    def _drop(self, start: int, ending: list[str]) -> None:
        """Drop everything up to the end of some tokens, if they come soon."""
        texts = [terminal.text for terminal in self.terminals[start : start + _LONGEST_NOTES]]
        ends = (n + len(ending) for n, text in enumerate(texts) if text == ending[0])
        count = next((end for end in ends if texts[end - len(ending) : end] == ending), 0)
        for at in range(start, start + count):
            self._retype(at, "")


def _tidied(terminals: list[Terminal]) -> list[Terminal]:
    """Joins `Noise::hash` and `1.#INF`, and drops the words in a type that change nothing."""
    tidy: list[Terminal] = []
    for at, terminal in enumerate(terminals):
        text = terminal.text
        if text == "INF" and _ends_with(tidy, "1.", "#"):
            _merge(tidy, terminal, "1e999")
        elif terminal.type == "NAME" and _ends_with(tidy, ":", ":"):
            if len(tidy) > 2 and tidy[-3].type == "NAME":
                _merge(tidy, terminal, f"{tidy[-3].text}::{text}", 3)
            else:
                tidy.append(terminal)
        elif not (
            (text in ("unorm", "snorm") and _ends_with(tidy, "<"))
            or (text == "const" and _ends_with(tidy, "(") and _is_only_a_type(terminals, at))
        ):
            tidy.append(terminal)
    return tidy


def _ends_with(terminals: list[Terminal], *texts: str) -> bool:
    if not terminals or terminals[-1].text != texts[-1]:
        return False
    return tuple(terminal.text for terminal in terminals[-len(texts) :]) == texts


def _merge(terminals: list[Terminal], last: Terminal, text: str, count: int = 2) -> None:
    first = terminals[-count]
    terminals[-count:] = [Terminal(first.type, text, join(first.origin, last.origin))]


def _is_only_a_type(terminals: list[Terminal], const: int) -> bool:
    """Whether this is the `const` of `(const float)`."""
    return [terminal.type for terminal in terminals[const + 1 : const + 3]] == ["NAME", "RPAR"]
