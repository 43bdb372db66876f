"""A texture as the engines see it: one block of words, and a description of how to read it.

The block starts with a `Header`. After it, mipmap level n starts at texel `span >> n`, so that a
lookup finds any level with one shift. A level is its layers, each of them rows from y = 0 on.
The layers of a cube map are its six faces, with a border of one texel from the faces around.
"""

import enum
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Format(enum.Enum):
    NONE = "none"  # nothing is bound
    BYTES = "bytes"  # one word, with red in its lowest byte
    FOOTPRINTS = "footprints"  # as BYTES, but with the texels at x + 1, y + 1 and both beside it
    WORDS = "words"  # four floats or integers

    __hash__ = object.__hash__  # Enum's own is slow, and each launch looks up its layouts.

    @property
    def words(self) -> int:
        """How many words one texel takes."""
        return 1 if self is Format.BYTES else 4


class Filter(enum.Enum):
    NEAREST = "nearest"
    LINEAR = "linear"
    MIPMAP = "mipmap"  # linear within each of two levels, and between them

    __hash__ = object.__hash__


class Wrap(enum.Enum):
    REPEAT = "repeat"
    CLAMP = "clamp"
    MIRROR = "mirror"
    BORDER = "border"  # one colour outside the texture

    __hash__ = object.__hash__


class MipFilter(enum.Enum):
    """What a lookup does with the mipmap levels, if the texture has any."""

    NONE = "none"
    NEAREST = "nearest"
    LINEAR = "linear"


class Comparison(enum.Enum):
    """When a shadow lookup counts a texel as lit: with `LESS`, if `reference < depth`."""

    NEVER = "never"
    LESS = "less"
    EQUAL = "equal"
    LESS_EQUAL = "less_equal"
    GREATER = "greater"
    NOT_EQUAL = "not_equal"
    GREATER_EQUAL = "greater_equal"
    ALWAYS = "always"


MOST_ANISOTROPY = 16


@dataclass(frozen=True)
class SamplerState:
    """How the source or the user says to read a texture. What is None is left to the `Layout`."""

    mag_filter: Filter | None = None
    """`NEAREST` or `LINEAR`, for where a texel is larger than a pixel."""
    min_filter: Filter | None = None
    """The same for where it is smaller."""
    mip_filter: MipFilter | None = None
    wrap_u: Wrap | None = None
    wrap_v: Wrap | None = None
    wrap_w: Wrap | None = None
    border: tuple[float, ...] = (0.0, 0.0, 0.0, 0.0)
    compare: Comparison | None = None
    """For shadow lookups. If nobody says, it is `LESS_EQUAL`."""
    anisotropy: int | None = None
    """How many readings a lookup spreads along a pixel that lies slanted on the texture."""


class Layout(NamedTuple):
    """All that the code of a lookup depends on. The JIT compiles once for each; sizes are data."""

    format: Format = Format.NONE
    filter: Filter = Filter.NEAREST
    wrap: Wrap = Wrap.CLAMP
    state: SamplerState | None = None
    """The sampler state, which overrules `filter` and `wrap`."""


class Header(NamedTuple):
    """The size of level 0, without any border, and where the levels are."""

    width: int
    height: int
    depth: int
    levels: int
    span: int


HEADER_WORDS = 16
"""The header is padded to a cache line, so that no texel lies across two."""


@dataclass(frozen=True, eq=False)
class Texels:
    layout: Layout
    words: NDArray[np.uint32]
    """Contiguous, and at least four words long."""

    @property
    def header(self) -> Header:
        return Header(*self.words[: len(Header._fields)].tolist())

    def read_with(self, state: SamplerState | None) -> "Texels":
        """The same words, as a sampler with that state reads them."""
        return Texels(self.layout._replace(state=state), self.words) if state else self


UNBOUND = Texels(Layout(), np.zeros(HEADER_WORDS, np.uint32))
