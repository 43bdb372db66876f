"""Whether a picture matches its target, and if not, where it first goes wrong.

Two right answers can round differently, and can disagree on a pixel whose centre lies just on an
edge. Both are allowed for. A missing or extra feature is not, however small it is.
"""

from __future__ import annotations

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from shaderlab.exercises.verdict import Panel, Verdict, count
from shaderlab.shader import Image

Bytes = NDArray[np.uint8]
Mask = NDArray[np.bool_]

TOLERANCE = 2
"""In each channel, out of 255."""

_EDGE_CONTRAST = 16
_EDGE_SHARE, _FEWEST_EXCUSED, _MOST_EXCUSED = 0.02, 3, 12
_LEAST_SLIP = 0.125
_WRONG = (255, 92, 64)


def _premultiplied(pixels: Bytes) -> NDArray[np.float64]:
    """The colour of a transparent pixel does not show, so it does not count."""
    colours = pixels.astype(np.float64)
    colours[..., :3] *= colours[..., 3:] / 255
    return colours


def _neighbours(colours: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The least and the most of each channel in the 3x3 pixels around each pixel."""
    padded = np.pad(colours, ((1, 1), (1, 1), (0, 0)), "edge")
    windows = sliding_window_view(padded, (3, 3), axis=(0, 1))
    return windows.min(axis=(-2, -1)), windows.max(axis=(-2, -1))


def _is_near(colours: NDArray[np.float64], other: NDArray[np.float64]) -> Mask:
    least, most = _neighbours(other)
    return np.asarray(np.all((least - TOLERANCE <= colours) & (colours <= most + TOLERANCE), -1))


def wrong_pixels(image: Image, target: Bytes) -> Mask:
    yours, wanted = _premultiplied(image.rgba8()), _premultiplied(target)
    is_nan = np.isnan(image.pixels).any(axis=-1)
    gap = np.abs(yours - wanted).max(axis=-1)
    wrong: Mask = (gap > TOLERANCE) | is_nan
    least, most = _neighbours(wanted)
    contrast = (most - least).max(axis=-1)
    on_edge = contrast >= _EDGE_CONTRAST
    # An edge has only moved if each picture has the other's colour next door.
    moved = on_edge & _is_near(yours, wanted) & _is_near(wanted, yours) & ~is_nan
    allowed = np.clip(_EDGE_SHARE * on_edge.sum(), _FEWEST_EXCUSED, _MOST_EXCUSED)
    # A soft edge that has moved by a hair changes many pixels, but each by a part of its contrast.
    slips = np.clip(gap[wrong & moved] / contrast[wrong & moved], _LEAST_SLIP, 1)
    return wrong & ~moved if slips.sum() <= allowed else wrong


def first_pixel(wrong: Mask, y_down: bool) -> tuple[tuple[int, int], tuple[int, int]]:
    """The first from the shader's own origin: as a row and column, and as its x and y."""
    y, x = map(int, np.argwhere(wrong if y_down else wrong[::-1])[0])
    return (y if y_down else len(wrong) - 1 - y, x), (x, y)


def how_many(wrong: Mask, noun: str) -> str:
    number = int(wrong.sum())
    return f"{number:,} of {count(wrong.size, noun)} {'is' if number == 1 else 'are'} wrong"


def difference(wrong: Mask, target: Bytes) -> Bytes:
    """The wrong pixels, bright on a dim copy of the target."""
    pixels = np.full(target.shape, 255, np.uint8)
    pixels[..., :3] = 24 + _premultiplied(target)[..., :3].mean(axis=-1, keepdims=True) / 5
    pixels[wrong, :3] = _WRONG
    return pixels


def compare(image: Image, target: Bytes, case: str) -> Verdict:
    yours, wrong = image.rgba8(), wrong_pixels(image, target)
    if not wrong.any():
        return Verdict(1, "", panels=[Panel("Yours", yours)])
    place, position = first_pixel(wrong, image.y_down)
    has_nan = np.isnan(image.pixels[place]).any()
    found = "has a NaN" if has_nan else f"is {_colour(yours[place])}"
    message = (
        f"{how_many(wrong, 'pixel')} at {case}. The first is {position}: yours {found}, "
        f"and the target is {_colour(target[place])}.{_likely_slip(yours, target)}"
    )
    pictures = {"Yours": yours, "Target": target, "Difference": difference(wrong, target)}
    return Verdict(0, message, panels=[Panel(*picture, place) for picture in pictures.items()])


def _colour(pixel: Bytes) -> str:
    return f"({', '.join(f'{round(int(channel) / 255, 2):g}' for channel in pixel)})"


def _likely_slip(yours: Bytes, target: Bytes) -> str:
    inverse, opaque = yours.copy(), yours.copy()
    inverse[..., :3], opaque[..., 3] = 255 - yours[..., :3], target[..., 3]
    slips = {
        "Your picture is the target upside down.": yours[::-1],
        "Your picture is the target with left and right swapped.": yours[:, ::-1],
        "Your picture is the target's negative.": inverse,
        "Only alpha, the fourth channel, is wrong.": opaque,
    }
    for slip, mended in slips.items():
        if not wrong_pixels(Image(mended), target).any():
            return f" {slip}"
    return ""
