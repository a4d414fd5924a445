"""How `gputd inspect` grows with the number of kernels in a file."""

from __future__ import annotations

import argparse
from dataclasses import asdict
from pathlib import Path

import measure
from harness import Workspace
from toolchain import TRIPLE, Command, llvm_tool, our_tool

COUNTS = (100, 1_000, 10_000)


def kernel_name(number: int) -> str:
    return f"_Z4tileILi{number}EEvPf"


def assembly(count: int) -> str:
    code, metadata = [f'.amdgcn_target "{TRIPLE}--gfx1100"'], []
    for n in range(count):
        name, vgprs, lds = kernel_name(n), 1 + n % 200, n % 64 * 512
        code.append(f""".text\n.globl {name}\n.p2align 8\n.type {name},@function\n{name}: s_endpgm
            .rodata\n.p2align 6\n.amdhsa_kernel {name}\n.amdhsa_next_free_vgpr {vgprs}
            .amdhsa_next_free_sgpr 16\n.amdhsa_group_segment_fixed_size {lds}
            .end_amdhsa_kernel""")
        metadata.append(f"""  - {{.name: {name}, .symbol: {name}.kd, .vgpr_count: {vgprs},
            .sgpr_count: 18, .group_segment_fixed_size: {lds}, .private_segment_fixed_size: 0,
            .kernarg_segment_size: 0, .kernarg_segment_align: 4, .wavefront_size: 32,
            .max_flat_workgroup_size: 256}}""")
    return "\n".join([*code, ".amdgpu_metadata", "amdhsa.version: [1, 2]", "amdhsa.kernels:",
                      *metadata, ".end_amdgpu_metadata\n"])


def ptxas_log(count: int) -> str:
    return "".join(f"ptxas info    : Compiling entry function '{kernel_name(n)}' for 'sm_80'\n"
                   f"ptxas info    : Used {1 + n % 200} registers, {n % 64 * 512} bytes smem\n"
                   for n in range(count))


def write_inputs(work: Workspace, count: int) -> dict[str, Path]:
    (work / "k.s").write_text(assembly(count))
    (work / "k.log").write_text(ptxas_log(count))
    work.run([llvm_tool("llvm-mc"), f"-triple={TRIPLE}", "-mcpu=gfx1100", "-filetype=obj",
              work / "k.s", "-o", work / "k.o"])
    return {"code object": work / "k.o", "assembly": work / "k.s", "ptxas log": work / "k.log"}


def run(options: argparse.Namespace) -> object:
    measure.heading("gputd inspect as a process, in milliseconds")
    costs: dict[str, list[measure.ProcessCost]] = {}
    with Workspace("bench", "inspect") as work:
        for count in COUNTS:
            inputs = write_inputs(work, count)
            inspect: Command = [our_tool("gputd"), "inspect"]
            commands = {name: [*inspect, path] for name, path in inputs.items()}
            commands["code object, as JSON"] = [*inspect, "--json", inputs["code object"]]
            commands["code object, as HTML"] = [*inspect, "--html", "-", inputs["code object"]]
            commands["llvm-readelf --notes"] = [llvm_tool("llvm-readelf"), "--notes",
                                                inputs["code object"]]
            for name, command in commands.items():
                costs.setdefault(name, []).append(measure.process(command, options.rounds))
    measure.table(["kernels", *(f"{count:,}" for count in COUNTS), "last step"], *(
        [name, *(f"{cost.median * 1e3:.1f}" for cost in row),
         f"{row[-1].median / row[-2].median:.1f}x"] for name, row in costs.items()))
    return {name: dict(zip(COUNTS, map(asdict, row))) for name, row in costs.items()}
