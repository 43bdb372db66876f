"""Files and pastes as they really come."""

import numpy as np
import pytest

import shaderlab
from shaderlab.source.files import from_text, read_source

SHADER = """\
#version 300 es
// Caf\u00e9 \u2013 \u201cgreen\u201d
precision highp float;
#define GREEN \\
    0.5
out vec4 color;
void main() { color = vec4(0.0, GREEN, __LINE__, 1.0); }
"""

SAVED = {
    "utf-8": SHADER.encode(),
    "utf-8 with a mark": SHADER.encode("utf-8-sig"),
    "utf-16": SHADER.encode("utf-16"),
    "utf-16 with no mark": SHADER.encode("utf-16-be"),
    "windows": SHADER.replace("\n", "\r\n").encode("cp1252"),
    "old mac": SHADER.replace("\n", "\r").encode("mac-roman"),
    "tabs": SHADER.replace(" ", "\t").encode(),
    "web page": SHADER.replace(" ", "\u00a0").encode(),
    "other scripts": SHADER.replace("green", "\u7dd1 \u0623\u062e\u0636\u0631 \U0001f600").encode(),
    "no last line feed": SHADER.rstrip().encode(),
}


@pytest.mark.parametrize("data", SAVED.values(), ids=SAVED)
def test_every_way_of_saving_draws_the_same(data, tmp_path):
    path = tmp_path / "My Shader.FRAG"
    path.write_bytes(data)
    picture = shaderlab.load(path).render(1, 1, engine="numpy")
    assert np.asarray(picture).tolist() == [[[0.0, 0.5, 7.0, 1.0]]]


def test_a_paste_may_have_blank_lines_before_its_version():
    picture = shaderlab.compile(f"\ufeff\r\n  \r\n{SHADER}").render(1, 1, engine="numpy")
    assert np.asarray(picture)[0, 0, 2] == 9.0


def test_code_in_an_old_encoding_names_the_cause(tmp_path):
    (tmp_path / "a.frag").write_bytes(SHADER.replace("out ", "out\u00a0").encode("cp1252"))
    with pytest.raises(shaderlab.CompileError, match="save it as UTF-8"):
        shaderlab.load(tmp_path / "a.frag")


def test_half_a_surrogate_pair_is_replaced():
    assert from_text("// \ud83d").text == "// \ufffd"


@pytest.mark.parametrize("name", ["missing.frag", ".", "nul\0.frag"])
def test_what_cannot_be_read_is_a_compile_error(name, tmp_path):
    with pytest.raises(shaderlab.CompileError, match="cannot read"):
        read_source(tmp_path / name)
