"""Runs each function of an LLVM file on seeded inputs, from gputd-llc's code and from a reference.

usage: compare.py FILE FOLDER host|llc -mcpu=PROCESSOR [-mattr=FEATURES]

A line "; for T in A, B" repeats the next function with $T as each. In it $BITS is T's width.
A line "; needs FEATURE" before that leaves it out on chips without the feature.
Every parameter, and the result, has a slot of memory in each lane. A pointer parameter points to
its slot, or to a copy in its address space. All slots must end up the same on both sides.
"""

import ctypes
import random
import re
import struct
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

LANES = 64
SLOT_BYTES = 256
SLOT = f"<{SLOT_BYTES // 4} x i32>"
FLOAT_FORMATS = {"half": (5, 10), "bfloat": (8, 7), "float": (8, 23), "double": (11, 52)}
LOCAL_MEMORY = f"@lds = internal addrspace(3) global [{LANES} x {SLOT}] poison, align 16\n"


@dataclass
class Case:
    name: str
    text: str
    types: list[str]  # The parameters', then the result's.


def lanes_of(kind):
    vector = re.fullmatch(r"<(\d+) x (.*)>", kind)
    return (int(vector[1]), vector[2]) if vector else (1, kind)


def width_of(kind):
    element = lanes_of(kind)[1]
    if element in FLOAT_FORMATS:
        return 1 + sum(FLOAT_FORMATS[element])
    return int(element[1:]) if re.fullmatch(r"i\d+", element) else 0


def parse_case(text, suffix):
    result, name, parameters = re.match(r"define (.*) @(\w+)\((.*)\) {", text).groups()
    types = re.findall(r" ?(.*?) %\w+,?", parameters) + [result]
    renamed = text.replace("define ", "define internal ").replace(f"@{name}(", f"@{name}{suffix}(")
    return Case(name + suffix, renamed, types)


@cache
def has_feature(options, feature):
    target = [options[0].removeprefix("-mcpu="), *options[1:]]
    query = ["gputd", "query", *target, f"feature:{feature}"]
    return subprocess.run(query, check=True, capture_output=True, text=True).stdout == "1\n"


def read_cases(text, options):
    """Returns the cases, and what they share: variables, and functions with a linkage."""
    pattern = r"^(?:; needs (\S+)\n)?(?:; for T in ([^\n]*)\n)?(define (?!internal).*?^}\n)"
    cases = []
    for feature, choices, function in re.findall(pattern, text, re.M | re.S):
        if feature and not has_feature(options, feature):
            continue
        for choice in choices.split(", "):
            body = function.replace("$T", choice).replace("$BITS", str(width_of(choice)))
            cases.append(parse_case(body, "." + re.sub(r"\W", "", choice) if choice else ""))
    return cases, re.sub(pattern, "", text, flags=re.M | re.S)


def random_integer(rng, bits):
    near = rng.choice([0, 1 << bits - 1, 1 << rng.randrange(bits)]) + rng.randint(-2, 2)
    short = rng.getrandbits(rng.randint(1, bits))
    return rng.choice([near, short, -short, rng.getrandbits(bits)]) % (1 << bits)


def random_float(rng, exponent_bits, fraction_bits):
    top = (1 << exponent_bits) - 1
    exponent = rng.choice([0, top, rng.randrange(top), rng.randrange(top)] +
                          [min(top // 2 + rng.randint(-3, span), top) for span in (4, 12, 70, 130)])
    fraction = rng.choice([0, random_integer(rng, fraction_bits), rng.getrandbits(fraction_bits)])
    if exponent == top and fraction:
        fraction |= 1 << fraction_bits - 1
    return (rng.getrandbits(1) << exponent_bits | exponent) << fraction_bits | fraction


def random_slot(rng, kind):
    count, element = lanes_of(kind)
    bits = width_of(kind)
    if not bits:
        return rng.randbytes(SLOT_BYTES)
    values = [random_float(rng, *FLOAT_FORMATS[element]) if element in FLOAT_FORMATS
              else random_integer(rng, bits) for _ in range(count)]
    return sum(value << bits * i for i, value in enumerate(values)).to_bytes(SLOT_BYTES, "little")


def pointer_code(index, kind):
    """Makes %v{index} point to a copy of the slot. A flat one is in any space, by lane."""
    local = f"getelementptr {SLOT}, ptr addrspace(3) @lds, i32 %lane"
    private = f"alloca {SLOT}, align 16, addrspace(5)"
    if kind != "ptr":
        plain = f"getelementptr i8, ptr addrspace(1) %s{index}, i32 0"
        return [f"%v{index} = " + {"3": local, "5": private}.get(kind[-2], plain)]
    return [f"%local = {local}", f"%private = {private}",
            f"%f1 = addrspacecast ptr addrspace(1) %s{index} to ptr",
            "%f3 = addrspacecast ptr addrspace(3) %local to ptr",
            "%f5 = addrspacecast ptr addrspace(5) %private to ptr",
            "%odd = trunc i32 %lane to i1", "%low = icmp ult i32 %lane, 16",
            "%shared = select i1 %odd, ptr %f1, ptr %f3",
            f"%v{index} = select i1 %low, ptr %f5, ptr %shared"]


def copy_code(name, source, target):
    return [f"%{name} = load {SLOT}, {source}, align 16",
            f"store {SLOT} %{name}, {target}, align 16"]


def lane_code(case, on_host):
    *parameters, result = case.types
    slots = f"[{len(case.types)} x {SLOT}]"
    code = [f"%slots = getelementptr {slots}, ptr addrspace(1) %all, i32 %lane"]
    after = []
    for i, kind in enumerate(case.types):
        slot = f"ptr addrspace(1) %s{i}"
        code.append(f"%s{i} = getelementptr {SLOT}, ptr addrspace(1) %slots, i32 {i}")
        if kind.startswith("ptr"):
            code += pointer_code(i, "ptr addrspace(1)" if on_host else kind)
            code += copy_code(f"in{i}", slot, f"{kind} %v{i}")
            after += copy_code(f"out{i}", f"{kind} %v{i}", slot)
        elif i < len(parameters):
            code.append(f"%v{i} = load {kind}, {slot}, align 16")
    arguments = ", ".join(f"{kind} %v{i}" for i, kind in enumerate(parameters))
    return "\n  ".join([*code, f"%result = call {result} @{case.name}({arguments})", *after,
                        f"store {result} %result, {slot}, align 16", "ret void"])


def device_module(cases, shared):
    return shared + LOCAL_MEMORY + "".join(f"""{case.text}
define amdgpu_kernel void @run.{case.name}(ptr addrspace(1) %all) {{
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  {lane_code(case, False)}
}}
""" for case in cases)


def host_module(cases, shared):
    text = shared + "".join(f"""{case.text}
define void @run.{case.name}(ptr %all, i32 %lane) {{
  {lane_code(case, True)}
}}
""" for case in cases)
    return re.sub(r',? addrspace\(\d\)| syncscope\("[\w-]*"\)', "", text).replace(
        "addrspacecast", "bitcast")


def comparable(slot, kind):
    """Without the padding of odd widths, and with all NaNs alike."""
    count, element = lanes_of(kind)
    bits, whole = width_of(kind), int.from_bytes(slot, "little")
    if not bits:
        return slot.hex()
    values = [whole >> bits * i & (1 << bits) - 1 for i in range(count)]
    exponent_bits, fraction_bits = FLOAT_FORMATS.get(element, (bits, 0))
    infinity = (1 << exponent_bits) - 1 << fraction_bits
    return " ".join("nan" if value % (1 << bits - 1) > infinity else hex(value) for value in values)


def simulate(program, case, inputs):
    (program.parent / "in").write_bytes(inputs)
    subprocess.run(["gputd", "run", program, "--kernel", f"run.{case.name}", "--global", str(LANES),
                    "--local", str(LANES), "--arg", f"file:{program.parent / 'in'}",
                    "--save", f"0:{program.parent / 'out'}"], check=True)
    return (program.parent / "out").read_bytes()


def host_reference(cases, shared, folder, options):
    (folder / "host.ll").write_text(host_module(cases, shared))
    subprocess.run(["clang", "-w", "-shared", "-fPIC", "--rtlib=compiler-rt", folder / "host.ll",
                    "-lm", "-o", folder / "host.so"], check=True)
    library = ctypes.CDLL(str(folder.resolve() / "host.so"))

    def run(case, inputs):
        aligned = (ctypes.c_longdouble * (len(inputs) // 16)).from_buffer_copy(inputs)
        for lane in range(LANES):
            library[f"run.{case.name}"](aligned, lane)
        return bytes(aligned)
    return run


def llc_reference(cases, shared, folder, options):
    triple = "-mtriple=amdgcn-amd-amdhsa"
    subprocess.run(["opt", triple, "-passes=cgscc(inline),globaldce", folder / "device.ll",
                    "-o", folder / "inlined.bc"], check=True)
    subprocess.run(["llc", triple, *options, "-filetype=obj", folder / "inlined.bc",
                    "-o", folder / "llc.o"], check=True)
    return lambda case, inputs: simulate(folder / "llc.o", case, inputs)


def differences(case, reference, program):
    rng = random.Random(case.name)
    kinds = case.types * LANES
    inputs = b"".join(random_slot(rng, kind) for kind in kinds)
    given, want, got = (
        [comparable(slot, kind) for kind, (slot,) in
         zip(kinds, struct.iter_unpack(f"{SLOT_BYTES}s", memory))]
        for memory in (inputs, reference(case, inputs), simulate(program, case, inputs)))
    for i in range(len(kinds)):
        if want[i] != got[i]:
            first = i - i % len(case.types)
            operands = ", ".join(given[first:first + len(case.types) - 1])
            yield f"{case.name}({operands}): slot {i - first} is {got[i]}, not {want[i]}"


def main(source, folder, against, *options):
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    cases, shared = read_cases(Path(source).read_text(), options)
    (folder / "device.ll").write_text(device_module(cases, shared))
    program = folder / "program"
    filetype = "hsaco" if options[0].startswith("-mcpu=gfx") else "asm"
    subprocess.run(["gputd-llc", *options, "--verify", f"-filetype={filetype}",
                    folder / "device.ll", "-o", program], check=True)
    prepare = {"host": host_reference, "llc": llc_reference}[against]
    reference = prepare(cases, shared, folder, options)
    problems = [next(differences(case, reference, program), None) for case in cases]
    for problem in filter(None, problems):
        print(problem)
    print(f"{problems.count(None)} of {len(cases)} functions agree with {against}")
    return any(problems) or not cases


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
