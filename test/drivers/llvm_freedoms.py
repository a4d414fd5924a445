"""What LLVM's rules leave to a compiler, and how to take each freedom out of a module."""

from __future__ import annotations

import re
from typing import Callable

INTEGERS = r"(?:i\d+|<\d+ x i\d+>)"
OPERAND = r"(?:<[^>]*>|splat \([^)]*\)|[^ ,]+)"


UNDEFINED_ADDRESS = re.compile(r"\b(ptr(?: addrspace\([14]\))?) (?:undef|poison)\b")


def in_code(text: str, change: Callable[[str], str]) -> str:
    return re.sub(r"^  .*", lambda line: change(line[0]), text, flags=re.M)


def pin_float_flags(text: str) -> str:
    text = re.sub(r", !fpmath !\d+| (fast|reassoc|nnan|ninf|nsz|arcp|contract|afn)(?= )", "", text)
    text = re.sub(r" nofpclass\([^)]*\)", "", text)
    text = re.sub(r"^declare .*@llvm\.fmuladd\..*", "", text, flags=re.M)
    text = text.replace("@llvm.fmuladd.", "@llvm.fma.")
    return re.sub(r'("(unsafe|no-\w+|no-signed-zeros|approx-func)-fp-math")="true"', r'\1="false"',
                  text)


def pin_undefined(text: str) -> str:
    """Many tests store through an undefined pointer. It gets a variable to point to."""
    def pin(line: str) -> str:
        line = UNDEFINED_ADDRESS.sub(
            lambda found: f"{found[1]} @anywhere" if "(1)" in found[1] else
            f"{found[1]} addrspacecast (ptr addrspace(1) @anywhere to {found[1]})", line)
        return re.sub(r"(?<= )(undef|poison)\b", "zeroinitializer", line)

    return in_code(text, pin) + "@anywhere = addrspace(1) global [65536 x i8] zeroinitializer\n"


def constant(type_name: str, value: int) -> str:
    vector = re.fullmatch(r"<\d+ x (.*)>", type_name)
    return f"splat ({vector[1]} {value})" if vector else str(value)


def helper_name(result: str) -> str:
    return "%pinned." + re.sub(r"\W", "_", result)


def pin_operand(line: str) -> str:
    """Brings the amount of a shift, a divisor or the index of an element into its range."""
    if found := re.fullmatch(rf"  (\S+) = (shl|[la]shr|[su]div|[su]rem) ({INTEGERS}) "
                             rf"({OPERAND}), (%[^ ,]+|\d+)(,.*)?", line):
        result, operation, type_name, first, second = found.groups()[:5]
        name, bits = helper_name(result), int(re.findall(r"\d+", type_name)[-1])
        pin = (f"urem {type_name} {second}, {constant(type_name, bits)}" if "sh" in operation else
               f"or {type_name} {second}, {constant(type_name, 1 + 2 * (bits > 2))}")
        return f"  {name} = {pin}\n  {result} = {operation} {type_name} {first}, {name}"
    if found := re.fullmatch(r"  (\S+) = ((?:extract|insert)element <(\d+) x .*), (i\d+) "
                             r"(%[^ ,]+|-?\d+)", line):
        result, start, count, type_name, index = found.groups()
        name = helper_name(result)
        return (f"  {name} = urem {type_name} {index}, {count}\n"
                f"  {result} = {start}, {type_name} {name}")
    return line


def pin_poison(text: str) -> str:
    text = re.sub(r" (nuw|nsw|nusw|exact|disjoint|nneg|samesign|inbounds)(?= )| range\([^)]*\)"
                  r"|, !range !\d+|^  (tail )?call void @llvm\.assume.*", "", text, flags=re.M)
    text = re.sub(r"(@llvm\.(ctlz|cttz|abs)\..*), i1 true\)", r"\1, i1 false)", text)
    text = re.sub(r"= fpto([su])i (.*) to (.*)", r"= call \3 @llvm.fpto\1i.sat(\2)", text)
    return in_code(text, pin_operand)


# Each is added to those before it.
PINS: dict[str, Callable[[str], str]] = {
    "fast-math flags or contraction": pin_float_flags,
    "undef or poison operands": pin_undefined,
    "operands for which the result is poison": pin_poison,
}
