"""Keeps a draw's player from one `render` to the next.

To check a draw's values and turn them into words takes as long as to draw a small mesh. A player
does that once for all its frames, but each call of `render` makes a new player. So `render` leaves
its players here, and one is taken up again if it is just what a new one would be.
"""

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from shaderlab.scenes.draw import DrawSettings
from shaderlab.scenes.draw_player import DrawPlayer
from shaderlab.shader import Texture, Values

_MOST_NUMBERS = 4096

_spares: WeakKeyDictionary[DrawSettings, DrawPlayer] = WeakKeyDictionary()


def player_for(draw: DrawSettings, values: Values, **options: Any) -> DrawPlayer:
    """The spare one is taken away, so two threads never get the same."""
    made_from, player = _description(draw, values, options), _spares.pop(draw, None)
    if player and player.made_from == made_from:
        player.draw = draw
        for each in player.players:
            each.rewind()
    else:
        player = DrawPlayer(draw, values, **options)
        player.made_from = made_from
    return player


def keep(player: DrawPlayer) -> None:
    """Its holder must not use it again."""
    if player.made_from is not None:
        draw = player.draw
        del player.draw  # Or else it would keep the draw, and the mesh, alive.
        _spares[draw] = player


def _description(draw: DrawSettings, values: Values, options: dict[str, Any]) -> list[Any] | None:
    """All that a new player would depend on, or None if some of that may change unseen."""
    shaders = draw.vertex, draw.fragment
    if any(shader.storage for shader in shaders):
        return None
    found: list[Any] = [options, *((shader, shader.optimize) for shader in shaders)]
    for group in (values, *(shader.values for shader in shaders)):
        contents = [(name, _contents(value)) for name, value in group.items()]
        if any(each is None for _, each in contents):
            return None
        found.append(contents)
    return found


def _contents(value: Any) -> object:
    """Arrays and lists can be changed in place. A file, a shader or a scene gives None."""
    if isinstance(value, Texture):
        return value if isinstance(value.source, np.ndarray) else None
    if isinstance(value, (list, tuple)) and len(value) <= _MOST_NUMBERS:
        parts = [_contents(part) for part in value]
        return None if None in parts else parts
    if isinstance(value, (int, float, np.ndarray, np.generic)):
        numbers = np.asarray(value)
        if numbers.size <= _MOST_NUMBERS and numbers.dtype.kind in "biuf":
            return numbers.dtype, numbers.shape, numbers.tobytes()
    return None
