"""A GLSL compute shader for each image operation and shape, and what its invocations are given.

Coordinates are odd multiples of 1/256, so no sample lies between two texels, and a filter's
weights are exact in the 8 bits that a GPU gives them.
"""

from __future__ import annotations

import itertools
import math
import random
import struct
from dataclasses import dataclass, field, replace
from typing import Iterator, Sequence

from textures import (DEPTH_TESTS, FORMATS, SAMPLED_FORMATS, SHAPES, STORAGE_FORMATS, Format,
                      Sampler, Shape, Texture)

LANES = 64
LEVELS = 4
FIRST_BINDING = 2
LEVEL_TOLERANCE = 1 / 400  # A computed level is rounded to 1/256, and so is the blend by it.
FRAME = """#version 460
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_samplerless_texture_functions : require
#extension GL_EXT_shader_image_int64 : require
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_shader_image_load_formatted : require
#extension GL_EXT_shader_atomic_float : require
#extension GL_EXT_shader_atomic_float2 : require
#extension GL_ARB_sparse_texture_clamp : require
#extension GL_NV_compute_shader_derivatives : require
layout(local_size_x = 8, local_size_y = 8) in;
struct Query {
  vec4 at, dx, dy, slanted_dx, slanted_dy;
  float level, reference, slanted_level, w;
  ivec4 texel, own_texel, offset;
  vec4 reals;
  uvec4 bits;
};
layout(binding = 0) readonly buffer Queries { Query queries[]; };
layout(binding = 1) writeonly buffer Results { uvec4 results[]; };
uvec4 words(vec4 v) { return floatBitsToUint(v); }
uvec4 words(ivec4 v) { return uvec4(v); }
uvec4 words(uvec4 v) { return v; }
%s
void main() {
  uint lane = gl_LocalInvocationIndex;
  Query q = queries[lane];
  %s
  results[lane] = words(%s);
}
"""
WIDE_WORDS = """uvec4 words(u64vec4 v) { return uvec4(unpack32(v.x), v.y + v.z, v.w); }
uvec4 words(i64vec4 v) { return words(u64vec4(v)); }
"""


@dataclass(frozen=True)
class Binding:
    place: str
    texture: Texture | None = None
    sampler: Sampler | None = None


@dataclass(frozen=True)
class Case:
    name: str
    declarations: str
    bindings: Sequence[Binding]
    result: str
    statements: str = ""
    gives_floats: bool = False
    tolerance: float = 1e-5
    equivalent: Case | None = None  # What lavapipe runs, if it lacks or approximates the operation.
    is_in_buffer: bool = False  # The texels are the elements of a storage buffer.

    def __str__(self) -> str:
        return self.name

    @property
    def texture(self) -> Texture:
        return next(each.texture for each in self.bindings if each.texture)

    def source(self) -> str:
        declarations = self.declarations + (WIDE_WORDS if "64" in self.texture.format.name else "")
        return FRAME % (declarations, self.statements, self.result)


# ---- Inputs ----

def random_texels(texture: Texture, rng: random.Random) -> bytes:
    """Floats are sixteenths, so that some equal what they are compared with."""
    size = texture.count * texture.format.size
    if texture.format.spelling.endswith(":float"):
        return struct.pack(f"<{size // 4}f", *(rng.randrange(17) / 16 for _ in range(size // 4)))
    return rng.randbytes(size)


def odd(rng: random.Random, low: int, high: int, steps: int) -> float:
    return rng.randrange(low * steps + 1, high * steps, 2) / steps


def padded(values: Sequence[float]) -> list[float]:
    return [*values, 0, 0, 0, 0][:4]


@dataclass
class Point:
    """Where a sample is, and two pairs of gradients: along the axes, and slanted."""
    shape: Shape
    rng: random.Random
    avoids_corners: bool  # Vulkan leaves open which integer lies past a cube's corner.
    at: list[float] = field(init=False)
    major: int = field(init=False)

    def __post_init__(self) -> None:
        rng, shape = self.rng, self.shape
        self.major = rng.randrange(3)
        self.at = [odd(rng, -1, 2, 256) for _ in shape.sides]
        if shape.is_cube:
            self.at = [2 * odd(rng, -1, 1, 128) for _ in range(3)]
            self.at[self.major] = rng.choice([-2, 2])
            if self.avoids_corners:
                self.at[self.major - rng.choice([1, 2])] = odd(rng, -1, 1, 64)
        if shape.layers:
            self.at.append(rng.randrange(-4, 4 * shape.layers + 4) / 4)

    def straight_gradient(self, texels: float) -> list[float]:
        if self.shape.is_cube:
            axis = (self.major + self.rng.choice([1, 2])) % 3
            return [4 * texels / self.shape.sides[0] * (n == axis) for n in range(3)]
        axis = self.rng.randrange(len(self.shape.sides))
        return [texels / side * (n == axis) for n, side in enumerate(self.shape.sides)]

    def slanted_gradient(self) -> list[float]:
        scale = self.rng.choice([1, 4, 16])
        return [odd(self.rng, -1, 1, 64) / scale for _ in range(3)]

    def length_in_texels(self, gradient: list[float]) -> float:
        """Source: the Vulkan specification, "Cube Map Derivative Transformation"."""
        if not self.shape.is_cube:
            return math.hypot(*(side * step for side, step in zip(self.shape.sides, gradient)))
        major, change = self.at[self.major], gradient[self.major]
        return self.shape.sides[0] * math.hypot(*(
            (gradient[n] * major - self.at[n] * change) / (2 * major * major) for n in range(3)))


def stored_bits(form: Format, rng: random.Random) -> list[int]:
    """Integers that the format can hold."""
    bits = 2 if "_a2" in form.name else min(32, 8 * form.size // form.spelling.index(":"))
    low = -(1 << bits - 1) if form.prefix.startswith("i") else 0
    return [rng.randrange(low, low + (1 << bits)) % 2**32 for _ in range(4)]


def query(texture: Texture, own_texel: Sequence[int], rng: random.Random) -> bytes:
    shape, point = texture.shape, Point(texture.shape, rng, bool(texture.format.prefix))
    longer = 2.0 ** rng.randrange(-1, LEVELS + 1)
    straight = [point.straight_gradient(longer / shorter) for shorter in rng.sample([1, 4], 2)]
    slanted = [point.slanted_gradient(), point.slanted_gradient()]
    level = rng.randrange(texture.levels)
    texel = padded([rng.randrange(-1, side + 1) for side in shape.extent(level)])
    texel[3] = level if shape.samples == 1 else rng.randrange(shape.samples)
    return struct.pack(
        "<24f12i4f4I", *(x for each in [point.at, *straight, *slanted] for x in padded(each)),
        odd(rng, -1, LEVELS + 1, 16), rng.randrange(-1, 18) / 16,
        math.log2(max(map(point.length_in_texels, slanted))), rng.choice([-2, 0.5, 4]),
        *texel, *own_texel, *(rng.randrange(-8, 8) for _ in range(4)),
        *(odd(rng, -2, 2, 16) for _ in range(4)), *stored_bits(texture.format, rng))


def queries(texture: Texture, rng: random.Random) -> bytes:
    """No two invocations have the same own_texel. Its last component is the sample."""
    shape = texture.shape
    sides = [*shape.extent(), 1, 1][:3] + [shape.samples]
    places = rng.sample(list(itertools.product(*map(range, sides))), LANES)
    return b"".join(query(texture, place, rng) for place in places)


# ---- Shaders ----

def first(vector: str, count: int) -> str:
    return f"{vector}.{'xyzw'[:count]}"


def declare(kind: str, texture: Texture, qualifiers: str = "", name: str = "image") -> str:
    layout = f", {texture.format.name}" if kind == "image" and "only" not in qualifiers else ""
    return (f"layout(binding = {FIRST_BINDING}{layout}) uniform {qualifiers} "
            f"{texture.format.prefix}{kind}{texture.shape.name}"
            f"{'Shadow' * texture.format.name.startswith('d')} {name};\n")


def sampled(name: str, texture: Texture, sampler: Sampler | None, result: str) -> Case:
    return Case(f"{name}-{texture.shape.name}-{texture.format.name}", declare("sampler", texture),
                [Binding(str(FIRST_BINDING), texture, sampler)], result,
                gives_floats=not texture.format.prefix)


def stored(name: str, texture: Texture, result: str, statements: str = "",
           qualifiers: str = "") -> Case:
    return Case(f"{name}-{texture.shape.name}-{texture.format.name}",
                declare("image", texture, qualifiers), [Binding(str(FIRST_BINDING), texture)],
                result, statements, not texture.format.prefix)


def like(case: Case, result: str) -> Case:
    return replace(case, equivalent=replace(case, result=result), tolerance=LEVEL_TOLERANCE)


def like_buffer(case: Case, element: str, result: str, statements: str = "") -> Case:
    declaration = f"layout(binding = {FIRST_BINDING}) buffer Texels {{ {element} texels[]; }};\n"
    return replace(case, equivalent=replace(case, declarations=declaration, result=result,
                                            statements=statements, is_in_buffer=True))


def in_buffer(shape: Shape, at: str) -> str:
    width, height = (*shape.extent(), 1)[:2]
    return f"texels[{at}.w + {shape.samples} * ({at}.x + {width} * ({at}.y + {height} * {at}.z))]"


def mipmapped(shape: Shape, form: str = "rgba32f") -> Texture:
    return Texture(shape, FORMATS[form], LEVELS)


def axes(shape: Shape) -> int:
    return 3 if shape.is_cube else len(shape.sides)


def point(shape: Shape) -> str:
    return first("q.at", axes(shape) + bool(shape.layers))


def gradients(shape: Shape, prefix: str = "") -> str:
    return ", ".join(first(f"q.{prefix}{name}", axes(shape)) for name in ["dx", "dy"])


def constant_offset(shape: Shape) -> str:
    return first("ivec4(-3, 7, 2, 0)", axes(shape))


FILTERED = [shape for shape in SHAPES.values() if shape.name != "Buffer" and shape.samples == 1]
NEAREST = Sampler()
TRILINEAR = Sampler("linear", "linear", "linear")
SAMPLERS = {
    "nearest": NEAREST,
    "trilinear": TRILINEAR,
    "border": Sampler("linear", "linear", edges=("clamp",) * 3, border="white"),
    "clamped": Sampler("linear", "nearest", "linear", ("mirrored_clamp_to_edge", "clamp", "repeat"),
                       "black", bias=-0.75, most=1.5),
    "least": Sampler("nearest", "linear", bias=1, least=1.25)}


def sample_calls(shape: Shape, at: str, projected: str) -> dict[str, str]:
    calls = {"plain": f"texture(image, {at})", "lod": f"textureLod(image, {at}, q.level)",
             "grad": f"textureGrad(image, {at}, {gradients(shape)})"}
    if not shape.is_cube and not shape.layers:
        calls |= {f"proj-{name}": call.replace("texture", "textureProj").replace(at, projected)
                  for name, call in calls.items()}
    if not shape.is_cube:
        calls |= {f"{name}-offset": call.replace("(", "Offset(", 1)[:-1]
                  + f", {constant_offset(shape)})" for name, call in calls.items()}
    return calls


def samples() -> Iterator[Case]:
    for shape in FILTERED:
        at, texture = point(shape), mipmapped(shape)
        calls = sample_calls(shape, at, f"vec{axes(shape) + 1}({at}, 1) * q.w")
        for name, call in calls.items():
            for label in SAMPLERS if name in ("lod", "grad") else ["trilinear"]:
                yield sampled(f"sample-{name}-{label}", texture, SAMPLERS[label], call)
        for form in ["rgba32ui", "rgba16i"]:
            yield sampled("sample-lod-nearest", mipmapped(shape, form), NEAREST, calls["lod"])
    edges = ("clamp_to_edge", "clamp", "clamp")
    yield sampled("sample-unnormalized", Texture(SHAPES["2D"], FORMATS["rgba32f"]),
                  Sampler("linear", "linear", edges=edges, most=0, is_normalized=False),
                  "textureLod(image, q.at.xy * 16, 0)")


def single_levels() -> Iterator[Case]:
    """As far as the modelled targets go."""
    for shape in FILTERED:
        texture = Texture(shape, FORMATS["rgba32f"])
        for label, sampler in SAMPLERS.items():
            yield sampled(f"single-{label}", texture, sampler,
                          f"textureLod(image, {point(shape)}, q.level)")
        if not shape.is_cube:
            yield sampled("single-fetch", texture, NEAREST, f"texelFetch(image, {texel(shape)}, 0)")


def levels_of_detail() -> Iterator[Case]:
    for shape in FILTERED:
        at, slanted = point(shape), gradients(shape, "slanted_")
        calls = {"slanted": (f"textureGrad(image, {at}, {slanted})", "q.slanted_level"),
                 "clamp": (f"textureGradClampARB(image, {at}, {slanted}, q.level)",
                           "max(q.slanted_level, q.level)")}
        for name, (call, level) in calls.items():
            yield like(sampled(f"level-{name}", mipmapped(shape), TRILINEAR, call),
                       f"textureLod(image, {at}, {level})")


def implicit_calls(shape: Shape) -> dict[str, tuple[str, str]]:
    """Each with its equivalent at an explicit level."""
    at, level = first("point", axes(shape)), "head.slanted_level"
    if shape.is_cube:  # A quad may span several faces. All is projected onto that of its head.
        steps = [f"(head.at + head.slanted_{name}).xyz" for name in ["dx", "dy"]]
        lengths = [f"distance({step} / dot({step}, trunc(head.at.xyz / 2)), head.at.xyz / 2)"
                   for step in steps]
        return {"query": (f"textureQueryLod(image, {at}).yyyy",
                          f"vec4(log2({shape.sides[0] // 2} * max({', '.join(lengths)})))")}
    lookup = f"textureLod(image, {at}, %s)"
    return {"plain": (f"texture(image, {at})", lookup % level),
            "bias": (f"texture(image, {at}, q.level - 2)", lookup % f"{level} + q.level - 2"),
            "clamp": (f"textureClampARB(image, {at}, q.level)", lookup % f"max({level}, q.level)"),
            "query": (f"textureQueryLod(image, {at}).xyxy",
                      f"vec2(clamp({level}, 0, {LEVELS - 1}), {level}).xyxy")}


def implicit_levels() -> Iterator[Case]:
    """Each quad's points differ by the slanted gradients of its first invocation."""
    for (group, row), shape in itertools.product([("linear", 2), ("quads", 8)], FILTERED[:4]):
        statements = (f"Query head = queries[lane & ~{row + 1}];\n  vec4 point = head.at + "
                      f"lane % 2 * head.slanted_dx + lane / {row} % 2 * head.slanted_dy;")
        for name, (call, equivalent) in implicit_calls(shape).items():
            case = sampled(f"implicit-{group}-{name}", mipmapped(shape), Sampler(mip="linear"),
                           call)
            case = like(replace(case, statements=statements), equivalent)
            grouping = f"layout(derivative_group_{group}NV) in;\n"
            yield replace(case, declarations=case.declarations + grouping)


def shadow_calls(shape: Shape) -> dict[str, str]:
    """Those that GLSL has."""
    if shape.name == "CubeArray":
        return {"plain": "texture(image, q.at, q.reference)"}
    coordinates = "q.at.x, 0" if shape.name == "1D" else point(shape)
    at = f"vec{max(axes(shape) + bool(shape.layers), 2) + 1}({coordinates}, q.reference)"
    calls = sample_calls(shape, at, f"vec4({at}, 1) * q.w")
    lacks_lod = shape.name in ("2DArray", "Cube")
    return {name: call for name, call in calls.items() if not (lacks_lod and "lod" in name)}


def comparisons() -> Iterator[Case]:
    sampler = replace(TRILINEAR, compare="less_or_equal")
    for shape in FILTERED:
        for name, call in shadow_calls(shape).items() if shape.name != "3D" else []:
            yield sampled(f"compare-{name}", mipmapped(shape, "d32"), sampler, f"vec4({call})")
    call = f"vec4({shadow_calls(SHAPES['2D'])['lod']})"
    for test, form in itertools.product(DEPTH_TESTS, ["d16", "d32"]):
        yield sampled(f"compare-{test}", mipmapped(SHAPES["2D"], form),
                      replace(SAMPLERS["border"], compare=test), call)


def gathers() -> Iterator[Case]:
    four = "ivec2[](ivec2(-8, 1), ivec2(7, 0), ivec2(2, -3), ivec2(0, 5))"
    for shape in FILTERED:
        if len(shape.sides) != 2:
            continue
        calls = {"plain": f"textureGather(image, {point(shape)}%s%s)"}
        if not shape.is_cube:
            calls |= {name: f"textureGather{suffix}(image, {point(shape)}%s, {offset}%s)"
                      for name, suffix, offset in [("offset", "Offset", "ivec2(5, -2)"),
                                                   ("varying", "Offset", "q.offset.xy"),
                                                   ("offsets", "Offsets", four)]}
        for component, (name, call) in enumerate(calls.items()):
            for form in ["rgba32f", "rgba8ui", "rgba32i"]:
                yield sampled(f"gather-{name}", mipmapped(shape, form), NEAREST,
                              call % ("", f", {3 - component}"))
            yield sampled(f"gather-{name}", mipmapped(shape, "d32"), Sampler(compare="greater"),
                          call % (", q.reference", ""))


def texel(shape: Shape, name: str = "q.texel") -> str:
    """With the sample, if it has several."""
    return first(name, len(shape.extent())) + (f", {name}.w" if shape.samples > 1 else "")


def fetches() -> Iterator[Case]:
    for shape in SHAPES.values():
        if shape.is_cube or shape.samples > 1:
            continue
        if shape.name == "Buffer":
            yield sampled("fetch", Texture(shape, FORMATS["rgba32f"]), None,
                          "texelFetch(image, q.texel.x)")
            continue
        yield sampled("fetch", mipmapped(shape), NEAREST,
                      f"texelFetch(image, {texel(shape)}, q.texel.w)")
        offset = first("ivec4(1, -1, 2, 0)", axes(shape))
        yield sampled("fetch-offset", mipmapped(shape, "rgba8ui"), NEAREST,
                      f"texelFetchOffset(image, {texel(shape)}, q.texel.w, {offset})")
    for form in SAMPLED_FORMATS[:4]:
        yield replace(sampled("fetch", Texture(SHAPES["2D"], form), NEAREST,
                              "texelFetch(image, q.own_texel.xy, 0)"),
                      tolerance=1 / 400 if form.name.startswith("s") else 1e-5)


def sizes() -> Iterator[Case]:
    """lavapipe takes the first invocation's level for all, so it is asked for each in turn."""
    for shape in SHAPES.values():
        result = f"ivec4(%s{', 0' * (3 - len(shape.sides) - bool(shape.layers))}, %s)"
        texture, is_multisampled = Texture(shape, FORMATS["rg16ui"]), shape.samples > 1
        yield stored("storage-size", texture, result % (
            "imageSize(image)", "imageSamples(image)" if is_multisampled else 0))
        if shape not in FILTERED:
            yield sampled("size", texture, NEAREST if is_multisampled else None, result % (
                "textureSize(image)", "textureSamples(image)" if is_multisampled else 0))
            continue
        at_level = result % ("textureSize(image, %s)", "textureQueryLevels(image)")
        yield like(sampled("size", mipmapped(shape, "rg16ui"), NEAREST, at_level % "q.texel.w"),
                   f"ivec4[]({', '.join(at_level % n for n in range(LEVELS))})[q.texel.w]")


def colour(form: Format) -> str:
    return f"{form.prefix}vec4(q.bits)" if form.prefix else "q.reals"


def load_and_store(texture: Texture, colour: str) -> Case:
    own = texel(texture.shape, "q.own_texel")
    return stored("load-store", texture, "old",
                  f"{texture.format.prefix}vec4 old = imageLoad(image, {own});\n"
                  f"  imageStore(image, {own}, {colour});")


def loads_and_stores() -> Iterator[Case]:
    for shape in SHAPES.values():
        for form in STORAGE_FORMATS if shape.name in ("2D", "Buffer") else [FORMATS["rgba32f"]]:
            yield load_and_store(Texture(shape, form), colour(form))
        texture = Texture(shape, FORMATS["rgba8ui"])
        yield stored("outside-load", texture, f"imageLoad(image, {texel(shape)})", "", "readonly")
        yield stored("outside-store", texture, "uvec4(0)",
                     f"imageStore(image, {texel(shape)}, uvec4(1, 2, 3, 4));", "writeonly")


def operations_on(shape: Shape, form: Format) -> list[str]:
    """Each invocation has a texel of its own, but in Shared all add to a few."""
    if shape.name not in ("2D", "Buffer"):
        return ["Add", "CompSwap", "Shared"] if form.name.endswith("ui") else []
    return ["Add", "Min", "Max", "Exchange", "Shared",
            *(["And", "Or", "Xor", "CompSwap"] if form.prefix else [])]


def atomic_code(form: Format, operation: str, value: str, call: str, load: str) -> tuple[str, str]:
    """The result and the statements. Half of the comparisons fail."""
    if operation == "Shared":
        return "uvec4(0)", call % ("Add", value) + ";"
    expected = f"{load} + int(lane & 1), " if operation == "CompSwap" else ""
    return f"{form.prefix}vec4({call % (operation, expected + value)})", ""


def atomic_place(operation: str) -> str:
    return "(q.texel & 1)" if operation == "Shared" else "q.own_texel"


def atomic(texture: Texture, operation: str, value: str) -> Case:
    at = texel(texture.shape, atomic_place(operation))
    return stored(f"atomic-{operation}", texture,
                  *atomic_code(texture.format, operation, value,
                               f"imageAtomic%s(image, {at}, %s)", f"imageLoad(image, {at}).x"))


def atomics() -> Iterator[Case]:
    for shape, name in itertools.product(SHAPES.values(), ["r32ui", "r32i", "r32f"]):
        form = FORMATS[name]
        for operation in operations_on(shape, form):
            yield atomic(Texture(shape, form), operation, f"{colour(form)}.x")


def wide_texels() -> Iterator[Case]:
    """lavapipe has no such images, but has the same operations on buffers."""
    for shape, (name, element) in itertools.product(SHAPES.values(),
                                                    [("r64ui", "uint64_t"), ("r64i", "int64_t")]):
        form, value = FORMATS[name], f"{element}(pack64(q.bits.xy))"
        texture, own = Texture(shape, form), in_buffer(shape, "q.own_texel")
        yield like_buffer(load_and_store(texture, f"{form.prefix}vec4({value})"), element,
                          f"{form.prefix}vec4(old, 0, 0, 1)",
                          f"{element} old = {own}; {own} = {value};")
        for operation in operations_on(shape, form):
            at = in_buffer(shape, atomic_place(operation))
            yield like_buffer(atomic(texture, operation, value), element,
                              *atomic_code(form, operation, value, f"atomic%s({at}, %s)", at))


def multisamples() -> Iterator[Case]:
    """lavapipe can only clear such an image, so either the shader fills it or it is a buffer."""
    for shape in (SHAPES["2DMS"], SHAPES["2DMSArray"]):
        own = texel(shape, "q.own_texel")
        yield stored("multisample-exchange", Texture(shape, FORMATS["rgba16ui"]),
                     f"imageLoad(image, {texel(shape, 'other')}) + "
                     f"imageLoad(image, {texel(shape)})",
                     f"imageStore(image, {own}, q.bits >> 1);\n"
                     "  memoryBarrierImage();\n  barrier();\n"
                     "  ivec4 other = queries[lane ^ 37].own_texel;", "coherent")
        yield like_buffer(sampled("multisample-fetch", Texture(shape, FORMATS["rgba32f"]), NEAREST,
                                  f"texelFetch(image, {own})"),
                          "vec4", in_buffer(shape, "q.own_texel"))


def descriptors() -> Iterator[Case]:
    plane = mipmapped(SHAPES["2D"])
    planes = [replace(plane, shape=replace(plane.shape, sides=(8 + n, 16))) for n in range(3)]
    filters = list(SAMPLERS.values())[:3]
    lookup = "textureLod(%s, q.at.xy, q.level)"
    indices = {"constant": "2", "uniform": "queries[0].bits.x % 3",
               "divergent": "nonuniformEXT(q.bits.x % 3)"}
    for name, index in indices.items():
        yield Case(f"array-combined-{name}", declare("sampler", plane, name="images[3]"),
                   [Binding(f"2[{n}]", planes[n], filters[n]) for n in range(3)],
                   lookup % f"images[{index}]", gives_floats=True)
        apart = f"sampler2D(images[{index}], samplers[{index.replace('.x', '.y')}])"
        yield Case(f"array-apart-{name}", declare("texture", plane, name="images[3]")
                   + "layout(binding = 3) uniform sampler samplers[3];\n",
                   [*(Binding(f"2[{n}]", planes[n]) for n in range(3)),
                    *(Binding(f"3[{n}]", sampler=filters[n]) for n in range(3))],
                   lookup % (f"nonuniformEXT({apart})" if name == "divergent" else apart),
                   gives_floats=True)
        for shape in (SHAPES["2D"], SHAPES["Buffer"]):
            texture, own = Texture(shape, FORMATS["r32ui"]), texel(shape, "q.own_texel")
            yield Case(f"array-storage-{name}-{shape.name}",
                       declare("image", texture, name="images[3]"),
                       [Binding(f"2[{n}]", texture) for n in range(3)],
                       f"uvec4(imageAtomicXor(images[{index}], {own}, lane))")
    yield Case("function", declare("sampler", plane)
               + f"vec4 look(sampler2D given, Query q) {{ return {lookup % 'given'}; }}\n",
               [Binding("2", plane, TRILINEAR)], "look(image, q)", gives_floats=True)
    yield Case("samplerless", declare("texture", plane), [Binding("2", plane)],
               "texelFetch(image, q.texel.xy, q.texel.w)", gives_floats=True)


FAMILIES = [samples, single_levels, levels_of_detail, implicit_levels, comparisons, gathers,
            fetches, sizes, loads_and_stores, atomics, wide_texels, multisamples, descriptors]


def all_cases() -> list[Case]:
    return [case for family in FAMILIES for case in family()]
