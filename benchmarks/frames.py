"""Time shaders on both of our engines, on llvmpipe and on Skia, and plot the result.

    python benchmarks/frames.py [FOLDER...] [--size 640x360] [--plot frames.png]

Shadertoy sources (`mainImage`) race llvmpipe, and `.sksl` files race Skia. With no folder, it
takes the gallery and `benchmarks/sksl`. It needs the `reference` extra.
"""

import argparse
import math
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

import rivals

import shaderlab

FOLDERS = [Path(shaderlab.__file__).with_name("gallery"), Path(__file__).with_name("sksl")]
SUFFIXES = {".glsl", ".frag", ".sksl"}
START = 1.5
RATIOS = [
    ("JIT frame against llvmpipe's", "llvmpipe", "jit"),
    ("First frame against llvmpipe's", "llvmpipe first", "auto first"),
    ("JIT frame against Skia's", "skia", "jit"),
    ("NumPy frame against Skia's", "skia", "numpy"),
]
COLUMNS = ["jit", "numpy", "llvmpipe", "skia", "auto first", "llvmpipe first"]


def next_frame(frames: Iterator) -> float:
    began = time.perf_counter()
    next(frames)
    return time.perf_counter() - began


def steady(frames: Iterator) -> float:
    """The best of up to nine frames, after one that warms up."""
    seconds = next_frame(frames)
    return min(next_frame(frames) for _ in range(9 if seconds < 0.5 else 2))


def our_frames(path: Path, size: tuple[int, int], engine: str) -> Iterator:
    yield from shaderlab.load(path).frames(*size, time=START, engine=engine, dtype="uint8")


def measure(path: Path, size: tuple[int, int], gl) -> dict[str, float]:
    seconds = {"auto first": next_frame(our_frames(path, size, "auto"))}
    seconds |= {engine: steady(our_frames(path, size, engine)) for engine in ("jit", "numpy")}
    shader = shaderlab.load(path)
    if any(texture.is_used for texture in shader.textures.values()):
        return seconds
    if shader.language == "sksl":
        sizes = {name: uniform.type.slots for name, uniform in shader.uniforms.items()}
        seconds["skia"] = steady(rivals.skia_frames(shader.source, sizes, size, START))
    elif shader.language == "shadertoy":
        frames = rivals.llvmpipe_frames(gl, shader.source, size, START)
        seconds |= {"llvmpipe first": next_frame(frames), "llvmpipe": steady(frames)}
    return seconds


def plot(results: dict[str, dict[str, float]], size: tuple[int, int], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 1.5 + 0.3 * len(results)), layout="constrained")
    ax = figure.subplots()
    styles = {"jit": "o", "numpy": "s", "llvmpipe": "^", "skia": "D"}
    for (engine, marker), colour in zip(
        styles.items(), ["#0072B2", "#56B4E9", "#D55E00", "#E69F00"], strict=True
    ):
        times = [1000 * seconds.get(engine, math.nan) for seconds in results.values()]
        ax.plot(times, list(results), marker, color=colour, label=engine)
    ax.set(xscale="log", xlabel="milliseconds for one {}×{} frame".format(*size))
    ax.invert_yaxis()
    ax.grid(alpha=0.3)
    figure.legend(loc="outside upper center", ncols=4)
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folders", nargs="*", type=Path, default=FOLDERS)
    parser.add_argument("--size", default="640x360")
    parser.add_argument("--plot", type=Path)
    options = parser.parse_args()
    size = tuple(map(int, options.size.split("x")))
    paths = [path for folder in options.folders for path in sorted(folder.iterdir())]

    shaderlab.compile("void main() {}")  # Neither side's first frame includes loading it.
    gl, results = rivals.open_llvmpipe(), {}
    print(f"{'milliseconds':24}", *(f"{column:>14}" for column in COLUMNS))
    for path in (path for path in paths if path.suffix.lower() in SUFFIXES):
        try:
            results[path.name] = seconds = measure(path, size, gl)
        except (shaderlab.CompileError, shaderlab.RenderError) as error:
            print(f"{path.name:24} left out: {str(error).splitlines()[0]}")
            continue
        cells = (f"{1000 * seconds[c]:14.2f}" if c in seconds else " " * 14 for c in COLUMNS)
        print(f"{path.name:24}", *cells)
    for title, theirs, ours in RATIOS:
        if ratios := [row[theirs] / row[ours] for row in results.values() if theirs in row]:
            mean = statistics.geometric_mean(ratios)
            print(f"{title}: {mean:.2f}x its speed (worst {min(ratios):.2f}x, of {len(ratios)})")
    if options.plot:
        plot(results, size, options.plot)


if __name__ == "__main__":
    main()
