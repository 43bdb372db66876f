"""What a cell's picture is of: its shader alone, or a draw of it with `--vertex` and `--mesh`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

from shaderlab.cell.compiling import find_shader_called
from shaderlab.cell.options import CellError, Options
from shaderlab.scenes import Draw, Mesh
from shaderlab.scenes.draw_player import takes
from shaderlab.shader import Shader, Values
from shaderlab.views.subjects import USUAL_MESH, Subject, stock_fragment

_OF_A_DRAW = ("vertex", "mesh", "depth", "cull", "blend")
OF_A_KERNEL = ("groups", "subgroup_size", "swap")

_in_use: WeakValueDictionary[tuple[object, ...], Mesh] = WeakValueDictionary()


def subject_of(
    shader: Shader, values: Values, options: Options, names: Mapping[str, Any]
) -> Subject:
    """Give a cell's shader its `--set` values. Those that it does not take go to the draw."""
    for name in OF_A_KERNEL:
        if getattr(options, name) is not None and shader.stage != "compute":
            option = name.replace("_", "-")
            raise CellError(f"%%shader: --{option} is of no use to a {shader.stage} shader")
    given = [name for name in _OF_A_DRAW if getattr(options, name) is not None]
    if not given:
        return shader.set(values)
    if shader.stage == "compute" or (options.vertex and shader.stage == "vertex"):
        raise CellError(f"%%shader: --{given[0]} is of no use to a {shader.stage} shader")
    shader.set({name: value for name, value in values.items() if takes(shader, name)})
    named = names.get(options.mesh or "")
    mesh = named if isinstance(named, Mesh) else _mesh(options.mesh or USUAL_MESH)
    vertex = find_shader_called(options.vertex, names, "--vertex") if options.vertex else None
    shaders = (shader, stock_fragment()) if shader.stage == "vertex" else (vertex, shader)
    depth = None if options.depth == "none" else options.depth or "less"
    # A name that both shaders have is for both.
    return Draw(*shaders, mesh, values, depth=depth, cull=options.cull, blend=options.blend)


def _mesh(source: str) -> Mesh:
    """A large file takes seconds to read, so it is not read again for each edit of a shader."""
    try:
        file = Path(source).stat()
    except (OSError, ValueError):
        return Mesh.load(source)
    key = source, file.st_ino, file.st_size, file.st_mtime_ns
    mesh = _in_use[key] = _in_use.get(key) or Mesh.load(source)
    return mesh
