"""Rewrites a shader so that lavapipe can run it as if its subgroups had any size.

spirv-cross turns it into GLSL, where each subgroup operation becomes an exchange through shared
memory. That is only right if the whole workgroup comes to each operation, as in ggml's reductions.
"""

from __future__ import annotations

import re
from pathlib import Path

from generators.glsl_types import FLOAT, INT, UINT, Number
from harness import Workspace
from toolchain import run

PREFIX = "emulated"
KINDS = [kind.times(count) for kind in (FLOAT, Number("f", 16), INT, UINT) for count in range(1, 5)]
BUILTINS = {"gl_SubgroupSize": "LANES", "gl_SubgroupInvocationID": "LANE",
            "gl_SubgroupID": "(gl_LocalInvocationIndex / LANES)",
            "gl_NumSubgroups": "((INVOCATIONS + LANES - 1u) / LANES)"}
HEAD = """#define INVOCATIONS (gl_WorkGroupSize.x * gl_WorkGroupSize.y * gl_WorkGroupSize.z)
#define LANE (gl_LocalInvocationIndex % LANES)
#define FIRST (gl_LocalInvocationIndex - LANE)
#define ALL min(LANES, INVOCATIONS - FIRST)
shared vec4 exchanged_f[INVOCATIONS];
shared ivec4 exchanged_i[INVOCATIONS];
shared uvec4 exchanged_u[INVOCATIONS];
"""
ALL_OF = "#define allOf(x) (subgroupMin(uint(x)) != 0u)\n"
COMBINATIONS = {"Add": "r + y", "Max": "max(r, y)", "Min": "min(r, y)"}
# Each operation's further parameter, and the lanes that it takes: the first, and the end.
RANGES = {"": ("", "0u", "ALL"), "Inclusive": ("", "0u", "LANE + 1u"),
          "Clustered": (", uint n", "LANE / n * n", "LANE / n * n + n")}
OPERATIONS = {
    "Shuffle": (", uint n", "n", "0u", "r"), "ShuffleXor": (", uint n", "LANE ^ n", "0u", "r"),
    **{prefix + name: (*lanes, text) for prefix, lanes in RANGES.items()
       for name, text in COMBINATIONS.items()}}


def definition(name: str, kind: Number) -> str:
    parameter, first, end, combined = OPERATIONS[name]
    array, padding = f"exchanged_{kind.kind}", ", 0" * (4 - kind.count)
    return f"""{kind} {PREFIX}{name}({kind} x{parameter}) {{
  barrier();
  {array}[gl_LocalInvocationIndex] = {Number(kind.kind, 32, 4)}(x{padding});
  barrier();
  {kind} r = {kind}({array}[FIRST + ({first}) % LANES]);
  [[dont_unroll]] for (uint i = ({first}) + 1u; i < {end}; i++) {{
    {kind} y = {kind}({array}[FIRST + i]);
    r = {combined};
  }}
  return r;
}}
"""


def emulated_source(module: Path, lanes: int, work: Workspace) -> str | None:
    """None if it has an operation that is not emulated."""
    frozen = work / "frozen.spv"  # GLSL cannot say all that can be done with open constants.
    run(["spirv-opt", "--freeze-spec-const", "--fold-spec-const-op-composite", module,
         "-o", frozen])
    text = run(["spirv-cross", "--vulkan-semantics", frozen])
    if "subgroupAll(" in text:
        text = text.replace("subgroupAll(", "allOf(").replace("void main()", ALL_OF + "void main()")
    used = set(re.findall(r"\bsubgroup(\w+)\(", text))
    if not used <= OPERATIONS.keys() or "unimplemented" in text:
        return None
    text = re.sub(r"\bsubgroup(?=\w+\()", PREFIX, text)
    text = re.sub(r"\bgl_\w+", lambda name: BUILTINS.get(name[0], name[0]), text)
    version, _, rest = text.partition("\n")
    declarations, main, code = rest.partition("void main()")
    return "\n".join([version, "#extension GL_EXT_shader_explicit_arithmetic_types : require",
                      "#extension GL_EXT_control_flow_attributes : require", declarations,
                      f"#define LANES {lanes}u", HEAD,
                      *(definition(name, kind) for name in sorted(used) for kind in KINDS),
                      main + code])
