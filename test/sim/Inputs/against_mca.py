"""Times seeded straight-line kernels, one wave each, in gputd and in llvm-mca.

usage: against_mca.py PROCESSOR FIRST-SEED COUNT SCRATCH-PREFIX
"""

import json
import random
import re
import sys
from pathlib import Path

from toolchain import TRIPLE, llvm_tool, our_tool, run

TOLERANCE = 0.1
OPERATIONS = {  # With their weights.
    "fadd float {a}, {b}": 6,
    "fmul float {a}, {b}": 6,
    "call float @llvm.fma.f32(float {a}, float {b}, float {c})": 8,
    "call float @llvm.maxnum.f32(float {a}, float {b})": 2,
    "call float @llvm.floor.f32(float {a})": 1,
    "call float @llvm.amdgcn.rsq.f32(float {a})": 1,
}


def kernel_text(seed):
    """From one chain to twelve, over a few loads."""
    rng = random.Random(seed)
    lines = ["%id = call i32 @llvm.amdgcn.workitem.id.x()"]
    chains = []
    for n in range(rng.choice([1, 2, 3, 6, 12])):
        lines += [f"%i{n} = add i32 %id, {64 * n}",
                  f"%p{n} = getelementptr float, ptr addrspace(1) %data, i32 %i{n}",
                  f"%in{n} = load float, ptr addrspace(1) %p{n}"]
        chains.append(f"%in{n}")
    for n in range(rng.choice([50, 300, 1000])):
        operation, = rng.choices(list(OPERATIONS), list(OPERATIONS.values()))
        chain = n % len(chains)
        lines.append(f"%v{n} = " + operation.format(a=chains[chain], b=rng.choice(chains), c="%k"))
        chains[chain] = f"%v{n}"
    lines += [f"store float {value}, ptr addrspace(1) %p{n}" for n, value in enumerate(chains)]
    return (f'target triple = "{TRIPLE}"\n'
            "define amdgpu_kernel void @k(ptr addrspace(1) %data, float %k) {\n"
            + "\n".join(lines) + "\nret void\n}\n")


def cycles_of_both(processor, seed, prefix):
    source, program, listing = (Path(prefix + suffix) for suffix in (".ll", ".o", ".s"))
    source.write_text(kernel_text(seed))
    run([our_tool("gputd-llc"), f"-mcpu={processor}", "-filetype=obj", source, "-o", program])
    report = json.loads(run([our_tool("gputd"), "run", program, "--global", "32", "--local", "32",
                             "--arg", "zeros:4096", "--arg", "f32:1", "--timing", "--json"]))
    listing.write_text("".join(site["text"] + "\n" for site in report["listing"]))
    output = run([llvm_tool("llvm-mca"), f"-mtriple={TRIPLE}", f"-mcpu={processor}",
                  "-iterations=1", listing])
    return report["cycles"], int(re.search(r"Total Cycles: +(\d+)", output)[1])


def main(processor, first, count, prefix):
    for seed in range(int(first), int(first) + int(count)):
        ours, theirs = cycles_of_both(processor, seed, prefix)
        verdict = "agrees" if abs(ours / theirs - 1) <= TOLERANCE else "DIFFERS"
        print(f"seed {seed} {verdict}: {ours} cycles, and {theirs} in llvm-mca")


main(*sys.argv[1:])
