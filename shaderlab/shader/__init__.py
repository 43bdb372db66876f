"""The public face of the compiler and the engines.

`loading` makes a `Shader`, whose `Stages` are compiled on first use. To draw it, `setup` checks
the user's values against its `Interface`, and a `Player` hands the engines one `Frame` a pass.
"""

from shaderlab.shader.image import Animation, Image, save_gif
from shaderlab.shader.interface import Parameter
from shaderlab.shader.loading import LANGUAGES, compile, load
from shaderlab.shader.player import Player
from shaderlab.shader.shader import Shader
from shaderlab.shader.texture import Texture

__all__ = [
    "LANGUAGES",
    "Animation",
    "Image",
    "Parameter",
    "Player",
    "Shader",
    "Texture",
    "compile",
    "load",
    "save_gif",
]
