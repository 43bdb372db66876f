import _thread
import copy
import subprocess
import sys
import threading

import numpy as np
import pytest

import shaderlab
from shaderlab.vm import engines, pictures, tiles
from shaderlab.vm.frame import Frame
from shaderlab.vm.jit.llvm import kernels
from shaderlab.vm.regrouping import Regrouping

both = pytest.mark.parametrize("engine", ["numpy", "jit"])
every = pytest.mark.parametrize("engine", engines.ENGINES)

RIPPLES = """
uniform float speed = 1.0;
void main() {
    float v = 0.0;
    for (float x = 0.0; x < gl_FragCoord.x; x += 9.0) v += sin(x * speed + gl_FragCoord.y);
    gl_FragColor = vec4(fract(v * 43758.5), fwidth(v), gl_FragCoord.xy);
}
"""


def pixels(shader, *size, **options):
    return np.asarray(shader.render(*size, **options))


@every
@pytest.mark.parametrize("size", [(1, 1), (3, 1), (2, 7), (9, 9), (67, 35)])
def test_a_picture_of_any_size_is_the_corner_of_a_larger_one(engine, size):
    shader = shaderlab.compile(RIPPLES)
    large = pixels(shader, 80, 40, engine="numpy")
    np.testing.assert_array_equal(
        pixels(shader, *size, engine=engine), large[-size[1] :, : size[0]]
    )


def test_tiles_do_not_show_when_a_slow_one_is_cut_up(monkeypatch):
    shader = shaderlab.compile(RIPPLES)
    monkeypatch.setattr(tiles, "_LARGE", 900)
    monkeypatch.setattr(tiles, "SMALL_TILE", 100)
    monkeypatch.setattr(tiles, "_SHARE_FOR_A_LARGE_TILE", 1e-7)
    tiled = pixels(shader, 61, 47, engine="numpy")
    np.testing.assert_array_equal(tiled, pixels(shader, 61, 47, engine="jit"))


@pytest.mark.parametrize("dtype", ["float32", "uint8"])
def test_regrouping_does_not_show(monkeypatch, dtype):
    shader = shaderlab.compile(RIPPLES.replace("x < gl_FragCoord.x", "x < 9e3 / gl_FragCoord.x"))
    expected = pixels(shader, 201, 171, engine="jit", dtype=dtype)
    keep, splits = Regrouping._keep, []
    monkeypatch.setattr(Regrouping, "_keep", lambda *given: splits.append(keep(*given)))
    np.testing.assert_array_equal(pixels(shader, 201, 171, engine="numpy", dtype=dtype), expected)
    assert splits


@pytest.mark.parametrize("group", [(4, 4), (8, 4), (8, 8)])
@pytest.mark.parametrize("dtype", ["float32", "uint8"])
def test_the_shape_of_a_group_does_not_show(monkeypatch, group, dtype):
    monkeypatch.setattr(kernels, "group_shape", lambda *_: group)
    shader = shaderlab.compile(RIPPLES)
    ours, theirs = (pixels(shader, 29, 13, engine=e, dtype=dtype) for e in ("jit", "numpy"))
    np.testing.assert_array_equal(ours, theirs)


@both
def test_nothing_is_written_outside_the_picture(engine):
    program = shaderlab.compile("void main() { gl_FragColor = vec4(1); }").raster.program
    canvas = np.zeros((30, 30, 4), np.float32)
    pictures.draw(program, Frame(11, 9, np.zeros(0, np.uint32)), canvas[10:19, 10:21][::-1], engine)
    assert canvas[10:19, 10:21].all() and canvas.sum() == 11 * 9 * 4


@both
def test_bytes_round_and_clamp(engine):
    source = "uniform vec4 c; void main() { gl_FragColor = c; }"
    options = {"uniforms": {"c": [np.nan, 7, -1, 0.5]}, "engine": engine, "dtype": "uint8"}
    assert pixels(shaderlab.compile(source), 1, 1, **options).tolist() == [[[0, 255, 0, 128]]]


@every
def test_ctrl_c_ends_a_render_and_the_next_one_works(engine):
    shader = shaderlab.compile("void main() { while (gl_FragCoord.x > 9.0) gl_FragColor += 1.0; }")
    shader.render(2, 2, engine=engine)
    threading.Timer(0.2, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        shader.render(600, 400, engine=engine, timeout=60)
    assert pixels(shaderlab.compile(RIPPLES), 600, 4, engine=engine)[-1, 599, 2] == 599.5


def test_without_llvmlite_auto_still_draws():
    script = f"""
import sys
sys.modules["llvmlite"] = None
import shaderlab
shader = shaderlab.compile({RIPPLES!r})
print(shader.render(300, 300).__array__()[-1, 7, 2])
try:
    shader.render(4, 4, engine="jit")
except shaderlab.RenderError as error:
    print(error)
"""
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert printed.startswith("7.5\nthe JIT needs the package llvmlite")


def test_a_group_that_is_wholly_discarded_stops_but_a_helper_runs_on():
    shader = shaderlab.compile("""
        void main() {
            if (gl_FragCoord.x > 1.0) discard;
            float v = gl_FragCoord.x;
            for (int i = 0; gl_FragCoord.x > 16.0 || i < 3; i++) v *= 2.0;
            gl_FragColor = vec4(dFdx(v));
        }""")
    assert pixels(shader, 32, 2, engine="jit", timeout=1)[0, :, 0].tolist() == [8] + [0] * 31


@both
def test_lanes_are_active_before_any_op_says_so(engine):
    listing = """splat_4_constants $0..3 = 1.0
                 copy_4_slots_masked c = Mask($0..3)
                 load_src src.rgba = c"""
    assert pixels(shaderlab.compile(listing, "raster"), 1, 1, engine=engine).tolist() == [[[1] * 4]]


@pytest.mark.parametrize("engine", ["jit", "auto"])
def test_frames_that_share_a_launch_follow_every_change(engine):
    shader = shaderlab.compile(
        """#version 450
        uniform float iTime, gain;
        uniform vec2 iResolution;
        uniform int iFrame;
        uniform sampler2D image;
        in vec2 uv;
        out vec4 colour;
        void main() { colour = vec4(iTime * gain, iFrame, texture(image, uv).r, iResolution.x); }"""
    )
    shader.render(21, 13, engine="jit")
    ours, theirs = (shader.player(21, 13, engine=each) for each in (engine, "numpy"))
    changes = [{}, {"gain": 2}, {"image": "checker"}, {"image": "noise"}]
    options = [{}, {}, {"scale": 2}, {"scale": 2}, {}, {"dtype": "uint8"}, {"dtype": "uint8"}, {}]
    pairs = []
    for change in changes:
        for player in (ours, theirs):
            player.set(change)
        for time, option in enumerate(options):
            pairs.append([player.draw(time / 16, **option) for player in (ours, theirs)])
    pairs.append([copy.deepcopy(ours).draw(1.0), theirs.draw(1.0)])
    for pair in pairs:  # No later frame has drawn over an earlier one.
        np.testing.assert_array_equal(*pair)
