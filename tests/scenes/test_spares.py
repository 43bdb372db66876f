"""A second `render` may take up the first one's players, but must see whatever has changed."""

import gc
import weakref

import numpy as np
import pytest

import shaderlab
from shaderlab import Camera, Draw, Mesh, Scene
from shaderlab.scenes import spares

VERTEX = """#version 330 core
in vec2 position; uniform vec2 shift;
void main() { gl_Position = vec4(position + shift, 0, 1); }"""
FRAGMENT = """#version 330 core
uniform vec3 tint; uniform float gain = 1.0; uniform vec4 iMouse; uniform int iFrame;
uniform sampler2D image;
out vec4 colour;
void main() {
    colour = vec4(tint * gain + texture(image, vec2(0.5)).rgb, 1.0 / tint.r) + iMouse + iFrame;
}"""
COVER = Mesh({"position": [[-1, -1], [3, -1], [-1, 3]]})


def new_draw(**uniforms):
    values = {"image": np.zeros((1, 1, 4)), **uniforms}
    return Draw(shaderlab.compile(VERTEX), shaderlab.compile(FRAGMENT), COVER, values)


def colour(draw, **options):
    return draw.render(4, 4, **options).pixel(3, 3).tolist()


def test_the_players_are_taken_up_again():
    draw = new_draw(tint=(1, 2, 3), image="checker")
    first = colour(draw)
    left = spares._spares[draw]
    assert colour(draw, time=2.0) == first and spares._spares[draw] is left


@pytest.mark.parametrize("kind", [list, np.array])
def test_a_value_that_is_changed_in_place(kind):
    tint = kind([0.0, 2.0, 3.0])
    draw = new_draw(tint=tint)
    assert colour(draw) == [0, 2, 3, np.inf]
    tint[0] = -0.0
    assert colour(draw) == [0, 2, 3, -np.inf]
    tint[0] = 4.0
    assert colour(draw) == [4, 2, 3, 0.25]


def test_values_from_each_source():
    draw = new_draw(tint=(1, 2, 3))
    scene = Scene([draw])
    assert colour(scene) == [1, 2, 3, 1]
    draw.fragment.set(gain=2)
    assert colour(scene) == [2, 4, 6, 1]
    draw.set(gain=3)
    assert colour(scene) == [3, 6, 9, 1]
    scene.set(gain=4)
    assert colour(scene) == [4, 8, 12, 1]
    assert colour(scene, uniforms={"gain": 5}) == [5, 10, 15, 1]
    assert colour(scene) == [4, 8, 12, 1]
    assert colour(draw) == [3, 6, 9, 1]


def test_nothing_is_left_of_the_last_moment_or_size():
    draw = new_draw(tint=(1, 2, 3))
    assert colour(draw, mouse=(1, 2), frame=10) == [12, 14, 13, 11]
    assert colour(draw) == [1, 2, 3, 1]
    assert draw.render(9, 5).pixel(8, 4).tolist() == [1, 2, 3, 1]


def test_a_file_is_read_again(tmp_path):
    draw, path = new_draw(tint=(1, 0, 0)), tmp_path / "image.png"
    for green in (0, 1):
        shaderlab.Image(np.float32([[[0, green, 0, 1]]])).save(path)
        assert colour(draw, textures={"image": str(path)}) == [1, green, 0, 1]


def test_the_camera_and_the_model_are_followed():
    def lit():
        source = "in vec3 normal; out vec4 colour; void main() { colour = vec4(normal, 1); }"
        return Draw(None, shaderlab.compile(f"#version 330 core\n{source}"), "torus")

    used = lit()
    for scale, yaw in [(1, 0), (1, 50), (0.5, 50), (1, 0)]:
        fresh = lit()
        used.model = fresh.model = np.diag([scale, 1, 1, 1])
        options = {"camera": Camera(yaw=yaw, distance=4, target=(0, 0, 0))}
        np.testing.assert_array_equal(*(d.render(20, 20, **options) for d in (used, fresh)))


def test_a_draw_that_is_twice_in_a_scene():
    scene = Scene([new_draw(tint=(1, 2, 3))] * 2)
    for _ in range(2):
        assert colour(scene, uniforms={"0.gain": 2}) == [2, 4, 6, 1]
        assert colour(scene, uniforms={"1.gain": 2}) == [1, 2, 3, 1]


def test_a_spare_player_does_not_keep_its_draw_alive():
    draw = new_draw(tint=(1, 2, 3))
    colour(draw)
    watched = weakref.ref(draw)
    del draw
    gc.collect()
    assert watched() is None
