"""Feeds each of our parsers mutations of our own samples, and draws whatever compiles.

Only `CompileError` and `RenderError` may come out. For a longer run, set SHADERLAB_MUTANTS to a
range such as 0:2000.
"""

import contextlib
import functools
import json
import os
import random
import re
from pathlib import Path

import numpy as np
import pytest

import shaderlab
from shaderlab import CompileError, RenderError

MUTANTS = range(*map(int, os.environ.get("SHADERLAB_MUTANTS", "0:40").split(":")))
SAMPLES = Path(__file__).parent / "samples"

_PIECE = re.compile(r"\s+|[%$]?\w+(?:\.\d*)?|[-+*/<>=!&|^]+|.", re.DOTALL)
_ODD_NUMBERS = [
    "0",
    "1",
    "-1",
    "3",
    "5",
    "64",
    "65537",
    "2147483648",
    "4294967295",
    "99999999999",
    "1e39",
    "0.0",
    "1u",
]
_ODD_PIECES = [*'(){}[];,.#"\\?:\0\u00e9\n', "/*", "void", "[]", "null", "struct", "const", "out"]
_ODD_WORDS = [0, 1, 2, 3, 4, 32, 64, 0xFFFF, 0x10000, 0x7FFFFFFF, 0xFFFFFFFF]


def _toy():
    code = "void mainImage(out vec4 c, vec2 p) { c = texture(iChannel0, p / iResolution.xy) + K; }"
    sampler = {"filter": "mipmap", "wrap": "repeat", "vflip": "true"}
    inputs = [{"channel": 0, "type": "buffer", "id": "a", "filepath": "", "sampler": sampler}]
    drawing = {"code": code, "inputs": inputs, "outputs": [{"id": "a", "channel": 0}]}
    passes = [
        {"name": "Image", "type": "image", **drawing},
        {"name": "Buffer A", "type": "buffer", **drawing},
        {"name": "Common", "type": "common", "code": "#define K 0.25", "inputs": []},
    ]
    return json.dumps({"info": {"name": "toy"}, "renderpass": passes}, indent=1)


@functools.cache
def samples(suffix):
    if suffix == ".json":
        return [_toy()]
    if (SAMPLES / f"tour{suffix}").exists():
        return [(SAMPLES / f"tour{suffix}").read_text()]
    listing = {
        ".ir": lambda shader: shader.ir.text(),
        ".skrp": lambda shader: shader.raster.text(),
        ".spvasm": lambda shader: shader.spirv.text(),
        ".spv": lambda shader: shader.spirv.binary,
    }[suffix]
    shaders = [shaderlab.load(path) for path in sorted(SAMPLES.glob("tour.*"))]
    return [listing(variant) for shader in shaders for variant in (shader, shader.unoptimized)]


def _likeness(piece):
    """Swapping a piece for one like it gets past the parser, to the stages behind it."""
    return piece[0].isdigit(), piece[0].isalpha(), piece[0] in "-+*/<>=!&|^", piece[0] in "%$"


def mutate_text(text, rng):
    pieces = text.splitlines(keepends=True) if rng.random() < 0.2 else _PIECE.findall(text)
    solid = [at for at, piece in enumerate(pieces) if not piece.isspace()]
    at, other = rng.choice(solid), rng.choice(solid)
    roll = rng.random()
    if roll < 0.5:
        at = rng.choice([at for at in solid if any(_likeness(pieces[at]))] or solid)
        alike = [pieces[n] for n in solid if _likeness(pieces[n]) == _likeness(pieces[at])]
        pieces[at] = rng.choice(_ODD_NUMBERS if pieces[at][0].isdigit() else alike)
    elif roll < 0.65:
        del pieces[at]
    elif roll < 0.8:
        pieces.insert(at, rng.choice([pieces[at], pieces[other]]))
    elif roll < 0.88:
        pieces[at], pieces[other] = pieces[other], pieces[at]
    elif roll < 0.98:
        pieces[at] = rng.choice(_ODD_PIECES)
    else:
        del pieces[at + 1 :]
    return "".join(pieces) or text


def mutate_binary(data, rng):
    words = np.frombuffer(data, "<u4").tolist()
    at = rng.randrange(1, len(words))
    nearby = (words[at] + rng.choice([-1, 1, 0x10000])) % 2**32
    words[at : at + 1] = rng.choice(
        [[nearby], [rng.choice(words)], [rng.choice(_ODD_WORDS)]] * 3 + [[]]
    )
    return np.array(words, "<u4").tobytes()


def mutant(suffix, seed):
    rng = random.Random(f"{suffix} {seed}")
    sample = rng.choice(samples(suffix))
    for _ in range(rng.choice([1, 1, 1, 2, 4])):
        sample = (mutate_binary if suffix == ".spv" else mutate_text)(sample, rng)
    return sample if suffix == ".spv" else sample.encode()


def exercise(path):
    """Whether it compiled."""
    try:
        shader = shaderlab.load(path)
    except CompileError as error:
        assert str(error).startswith("error: ")
        return False
    for stage in ("tokens", "preprocessed", "ast", "ir", "spirv", "raster"):
        with contextlib.suppress(CompileError, RenderError):
            str(getattr(shader, stage))
    with contextlib.suppress(CompileError, RenderError):
        pictures = [shader.render(3, 2, engine=engine, timeout=0.2) for engine in ("numpy", "jit")]
        np.testing.assert_array_equal(*pictures)
    return True


SUFFIXES = [".frag", ".sksl", ".hlsl", ".json", ".ir", ".skrp", ".spvasm", ".spv"]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_the_samples_themselves_draw(suffix, tmp_path):
    path = tmp_path / f"sample{suffix}"
    for sample in samples(suffix):
        path.write_bytes(sample if isinstance(sample, bytes) else sample.encode())
        assert np.asarray(shaderlab.load(path).render(3, 2, engine="numpy")).shape == (2, 3, 4)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_mutants_raise_only_our_errors(suffix, tmp_path):
    refused = 0
    for seed in MUTANTS:
        path = tmp_path / f"mutant{seed}{suffix}"
        path.write_bytes(mutant(suffix, seed))
        try:
            refused += not exercise(path)
        except Exception as error:
            error.add_note(f"The mutant is {path}")
            raise
    assert refused, "the mutations should break something"
