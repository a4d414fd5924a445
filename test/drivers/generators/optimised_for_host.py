"""Rewrites a random module that LLVM has optimised for the GPU, so that the host can run it.

The comments that gave the host its own lines are gone by then, so assembly is read back.
"""

from __future__ import annotations

import re

from generators import random_ir

ASSEMBLY = re.compile(r'call (.*) asm (?:sideeffect )?"(.*)", "(.*)"\((.*)\)')
SEGMENT = r"ptr addrspace\([35]\)"
SEGMENT_NULL = "inttoptr (i64 -1 to ptr)"


def interpret(text: str, values: dict[str, str]) -> list[str]:
    """IR for what random_assembly.py writes. `values` follows what each operand holds."""
    lines, trips = [], "1"
    for index, line in enumerate(text.split("\\0A")):
        match line.removeprefix("1: ").replace(",", "").split():
            case ["v_mov_b32", result, source]:
                values[result] = values[source]
            case ["v_xor_b32", result, left, right]:
                lines.append(f"%x{index} = xor i32 {values[left]}, {values[right]}")
                values[result] = f"%x{index}"
            case ["s_mov_b32", _, count]:
                trips = count
            case ["s_add_u32", result, start, step]:
                lines += [f"%m{index} = mul i32 {values[step]}, {trips}",
                          f"%x{index} = add i32 {values[start]}, %m{index}"]
                values[result] = f"%x{index}"
    return lines


def function_for(name: str, statement: re.Match[str]) -> str:
    whole, text, constraints, _ = statement.groups()
    results = whole.strip("{ }").split(", ")
    inputs = [item for item in constraints.split(",") if item[0] not in "=~"]
    values = {f"${len(results) + index}": f"%p{index}" for index in range(len(inputs))}
    values |= {f"${tie}": f"%p{index}" for index, tie in enumerate(inputs) if tie.isdigit()}
    # Only a tied input can be a vector.
    parameters = ", ".join(f"{results[int(item)] if item.isdigit() else 'i32'} %p{index}"
                           for index, item in enumerate(inputs))
    lines = interpret(text, values)
    returned = values["$0"]
    if len(results) > 1:
        returned = "poison"
        for index, kind in enumerate(results):
            lines.append(f"%r{index} = insertvalue {whole} {returned}, "
                         f"{kind} {values[f'${index}']}, {index}")
            returned = f"%r{index}"
    return "\n".join([f"define internal {whole} {name}({parameters}) {{", *lines,
                      f"ret {whole} {returned}", "}\n"])


def with_functions_for_assembly(text: str) -> str:
    functions: list[str] = []

    def call(statement: re.Match[str]) -> str:
        name = f"@assembly{len(functions)}"
        functions.append(function_for(name, statement))
        return f"call {statement[1]} {name}({statement[4]})"

    return ASSEMBLY.sub(call, text) + "".join(functions)


def cast_function(name: str, old_null: str, new_null: str) -> str:
    return (f"define internal ptr @{name}(ptr %old) {{\n"
            f"%is_null = icmp eq ptr %old, {old_null}\n"
            f"%new = select i1 %is_null, ptr {new_null}, ptr %old\n"
            "ret ptr %new\n}\n")


def with_segment_nulls(text: str) -> str:
    """A local or private null is all ones, which shows once the optimiser compares it by order."""
    text = re.sub(rf"addrspacecast \(ptr null to {SEGMENT}\)", SEGMENT_NULL, text)
    text = re.sub(rf"= addrspacecast (ptr (?!addrspace).*) to {SEGMENT}$",
                  r"= call ptr @to_segment(\1)", text, flags=re.M)
    text = re.sub(rf"= addrspacecast ({SEGMENT} .*) to ptr$", r"= call ptr @to_flat(\1)", text,
                  flags=re.M)
    return (text + cast_function("to_segment", "null", SEGMENT_NULL)
            + cast_function("to_flat", SEGMENT_NULL, "null"))


def source(text: str) -> str:
    text = re.sub(r"^(declare .*@llvm\.|target |source_filename ).*\n", "", text, flags=re.M)
    text = re.sub(r"^(attributes #\d+ =).*", r"\1 { nounwind }", text, flags=re.M)
    return random_ir.for_the_host("\n" + with_segment_nulls(with_functions_for_assembly(text)))
