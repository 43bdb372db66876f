"""Triangles as users see them: meshes, draws and scenes. Start reading at `draw.py`.

A `Draw` is two shaders, a `Mesh` and the pipeline's settings, and a `Scene` is some draws in order.
On a GPU, a host program would now bind buffers and set matrices. Here that is done by name:

    linking      each input of the fragment shader, to an output of the vertex shader
    attributes   each input of the vertex shader, to an array of the mesh
    usual        the uniforms that a host is expected to set, from a `camera` and `lighting`
    stock        a vertex shader for a fragment shader that has none

`playback` then hands the pipeline in `shaderlab.triangles` a draw call for each draw of each frame.
A `draw_player` makes those for one draw, and `spares` keeps it for the next `render`.
"""

from shaderlab.scenes.camera import Camera
from shaderlab.scenes.mesh import Mesh
from shaderlab.scenes.playback import ScenePlayer
from shaderlab.scenes.scene import Draw, Playable, Scene

__all__ = ["Camera", "Draw", "Mesh", "Playable", "Scene", "ScenePlayer"]
