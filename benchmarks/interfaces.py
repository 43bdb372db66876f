"""Times each feature through each way of using it, at a usual size and at ten times that.

    python -m benchmarks.interfaces [WORD...]

Each time runs from the text of a new shader to the answer. The API and the cells are timed in a
kernel of JupyterLab that has already done the same once. A cell's time lasts until the kernel has
no more to do for its workbench. The command's includes starting Python.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks import kernel_trace, latency, trace
from tests.support.browser import Lab

LIT = """in vec3 normal;
uniform vec3 lightDir;
void main() {
    gl_FragColor = vec4(vec3(0.2 + 0.8 * max(dot(normalize(normal), lightDir), 0.0)), 1.0);
}"""
REDUCTION = kernel_trace.KERNEL.format(kernel_trace.BODIES["reduction"])
MARCHER = trace.MARCHER.replace("uniform int steps;", "const int steps = 100;")

PRELUDE = """import time, numpy as np, shaderlab
import shaderlab.widgets
from shaderlab.cfg import solve
def timed(code, source):
    began = time.perf_counter()
    exec(code, globals(), {"shader": shaderlab.compile(source)})
    return time.perf_counter() - began
def live_at_start(block, live):
    for instruction in reversed(block.instructions):
        live = live - instruction.defines | instruction.uses
    return live
"""

_QUIET_SECONDS = 0.6


class Case(NamedTuple):
    source: str
    api: str
    """Code that is given the `shader`."""
    cell: str | None
    """The options of `%%shader`."""
    widget: str
    """An expression that is given the `shader`."""
    command: str | None = None
    """It is given the file `shader.glsl`."""


def scene(folder, subdivisions):
    import trimesh

    path = folder / f"ball{subdivisions}.ply"
    trimesh.creation.uv_sphere(count=[subdivisions] * 2).export(path)
    draw = f"shaderlab.Draw(None, shader, shaderlab.Mesh.load({str(path)!r}))"
    return Case(
        LIT,
        f"{draw}.render(640, 360)",
        f"--size 640x360 --mesh {path}",
        f"shaderlab.Workbench({draw}, size=(640, 360), show='mesh')",
        f"render shader.glsl --mesh {path} --size 640x360 -o out.png",
    )


def kernel(groups):
    given, found = f"np.ones({256 * groups}, 'u4')", f"np.zeros({groups}, 'u4')"
    return Case(
        REDUCTION,
        f"shader.trace({groups}, buffers={{'given': {given}, 'found': {found}}}).races",
        f"--groups {groups} --set given={given} --set found={found}",
        f"shaderlab.Workbench(shader.set(given={given}, found={found}), groups={groups})",
    )


def cycles(width, height):
    view = f"size=({width}, {height}), paused=True, overlay='cycles'"
    return Case(
        MARCHER,
        f"shader.trace({width}, {height}).cycles()",
        None,
        f"shaderlab.Workbench(shader, {view})",
    )


def analyses(lines):
    return Case(
        latency.program(lines),
        "solve(shader.cfg, live_at_start, backward=True), [b.frontier for b in shader.cfg.blocks]",
        "--paused --size 64x36 --show cfg",
        "shaderlab.widgets.Graph(shader)",
        "show shader.glsl --stage cfg -o out.svg",
    )


def cases(folder):
    return {
        "scene, 70,000 triangles": scene(folder, 132),
        "scene, 700,000 triangles": scene(folder, 418),
        "kernel, 6,400 invocations": kernel(25),
        "kernel, 64,000 invocations": kernel(250),
        "cycles, 480x270": cycles(480, 270),
        "cycles, 1520x854": cycles(1520, 854),
        "analyses, 100 lines": analyses(100),
        "analyses, 1,000 lines": analyses(1000),
    }


def cell_seconds(notebook, text):
    """Until the kernel last used a processor."""
    process = psutil.Process(notebook.evaluate("__import__('os').getpid()"))
    notebook.edit(1, text)
    began = time.perf_counter()
    notebook.run(1)
    last, used = time.perf_counter(), sum(process.cpu_times()[:2])
    while time.perf_counter() < last + _QUIET_SECONDS:
        notebook.page.wait_for_timeout(20)
        if (now := sum(process.cpu_times()[:2])) > used + 0.015:
            last, used = time.perf_counter(), now
    errors = notebook.output(1).locator("[data-mime-type='application/vnd.jupyter.stderr']")
    assert not errors.count(), errors.all_inner_texts()
    return last - began


def command_seconds(folder, source, command):
    (folder / "shader.glsl").write_text(source)
    began = time.perf_counter()
    arguments = [sys.executable, "-m", "shaderlab", *command.split()]
    subprocess.run(arguments, cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - began


def measure(notebook, folder, case, variant):
    """The `variant` changes a constant, so that no compiled code can be used again."""
    source = case.source.replace("1.0", f"1.00{variant}1").replace("128u", f"128u + {variant}u")
    widget = f"shader = shaderlab.compile({source!r})\n{case.widget}"
    return [
        notebook.evaluate(f"timed({case.api!r}, {source!r})"),
        case.cell and cell_seconds(notebook, f"%%shader {case.cell}\n{source}"),
        cell_seconds(notebook, widget),
        case.command and command_seconds(folder, source, case.command),
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("words", nargs="*")
    words = parser.parse_args().words
    print(f"{'seconds':28}    API  magic widget    CLI")
    with tempfile.TemporaryDirectory() as name, Lab() as lab, lab.notebook() as notebook:
        notebook.open(PRELUDE, "")
        notebook.run(0)
        for number, (title, case) in enumerate(cases(folder := Path(name)).items()):
            if not words or any(word in title for word in words):
                _, times = (measure(notebook, folder, case, 2 * number + n) for n in range(2))
                print(f"{title:28}", *(f"{t:6.2f}" if t else " " * 6 for t in times), flush=True)


if __name__ == "__main__":
    main()
