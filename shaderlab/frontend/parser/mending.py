"""Makes a shader with syntax errors fit the grammar, so that the checker can go through the rest.

A `;` that is surely missing is put in. Any other statement with a mistake becomes one terminal,
together with the blocks and `else` arms that belong to it.
"""

import bisect
from collections.abc import Sequence
from itertools import takewhile

from shaderlab.frontend.parser.recovery import Findings
from shaderlab.frontend.parser.tables import literal
from shaderlab.frontend.parser.terminals import Terminal


def mend(terminals: Sequence[Terminal], findings: Findings) -> list[Terminal]:
    mended: list[Terminal] = []
    done, starts = 0, findings.statement_starts
    for at, lacks_semicolon in findings.places:
        if at < done:
            continue
        if lacks_semicolon:
            mended += [*terminals[done:at], literal(";", terminals[at - 1].origin)]
            done = at
            continue
        following = bisect.bisect_right(starts, at)
        start = max(done, starts[following - 1])
        end = starts[following] if following < len(starts) else len(terminals) - 1
        last = _end_of_statement(terminals, start, end)
        head = takewhile(lambda terminal: terminal.text != "{", terminals[end - 1 : last])
        words = " ".join(terminal.text for terminal in (*terminals[start : end - 1], *head))
        mended += [*terminals[done:start], Terminal("UNREADABLE", words, terminals[start].origin)]
        done = last
    return [*mended, *terminals[done:]]


def _end_of_statement(terminals: Sequence[Terminal], start: int, earliest: int) -> int:
    depth = 0
    for at in range(start, len(terminals) - 1):
        text, goes_on = terminals[at].text, terminals[at + 1].type in ("ELSE", "ELSE_IF")
        depth += (text == "{") - (text == "}")
        if depth < 0:
            return at
        if depth == 0 and at + 1 >= earliest and text in (";", "}") and not goes_on:
            return at + 1
    return len(terminals) - 1
