"""Vulkan's images and samplers, as GLSL, the Vulkan host and gputd run each spell them."""

from __future__ import annotations

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Format:
    name: str  # GLSL's, if it has one.
    number: int  # A VkFormat.
    spelling: str
    size: int

    @property
    def prefix(self) -> str:
        """Of GLSL's image types and vectors."""
        sign = "u" if "unsigned" in self.spelling else "i" if ":signed" in self.spelling else ""
        return sign + ("64" if self.spelling.endswith("64") else "")


def plain_formats() -> list[Format]:
    """Vulkan numbers the kinds of each shape in a row."""
    narrow = [("", "unorm_int", 0), ("_snorm", "snorm_int", 1), ("ui", "unsigned_int", 4),
              ("i", "signed_int", 5)]
    kinds = {8: narrow, 16: [*narrow, ("f", "half_float", 6)],
             32: [("ui", "unsigned_int", 0), ("i", "signed_int", 1), ("f", "float", 2)]}
    firsts = {8: [9, 16, 37], 16: [70, 77, 91], 32: [98, 101, 107]}
    return [Format(f"{order}{bits}{suffix}", first + step,
                   f"{order}:{kind}{bits if kind.endswith('int') else ''}", len(order) * bits // 8)
            for bits in kinds for order, first in zip(["r", "rg", "rgba"], firsts[bits])
            for suffix, kind, step in kinds[bits]]


STORAGE_FORMATS = [*plain_formats(), Format("rgb10_a2", 64, "rgba:unorm_int_2_101010", 4),
                   Format("rgb10_a2ui", 68, "rgba:unsigned_int_2_101010", 4),
                   Format("r11f_g11f_b10f", 122, "rgb:float_10_11_11", 4)]
WIDE_FORMATS = [Format("r64ui", 110, "r:unsigned_int64", 8),
                Format("r64i", 111, "r:signed_int64", 8)]
SAMPLED_FORMATS = [Format("srgba8", 43, "srgba:unorm_int8", 4),
                   Format("bgra8", 44, "bgra:unorm_int8", 4),
                   Format("sbgra8", 50, "sbgra:unorm_int8", 4),
                   Format("bgr10_a2", 58, "bgra:unorm_int_2_101010", 4),
                   Format("d16", 124, "r:unorm_int16", 2), Format("d32", 126, "r:float", 4)]
FORMATS = {each.name: each for each in STORAGE_FORMATS + WIDE_FORMATS + SAMPLED_FORMATS}


@dataclass(frozen=True)
class Shape:
    name: str  # What follows "sampler" or "image" in GLSL.
    spelling: str
    view: int  # A VkImageViewType.
    sides: tuple[int, ...]
    layers: int = 0  # For cubes, their number.
    samples: int = 1

    @property
    def is_cube(self) -> bool:
        return "Cube" in self.name

    @property
    def slices(self) -> int:
        return max(self.layers, 1) * (6 if self.is_cube else 1)

    def extent(self, level: int = 0) -> tuple[int, ...]:
        """Along each coordinate of a storage image."""
        sides = tuple(max(side >> level, 1) for side in self.sides)
        return sides + (self.slices,) * (self.slices > 1)


SHAPES = {each.name: each for each in [
    Shape("1D", "image1d", 0, (80,)),
    Shape("2D", "image2d", 1, (20, 12)),
    Shape("3D", "image3d", 2, (12, 5, 9)),
    Shape("Cube", "imagecube", 3, (8, 8)),
    Shape("1DArray", "image1d_array", 4, (24,), 3),
    Shape("2DArray", "image2d_array", 5, (9, 16), 3),
    Shape("CubeArray", "imagecube_array", 6, (8, 8), 3),
    Shape("Buffer", "image1d_buffer", 0, (100,)),
    Shape("2DMS", "image2d_msaa", 1, (6, 5), samples=4),
    Shape("2DMSArray", "image2d_array_msaa", 5, (3, 5), 2, 4)]}


@dataclass(frozen=True)
class Texture:
    shape: Shape
    format: Format
    levels: int = 1

    @property
    def count(self) -> int:
        """Of all its texels, or samples."""
        return self.shape.samples * sum(math.prod(self.shape.extent(level))
                                        for level in range(self.levels))

    @property
    def keys(self) -> str:
        shape = self.shape
        sides = "".join(f",{key}={side}"
                        for key, side in zip(["width", "height", "depth"], shape.sides))
        return (f"format={self.format.number},view={shape.view}{sides},layers={shape.slices},"
                f"levels={self.levels},samples={shape.samples}")

    @property
    def spelling(self) -> str:
        shape = self.shape
        extent = "x".join(str(side) for side in (*shape.sides, shape.layers) if side)
        more = f"samples={shape.samples}" if shape.samples > 1 else f"levels={self.levels}"
        return f"{shape.spelling}:{extent}:{self.format.spelling}:{more}"


# Each is in the order of Vulkan's enumeration.
FILTERS = ["nearest", "linear"]
ADDRESSING = ["repeat", "mirrored_repeat", "clamp_to_edge", "clamp", "mirrored_clamp_to_edge"]
DEPTH_TESTS = ["never", "less", "equal", "less_or_equal", "greater", "not_equal",
               "greater_or_equal", "always"]
BORDERS = ["clear", "black", "white"]


@dataclass(frozen=True)
class Sampler:
    magnify: str = "nearest"
    minify: str = "nearest"
    mip: str = "nearest"
    edges: tuple[str, str, str] = ("repeat", "mirrored_repeat", "clamp_to_edge")
    border: str = "clear"
    compare: str = ""
    bias: float = 0
    least: float = 0
    most: float = 1000
    is_normalized: bool = True

    def keys(self, is_integer: bool) -> str:
        edges = "".join(f",address{axis}={ADDRESSING.index(edge)}"
                        for axis, edge in zip(["", "_v", "_w"], self.edges))
        return (f"filter={FILTERS.index(self.magnify)},min_filter={FILTERS.index(self.minify)},"
                f"mip_filter={FILTERS.index(self.mip)}{edges},bias={self.bias},"
                f"border={2 * BORDERS.index(self.border) + is_integer},min_lod={self.least},"
                f"max_lod={self.most},unnormalized={int(not self.is_normalized)}"
                + (f",compare={DEPTH_TESTS.index(self.compare)}" if self.compare else ""))

    @property
    def spelling(self) -> str:
        return (f"sampler:{'' if self.is_normalized else 'un'}normalized:{','.join(self.edges)}:"
                f"{self.magnify}:minify={self.minify}:mip={self.mip}:border={self.border}:"
                f"bias={self.bias}:min_lod={self.least}:max_lod={self.most}"
                + (f":compare={self.compare}" if self.compare else ""))
