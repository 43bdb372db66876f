"""The pipeline against Mesa, against exact arithmetic, and its two ways against each other."""

import functools
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import shaderlab
from shaderlab import Draw, Mesh, Scene
from shaderlab.triangles import bands, binning, pipeline, quad_lists, quads
from shaderlab.triangles.geometry import Fate
from tests.support.tools import mesa_context, needs_mesa

both = pytest.mark.parametrize("engine", ["numpy", "jit"])
CLEAR = (0.25, 0.5, 0.125, 1.0)


def sources(body="result = shade;", how=""):
    return (
        f"#version 330\nin vec4 place, tone; {how} out vec4 shade;\n"
        "void main() { gl_Position = place; gl_PointSize = 5.0; shade = tone; }",
        f"#version 330\n{how} in vec4 shade; out vec4 result; void main() {{ {body} }}",
    )


@functools.cache
def shaders(body="result = shade;", how=""):
    return [shaderlab.compile(source) for source in sources(body, how)]


def scattered(seed, count, reach=1.0, nearest_w=0.5):
    random = np.random.default_rng(seed)
    w = random.uniform(nearest_w, 2.5, (count, 1))
    xyz = random.uniform(-reach, reach, (count, 3)) * np.maximum(w, 0.5)
    return {"place": np.hstack([xyz, w]), "tone": random.random((count, 4))}


def flat_mesh(points, size, depth=0.0):
    """From pixel coordinates."""
    xy = np.array(points, float) / size * 2 - 1
    place = np.hstack([xy, np.broadcast_to([depth, 1], xy.shape)])
    return Mesh({"place": place, "tone": np.ones((len(xy), 4))})


def on_mesa(attributes, size, primitive, body, how, depth="less", cull=None, blend=None):
    gl = mesa_context()
    program = gl.program(*sources(body, how))
    arrays = [(gl.buffer(a.astype("f4")), "4f", n) for n, a in attributes.items() if n in program]
    target = gl.framebuffer([gl.texture(size, 4, dtype="f4")], gl.depth_renderbuffer(size))
    target.use()
    target.clear(*CLEAR)
    flags = {gl.DEPTH_TEST: depth, gl.CULL_FACE: cull, gl.BLEND: blend, gl.PROGRAM_POINT_SIZE: True}
    gl.enable_only(sum(flag for flag, is_on in flags.items() if is_on))
    gl.cull_face = cull or "back"
    over = gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA, gl.ONE, gl.ONE_MINUS_SRC_ALPHA
    gl.blend_func = over if blend == "alpha" else (gl.ONE, gl.ONE)
    gl.vertex_array(program, arrays).render(getattr(gl, primitive.upper()))
    gl.enable_only(gl.NOTHING)
    pixels = np.frombuffer(target.read(components=4, dtype="f4"), "f4")
    return pixels.reshape(size[1], size[0], 4)[::-1]


PLAIN = "result = shade;"
SIDES = "result = gl_FrontFacing ? shade : shade.bgra;"
CASES = {
    "perspective": ("triangles", PLAIN, "", {}),
    "on the screen": ("triangles", PLAIN, "noperspective", {}),
    "flat strip": ("triangle_strip", SIDES, "flat", {}),
    "flat fan": ("triangle_fan", SIDES, "flat", {}),
    "culled strip": ("triangle_strip", PLAIN, "", {"cull": "back"}),
    "culled front": ("triangles", SIDES, "", {"cull": "front"}),
    "no depth": ("triangles", PLAIN, "", {"depth": None}),
    "glass": ("triangles", PLAIN, "", {"blend": "alpha"}),
    "glow": ("triangles", PLAIN, "", {"blend": "add", "depth": None}),
    "holes": ("triangles", "if (shade.g < 0.4) discard; result = gl_FragCoord.zwzw;", "", {}),
    "own depth": ("triangles", "gl_FragDepth = shade.b; result = shade;", "", {}),
    "slopes": (
        "triangles",
        "result = 9.0 * vec4(dFdx(shade.rg), dFdy(shade.ba));",
        "noperspective",
        {},
    ),
    "lines": ("lines", PLAIN, "", {}),
    "flat line strip": ("line_strip", PLAIN, "flat", {}),
    "points": ("points", "result = vec4(gl_PointCoord, shade.ba);", "", {}),
}


@needs_mesa
@pytest.mark.parametrize("is_clipped", [False, True])
@pytest.mark.parametrize("name", CASES)
def test_pictures_match_mesas_and_both_engines_give_the_same_bits(name, is_clipped):
    primitive, body, how, state = CASES[name]
    # Mesa's own `noperspective` goes wrong on clipped triangles, so the next test takes those.
    if is_clipped and primitive != "points" and how != "noperspective":
        attributes = scattered(len(name), 36, reach=1.6, nearest_w=-0.3)
    else:
        attributes = scattered(len(name) + is_clipped, 36, reach=0.9)
    draw = Draw(*shaders(body, how), Mesh(attributes, primitive=primitive), **state)
    ours, compiled = (Scene([draw], CLEAR).render(83, 61, engine=e) for e in ("numpy", "jit"))
    np.testing.assert_array_equal(ours, compiled)
    np.testing.assert_array_equal(ours.depth, compiled.depth)
    theirs = on_mesa(attributes, (83, 61), primitive, body, how, **state)
    drawn, wrong = (theirs != CLEAR).any(axis=-1), (abs(ours - theirs) > 0.02).any(axis=-1)
    # OpenGL leaves it open just which pixel a line ends on.
    allowed = len(attributes["place"]) if "line" in name else 0.01 * drawn.sum()
    assert drawn.sum() > 100 and wrong.sum() <= allowed


@pytest.mark.parametrize("last_w", [1.5, 0.2, -0.4])
def test_noperspective_stays_linear_on_the_screen_through_clipping(last_w):
    place = np.array([(-1, -0.8, 0, 1), (1.5, -1, 0.5, 2), (0.1, 0.5, -2, last_w)])
    mesh = Mesh({"place": place, "tone": np.eye(4)[:3]})
    picture = Draw(*shaders(how="noperspective"), mesh).render(40, 40)
    y, x = (np.mgrid[39:-1:-1, :40] + 0.5) / 20 - 1
    projected = np.hstack([place[:, :2] / place[:, 3:], np.ones((3, 1))])
    weights = np.stack([x, y, np.ones_like(x)], axis=-1) @ np.linalg.inv(projected)
    drawn = picture.depth < 1
    assert drawn.sum() > 50 and abs(picture[..., :3] - weights)[drawn].max() < 1e-3


def exactly_covered(corners, size):
    """By the rules as the manual states them, in fractions."""
    a, b, c = ((Fraction(round(x * 256), 256), Fraction(round(y * 256), 256)) for x, y in corners)
    area = (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
    edges = [(a, b), (b, c), (c, a)] if area > 0 else [(a, c), (c, b), (b, a)]

    def is_inside(x, y, start, end):
        dx, dy = end[0] - start[0], end[1] - start[1]
        side = dx * (y + Fraction(1, 2) - start[1]) - dy * (x + Fraction(1, 2) - start[0])
        return side > 0 or (side == 0 and (dy < 0 or (dy == 0 and dx > 0)))

    rows = [[all(is_inside(x, y, *e) for e in edges) for x in range(size)] for y in range(size)]
    return np.array(rows[::-1]) & (area != 0)


coordinates = st.one_of(st.integers(-4, 36).map(lambda n: n / 2), st.integers(-8000, 8000))


@both
@settings(max_examples=40, deadline=None, derandomize=True)
@given(corners=st.lists(st.tuples(coordinates, coordinates), min_size=3, max_size=3))
def test_coverage_is_exact_on_edges_and_for_far_vertices(engine, corners):
    picture = Draw(*shaders(), flat_mesh(corners, 16)).render(16, 16, engine=engine)
    np.testing.assert_array_equal(picture[..., 0] == 1, exactly_covered(corners, 16))


@both
@pytest.mark.parametrize("seed", range(3))
def test_a_fan_that_is_clipped_on_every_side_covers_each_pixel_once(engine, seed):
    random = np.random.default_rng(seed)
    angles = (np.arange(12) + random.random(12) / 2) * np.pi / 6
    rim = np.stack([np.cos(angles), np.sin(angles)], axis=1) * random.uniform(50, 1e5, (12, 1))
    xy = np.vstack([random.uniform(-0.9, 0.9, (1, 2)), rim, rim[:1]])
    place = np.hstack([xy, np.zeros((14, 1)), np.ones((14, 1))])
    mesh = Mesh({"place": place, "tone": np.ones((14, 4))}, primitive="triangle_fan")
    picture = Draw(*shaders(), mesh, depth=None, blend="add").render(37, 29, engine=engine)
    assert (np.asarray(picture) == 1).all()


@both
@pytest.mark.parametrize(
    ("state", "shown", "depth"),
    [
        ({}, 1, 0.25),
        ({"depth": "less_equal"}, 2, 0.25),
        ({"depth": None}, 3, 1.0),
        ({"depth_write": False}, 3, 1.0),
    ],
)
def test_which_of_several_fragments_shows(engine, state, shown, depth):
    place = [(x, y, z, 1) for z in (0, -0.5, -0.5, 0.5) for x, y in ((-1, -1), (3, -1), (-1, 3))]
    mesh = Mesh({"place": place, "tone": np.arange(4.0).repeat(3)})
    picture = Draw(*shaders(), mesh, **state).render(9, 9, engine=engine)
    assert (picture[..., 0] == shown).all() and (picture.depth == depth).all()


HOLES = "if (shade.g < 0.4) discard; result = shade;"
WAYS = [(PLAIN, None), ("result = fwidth(shade);", None), (HOLES, None), (PLAIN, "alpha")]


@pytest.mark.parametrize(("body", "blend"), WAYS)
@pytest.mark.parametrize("dtype", ["float32", "uint8"])
def test_chunks_do_not_show(monkeypatch, body, blend, dtype):
    draws = [Draw(*shaders(body), Mesh(scattered(seed, 60)), blend=blend) for seed in (1, 2)]
    whole = Scene(draws, CLEAR).render(45, 71, engine="numpy", dtype=dtype)
    monkeypatch.setattr(quads, "_QUADS_AT_ONCE", 300)
    monkeypatch.setattr(binning, "_MOST_SQUARES", 24)
    monkeypatch.setattr(bands, "_SQUARES_IN_A_TURN", 5)
    monkeypatch.setattr(quad_lists, "_QUADS_OF_A_BAND", 50)
    monkeypatch.setattr(quad_lists, "_QUADS_AT_ONCE", 10)
    for engine in ("numpy", "jit"):
        picture = Scene(draws, CLEAR).render(45, 71, engine=engine, dtype=dtype)
        np.testing.assert_array_equal(picture, whole)
        np.testing.assert_array_equal(picture.depth, whole.depth)


@pytest.mark.parametrize(("body", "blend"), WAYS)
@pytest.mark.parametrize(
    ("count", "spreads", "size"),
    [
        (20_000, (0.03, 0.03, 0.03), (150, 100)),  # More than one core bins these.
        (60, (0.01, 0.01, 30), (301, 203)),  # Slivers, which are narrowed to their spans.
        (6, (40, 40, 40), (4001, 3)),
        (60, (2, 2, 2), (1, 1)),
    ],
)
def test_bands_give_the_bits_of_drawing_in_order(body, blend, count, spreads, size):
    random = np.random.default_rng(count)
    offsets = random.uniform(-1, 1, (count, 3, 3)) * np.array(spreads)[:, None] * (1, 1, 0.01)
    xyz = (random.uniform(-0.9, 0.9, (count, 1, 3)) + offsets).reshape(-1, 3)
    mesh = Mesh({"place": xyz, "tone": random.uniform(0.3, 1, (3 * count, 4))})
    draw = Draw(*shaders(body), mesh, blend=blend)
    in_order, in_bands = (draw.render(*size, engine=engine) for engine in ("numpy", "jit"))
    assert (in_order.depth < 1).any()
    np.testing.assert_array_equal(in_bands, in_order)
    np.testing.assert_array_equal(in_bands.depth, in_order.depth)


FATES = {
    Fate.RASTERISED: [(-1, -1, 0, 1), (1, -1, 0, 1), (0, 1, -3, 1)],
    Fate.BETWEEN_PIXELS: [(0, 0, 0, 1), (0.01, 0, 0, 1), (0, 0.01, 0, 1)],
    Fate.CULLED: [(1, -1, 0, 1), (-1, -1, 0, 1), (0, 1, 0, 1)],
    Fate.NO_AREA: [(-1, -1, 0, 1), (0, 0, 0, 1), (1, 1, 0, 1)],
    Fate.OFF_SCREEN: [(2, -1, 0, 1), (3, -1, 0, 1), (2, 1, 0, 1)],
    Fate.TOO_FAR: [(-1, -1, 2, 1), (1, -1, 2, 1), (0, 1, 2, 1)],
    Fate.TOO_NEAR: [(-1, -1, -2, 1), (1, -1, -2, 1), (0, 1, -2, 1)],
    Fate.BEHIND_THE_EYE: [(-1, -1, 0, -1), (1, -1, 0, -1), (0, 0, 0, 0)],
    Fate.NOT_FINITE: [(-1, -1, 0, 1), (1, -1, 0, 1), (0, np.nan, 0, 1)],
}


@both
def test_each_triangle_gets_its_fate(engine):
    place = np.concatenate(list(FATES.values()))
    draw = Draw(*shaders(), Mesh({"place": place, "tone": np.ones(len(place))}), cull="back")
    player = draw.player(8, 8)
    target = player.cleared(1, np.dtype("f4"))
    geometry = pipeline.draw(player.draws[0].call(1), target, engine)
    assert geometry.fates.tolist() == list(FATES) and geometry.clipped.tolist() == [0]


@both
def test_an_endless_loop_names_its_pixel_or_its_vertex(engine):
    stuck = shaders("while (gl_FragCoord.xy == vec2(11.5, 9.5)) result += shade;")
    mesh = flat_mesh([(8, 8), (16, 8), (8, 16)], 16)
    with pytest.raises(shaderlab.RenderError, match=r"does not end: pixel \(11, 9\)"):
        Draw(*stuck, mesh).render(16, 16, engine=engine, timeout=0.01)
    vertex = shaderlab.compile("void main() { while (gl_VertexID == 2) gl_Position += 1.0; }")
    with pytest.raises(shaderlab.RenderError, match="does not end: vertex 2 of instance 0 is"):
        Draw(vertex, None, mesh, instances=2).render(16, 16, engine=engine, timeout=0.01)


@pytest.mark.parametrize("dtype", ["uint8", "float32"])
@pytest.mark.parametrize("draws", [0, 2])
def test_a_large_picture_is_cleared_to_its_edges(dtype, draws):
    source = "#version 330 core\nout vec4 colour; void main() { colour = gl_FragCoord / 700.0; }"
    cube = shaderlab.Draw(None, shaderlab.compile(source), "cube")
    scene = shaderlab.Scene([cube] * draws, clear=(0.1, 0.2, 0.3, 0.4))
    ours, theirs = (scene.render(603, 451, engine=each, dtype=dtype) for each in ("jit", "numpy"))
    np.testing.assert_array_equal(ours, theirs)
    np.testing.assert_array_equal(ours.depth, theirs.depth)
