import io

import numpy as np
import PIL.Image
import pytest

import shaderlab
from shaderlab import RenderError


def glsl(expression):
    return shaderlab.compile(f"uniform float time; void main() {{ gl_FragColor = {expression}; }}")


def decoded(png):
    return np.asarray(PIL.Image.open(io.BytesIO(png)))


def test_floats_are_kept_and_bytes_are_rounded():
    shader = glsl("vec4(-1.0, 2.0, time / time, 0.5)")
    image = shader.render(3, 2)
    np.testing.assert_array_equal(np.asarray(image)[0, 0], [-1, 2, np.nan, 0.5])
    assert np.asarray(image).shape == (2, 3, 4)
    assert (decoded(image._repr_png_()) == (0, 255, 0, 128)).all()
    np.testing.assert_array_equal(shader.render(3, 2, dtype="uint8"), image.rgba8())


def test_the_top_row_comes_first_and_pixel_counts_as_the_shader_does():
    image = glsl("gl_FragCoord").render(1, 3)
    assert (image[0, 0, 1], image.pixel(0, 0)[1]) == (2.5, 0.5)
    with pytest.raises(RenderError, match="outside"):
        image.pixel(0, -1)


@pytest.mark.parametrize("dtype", ["float32", "uint8"])
def test_premultiplied_colours_are_saved_straight(tmp_path, dtype):
    shader = shaderlab.compile("half4 main(float2 p) { return half4(0.4, 0, 0, 0.4); }")
    shader.render(2, 2, dtype=dtype).save(tmp_path / "a.PNG")
    assert (decoded((tmp_path / "a.PNG").read_bytes()) == (255, 0, 0, 102)).all()


def test_an_animation_saves_as_a_gif_of_the_right_length(tmp_path):
    glsl("vec4(time, 0, 0, 1)").frames(4, 4, fps=30).save(tmp_path / "a.gif", 30)
    with PIL.Image.open(tmp_path / "a.gif") as gif:
        durations = [gif.seek(n) or gif.info["duration"] for n in range(gif.n_frames)]
        assert gif.convert("RGB").getpixel((0, 0)) == (247, 0, 0)
    assert (len(durations), sum(durations)) == (30, 1000)


def test_saving_fails_with_a_reason(tmp_path):
    shader = glsl("vec4(1)")
    with pytest.raises(RenderError, match="never end"):
        shaderlab.save_gif(shader.frames(2, 2), tmp_path / "a.gif")
    for name in ("absent/a.png", "a.unheard-of"):
        with pytest.raises(RenderError, match="cannot write"):
            shader.render(2, 2).save(tmp_path / name)
