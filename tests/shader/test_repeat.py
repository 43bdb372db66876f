"""The short way to an animation's next frame gives the pictures that the long way does."""

import itertools

import numpy as np
import pytest

import shaderlab
from shaderlab.shader.playback.repeat import Repeat
from shaderlab.vm.jit.llvm import launch, plans

CLOCKS = """void mainImage(out vec4 colour, vec2 p) {
    colour = vec4(iTime + p.x, float(iFrame) + p.y, iDate.w + iTimeDelta, 0.5) + iMouse;
    colour += texture(iChannel0, p / iResolution.xy);
}"""
SKSL = "uniform float iTime; half4 main(float2 p) { return half4(p / 9.0, iTime, 0.5); }"
KEYS = "void mainImage(out vec4 c, vec2 p) { c = texelFetch(iChannel0, ivec2(65, p.y), 0); }"
FEEDBACK = "void mainImage(out vec4 c, vec2 p) { c = texture(iChannel0, p) + 0.1; }"
LOOP = """void mainImage(out vec4 colour, vec2 p) {
    colour = vec4(0);
    while (iFrame > 3 && p.y > 5.0 && colour.x < BOUND) colour += sqrt(p.x + colour.y);
}"""


@pytest.fixture
def repeated(monkeypatch):
    """For each frame that was tried the short way: whether that drew it."""
    tries, draw = [], Repeat.draw

    def noted(self, *moment):
        image = draw(self, *moment)
        tries.append(image is not None)
        return image

    monkeypatch.setattr(Repeat, "draw", noted)
    monkeypatch.setattr(launch, "_BRIEF_SECONDS", 600)
    return tries


def assert_same_frames(source, **options):
    shader = shaderlab.compile(source)
    ours, theirs = (
        list(itertools.islice(shader.frames(9, 7, engine=engine, **options), 6))
        for engine in ("jit", "numpy")
    )
    for one, other in zip(ours, theirs, strict=True):
        np.testing.assert_array_equal(one, other)
        assert (one.alpha, one.y_down) == (other.alpha, other.y_down)


def test_all_that_follows_the_clock(repeated):
    options = {"time": 2.5, "fps": 7, "frame": 3, "mouse": (4, 5), "date": "2030-12-24 18:00"}
    assert_same_frames(CLOCKS, textures={"iChannel0": "noise"}, **options)
    assert repeated == [True] * 5


def test_bytes_that_are_counted_from_the_top(repeated):
    assert_same_frames(SKSL, dtype="uint8", fps=10)
    assert repeated == [True] * 5


@pytest.mark.parametrize(("source", "texture"), [(KEYS, "keyboard"), (FEEDBACK, "self")])
def test_a_texture_that_changes_needs_the_player(repeated, source, texture):
    assert_same_frames(source, textures={"iChannel0": texture}, keys="A")
    assert repeated == []


def test_a_loop_that_grows_long_goes_back_to_the_player(repeated, monkeypatch):
    monkeypatch.setattr(plans, "_BRIEF", 1e-6)
    assert_same_frames(LOOP.replace("BOUND", "1e5"))
    assert repeated == [True, True, True, False]


def test_a_loop_that_becomes_endless_is_named(repeated):
    frames = shaderlab.compile(LOOP.replace("BOUND", "1e30")).frames(
        9, 7, engine="jit", timeout=0.01
    )
    with pytest.raises(shaderlab.RenderError, match=r"does not end"):
        list(itertools.islice(frames, 6))
    assert repeated == [True, True, True, False]
