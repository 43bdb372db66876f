"""Reads image files, whatever their names say that they are."""

import io
import struct
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shaderlab.shader.arguments import check_extent
from shaderlab.source import RenderError

# Shadertoy's own format for volumes: a signature, three sides, channels, a layout, a number type.
_VOLUME_HEADER = struct.Struct("<4sIIIBBH")
_VOLUME_SIGNATURES = (b"BIN\n", b"BIN\0")
_VOLUME_TYPES = {0: "u1", 10: "<f4"}

# Not all that Pillow knows: it would hand a PostScript file to an outside program.
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF", "PPM", "ICO", "DDS", "TGA")


def read_image(path: Path) -> NDArray[Any]:
    """The pixels, top row first; or for a volume, its slices."""
    try:
        data = path.read_bytes()
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise RenderError(f"cannot read the image `{path}`: {reason}") from None
    return decode_image(data, str(path))


def decode_image(data: bytes, name: str) -> NDArray[Any]:
    return _volume(name, data) if data.startswith(_VOLUME_SIGNATURES) else _picture(name, data)


def _picture(name: str, data: bytes) -> NDArray[Any]:
    from PIL import Image, ImageOps, UnidentifiedImageError

    try:
        with warnings.catch_warnings(action="ignore"):
            opened = Image.open(io.BytesIO(data), formats=_FORMATS)
            check_extent(f"`{name}`, an image", opened.size)
            return pillow_pixels(ImageOps.exif_transpose(opened))
    except UnidentifiedImageError:
        raise RenderError(f"`{name}` is not an image: save it as PNG or JPEG") from None
    except (OSError, ValueError, SyntaxError, struct.error, Image.DecompressionBombError) as error:
        raise RenderError(f"cannot read the image `{name}`: {error}") from None


def pillow_pixels(image: Any) -> NDArray[Any]:
    if image.mode.startswith("I"):
        return np.asarray(image).clip(0, 0xFFFF).astype(np.uint16)
    return np.asarray(image if image.mode == "F" else image.convert("RGBA"))


def _volume(name: str, data: bytes) -> NDArray[Any]:
    try:
        _, width, height, depth, channels, _, code = _VOLUME_HEADER.unpack_from(data)
        texels = np.frombuffer(data, _VOLUME_TYPES[code], offset=_VOLUME_HEADER.size)
        return texels.reshape(depth, height, width, channels)[:, ::-1]
    except (struct.error, KeyError, ValueError):
        raise RenderError(f"the volume in `{name}` is damaged or cut short") from None
