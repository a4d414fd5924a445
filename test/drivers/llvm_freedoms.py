"""What LLVM's rules leave to a compiler, and how to take each freedom out of a module.

A pin keeps the operation, and changes what it is given, wherever that is possible.
"""

from __future__ import annotations

import re
from typing import Callable

from llvm_text import split_outside_brackets

INTEGERS = r"(?:i\d+|<\d+ x i\d+>)"
FLOATS = r"(?:\w+|<\d+ x \w+>)"
OPERAND = r"(?:<[^>]*>|splat \([^)]*\)|[^\s,]+)"
UNDEFINED_ADDRESS = re.compile(r"\b(ptr(?: addrspace\([14]\))?) (?:undef|poison)\b")
# It has outputs that are tied to no input, and only a comment to set them.
EMPTY_ASSEMBLY = (r'(\S+) = (?:tail )?call (.*?) asm [a-z ]*"(?:\s*;[^"\\]*)?", '
                  r'"(?![^"]*,\d)[^"]*"\(.*?')
ANYWHERE = "@anywhere = addrspace(1) global [65536 x i8] zeroinitializer, align 256\n"


def rewrite(text: str, pattern: str, lines_for: Callable[..., list[str]]) -> str:
    """Replaces each instruction that matches. `lines_for` gets a new name, and the groups."""
    return re.sub(rf"^  {pattern}(?:, !.*)?$", lambda found: "\n".join(
        f"  {line}" for line in lines_for(f"%pin.{len(text)}.{found.start()}", *found.groups()))
        or found[0], text, flags=re.M)


def in_code(text: str, change: Callable[[str], str]) -> str:
    return re.sub(r"^  .*", lambda line: change(line[0]), text, flags=re.M)


def element_bits(integers: str) -> int:
    return int(re.findall(r"\d+", integers)[-1])


def constant(integers: str, value: int) -> str:
    return f"splat (i{element_bits(integers)} {value})" if "<" in integers else str(value)


def pin_float_flags(text: str) -> str:
    text = re.sub(r", !fpmath !\d+| (fast|reassoc|nnan|ninf|nsz|arcp|contract|afn)(?= )", "", text)
    text = re.sub(r" nofpclass\([^)]*\)", "", text)
    text = in_code(text, lambda line: line.replace("@llvm.fmuladd.", "@llvm.fma."))
    return re.sub(r'("(unsafe|no-\w+|no-signed-zeros|approx-func)-fp-math")="true"', r'\1="false"',
                  text)


def pin_undefined(text: str) -> str:
    """Many tests store through an undefined pointer. It gets a variable to point to."""
    def pin(line: str) -> str:
        line = UNDEFINED_ADDRESS.sub(
            lambda found: f"{found[1]} @anywhere" if "(1)" in found[1] else
            f"{found[1]} addrspacecast (ptr addrspace(1) @anywhere to {found[1]})", line)
        return re.sub(r"(?<= )(undef|poison)\b", "zeroinitializer", line)

    text = rewrite(text, EMPTY_ASSEMBLY,
                   lambda _, result, kind: [f"{result} = freeze {kind} undef"])
    return in_code(text, pin) + ANYWHERE


def pin_padding(text: str) -> str:
    """The bits that an i1 or an i20 leaves over in its last byte may hold anything, and only a
    store of that type may have written them."""
    def widths(integers: str) -> tuple[str, str]:
        bits = element_bits(integers) * int(integers[1:].split()[0] if "<" in integers else 1)
        return f"i{bits}", f"i{bits + -bits % 8}"

    def load(new: str, result: str, volatile: str, integers: str, rest: str) -> list[str]:
        exact, whole = widths(integers)
        return [f"{new} = load {volatile}{whole}, {rest}",
                f"{new}.cut = trunc {whole} {new} to {exact}",
                f"{result} = bitcast {exact} {new}.cut to {integers}"] * (exact != whole)

    def store(new: str, volatile: str, integers: str, value: str, rest: str) -> list[str]:
        exact, whole = widths(integers)
        return [f"{new} = bitcast {integers} {value} to {exact}",
                f"{new}.whole = zext {exact} {new} to {whole}",
                f"store {volatile}{whole} {new}.whole, {rest}"] * (exact != whole)

    text = rewrite(text, rf"(\S+) = load (volatile |)({INTEGERS}), (.*?)", load)
    return rewrite(text, rf"store (volatile |)({INTEGERS}) ({OPERAND}), (.*?)", store)


def pin_shifts_and_divisions(text: str) -> str:
    def operation(new: str, start: str, name: str, integers: str, second: str,
                  end: str) -> list[str]:
        bits = element_bits(integers)
        pin = (f"urem {integers} {second}, {constant(integers, bits)}" if "sh" in name else
               f"or {integers} {second}, {constant(integers, 3)}")
        return [f"{new} = {pin}", f"{start}{new}{end}"] * (bits > 2)

    text = rewrite(text, rf"(\S+ = (shl|[la]shr|[su]div|[su]rem) ({INTEGERS}) {OPERAND}, )"
                         rf"({OPERAND})()", operation)
    return rewrite(text, rf"(\S+ = .*@llvm\.[su](shl)\.sat.*, ({INTEGERS}) )({OPERAND})(\).*?)",
                   operation)


def pin_conversions(text: str) -> str:
    def conversion(new: str, result: str, sign: str, floats: str, value: str,
                   integers: str) -> list[str]:
        limit = 1 << element_bits(integers) - 1 if sign == "s" else -1
        size = f"{new}.size" if sign == "s" else value
        flags = re.sub(r"\w+(?=>?$)", "i1", floats)
        return [f"{new}.limit = uitofp {integers} {constant(integers, limit)} to {floats}",
                f"{new}.size = call {floats} @llvm.fabs({floats} {value})",
                f"{new}.below = fcmp olt {floats} {size}, {new}.limit",
                f"{new}.above = fcmp oge {floats} {size}, zeroinitializer",
                f"{new}.fits = and {flags} {new}.below, {new}.above",
                f"{new} = select {flags} {new}.fits, {floats} {value}, {floats} zeroinitializer",
                f"{result} = fpto{sign}i {floats} {new} to {integers}"]

    return rewrite(text, rf"(\S+) = fpto([su])i ({FLOATS}) ({OPERAND}) to ({INTEGERS})", conversion)


def index_within(new: str, start: str, count: str, integer: str, index: str,
                 end: str) -> list[str]:
    return [f"{new} = urem {integer} {index}, {count}", f"{start}{new}{end}"] * (count != "0")


def pin_poison(text: str) -> str:
    text = re.sub(r" (nuw|nsw|nusw|exact|disjoint|nneg|samesign|inbounds)(?= )| range\([^)]*\)"
                  r"|, !range !\d+|^  (tail )?call void @llvm\.assume.*", "", text, flags=re.M)
    text = re.sub(r"(@llvm\.(ctlz|cttz|abs)\..*), i1 true\)", r"\1, i1 false)", text)
    text = pin_conversions(pin_shifts_and_divisions(text))
    return rewrite(text, r"(\S+ = (?:extract|insert)element <(\d+) x .*, (i\d+) )"
                         r"(%[^\s,]+|-?\d+)()", index_within)


def pin_undefined_behaviour(text: str) -> str:
    """Private variables start as zeros, arrays are indexed within their bounds, and reaching
    'unreachable' stops the run."""
    def allocation(new: str, result: str, operands: str) -> list[str]:
        contents, count = split_outside_brackets(operands, ",")[:2]
        count = count if re.match(r"i\d", count) else "i32 1"
        return [f"{result} = alloca {operands}",
                f"{new}.end = getelementptr {contents}, ptr addrspace(5) null, {count}",
                f"{new} = ptrtoint ptr addrspace(5) {new}.end to i32",
                f"call void @llvm.memset(ptr addrspace(5) {result}, i8 0, i32 {new}, i1 false)"]

    text = rewrite(text, r"(\S+) = alloca (.*addrspace\(5\))", allocation)
    text = rewrite(text, r"(\S+ = getelementptr \[(\d+) x .*, i\d+ 0, (i\d+) )(%[^\s,]+)(.*?)",
                   index_within)
    return rewrite(text, "unreachable", lambda _: ["call void @llvm.trap()", "unreachable"])


def pin_approximations(text: str) -> str:
    """LLVM does not say how exact these are, and llc's miss denormals and negative bases.
    test/llvm/approximations.test holds ours against Python. Exact operations take their places."""
    exact = {r"(exp|log)(2|10)?|sin|cos": "rint", r"pow|amdgcn\.fdiv\.fast": "copysign",
             "powi": "ldexp"}
    for names, other in exact.items():
        text = re.sub(rf"^(  .*@llvm\.)(?:{names})\b[\w.]*\(", rf"\1{other}(", text, flags=re.M)
    return text


# Each is added to those before it.
PINS: dict[str, Callable[[str], str]] = {
    "fast-math flags or contraction": pin_float_flags,
    "undef or poison operands": pin_undefined,
    "the padding of an odd width": pin_padding,
    "operands for which the result is poison": pin_poison,
    "unset private memory, an index out of bounds or 'unreachable'": pin_undefined_behaviour,
    "the accuracy of exponentials, logarithms, sines and powers": pin_approximations,
}
# If llc's code no longer runs after one of these, its behaviour was undefined before.
STOPPING_PINS = (pin_undefined, pin_undefined_behaviour)

# Words that differ

INFINITIES = {"double": (64, 0x7ff << 52), "float": (32, 0x7f800000), "half": (16, 0x7c00),
              "bfloat": (16, 0x7f80)}
SHOWS_ADDRESS = re.compile(
    r"\bptrtoint\b|\b(store( volatile)?|ret|insertvalue .*,) (<\d+ x )?ptr\b"
    r"|@llvm\.(returnaddress|frameaddress|stacksave|amdgcn\.(s\.getpc|groupstaticsize))")
READS_CLOCK = re.compile(r"@llvm\.(read(cycle|steady)counter|amdgcn\.s\.mem(real)?time)")
PROGRAM_START = 3 << 36  # Where the simulator loads code and variables.
SMALL = 1 << 24
SUM_ERROR = 64


def differ_only_in_nans(theirs: int, ours: int, code: str) -> bool:
    for name, (bits, infinity) in INFINITIES.items():
        for shift in range(0, 64, bits) if re.search(rf"\b{name}\b", code) else []:
            if all(word >> shift & (1 << bits - 1) - 1 > infinity for word in (theirs, ours)):
                theirs, ours = (word | (1 << bits) - 1 << shift for word in (theirs, ours))
    return theirs == ours


def differ_only_in_offsets(theirs: int, ours: int) -> bool:
    """Each half is equal, or small on both sides. gputd's return address is null."""
    if ours == 0 and 0 <= theirs - PROGRAM_START < SMALL:
        return True
    halves = zip(divmod(theirs, 1 << 32), divmod(ours, 1 << 32))
    return all(a == b or max(a, b) < SMALL for a, b in halves)


def differ_only_in_rounding(theirs: int, ours: int) -> bool:
    """As one double or as two floats, by at most half a unit for each lane's addition."""
    halves = zip(divmod(theirs, 1 << 32), divmod(ours, 1 << 32))
    return abs(theirs - ours) <= SUM_ERROR or all(abs(a - b) <= SUM_ERROR for a, b in halves)


def excuse_for(theirs: int, ours: int, code: str) -> str | None:
    """Why the code may leave either of two words of 64 bits."""
    if differ_only_in_nans(theirs, ours, code):
        return "the sign or payload of a NaN"
    if "atomicrmw fadd" in code and differ_only_in_rounding(theirs, ours):
        return "a wave adds up its floats before one atomic sum, as llc's do in global memory"
    if READS_CLOCK.search(code) and differ_only_in_offsets(theirs, ours):
        return "the time"
    if SHOWS_ADDRESS.search(code) and differ_only_in_offsets(theirs, ours):
        return "where a variable or a function lies"
    return None
