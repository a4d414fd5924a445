#!/usr/bin/env python3
"""Runs every driver whole, each on the targets that it applies to. CI runs slices of them.

With --device-library, the drivers that use one run with that and with Debian's.
"""

from __future__ import annotations

import argparse
import subprocess
import sys
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Callable, Iterator

import harness
from toolchain import Failure, PtxTarget, Target, query

NATIVE = harness.ALL_TARGETS
# With these, every set of instructions, of hazards and of memory modes has a chip.
MORE_NATIVE = ["gfx700", "gfx802", "gfx906", "gfx908", "gfx90a,+tgsplit", "gfx950", "gfx1010",
               "gfx1030,+cumode", "gfx1150", "gfx1201,+wavefrontsize64"]
GENERIC = ["gfx9-generic", "gfx9-4-generic", "gfx10-1-generic", "gfx10-3-generic", "gfx11-generic",
           "gfx12-generic"]
MODELLED = ["cypress", "cayman", "gen9", "sm_13", "sm_61"]
MORE_MODELLED = ["cedar", "gen7.5", "xe-hpg", "sm_86"]
EVERY_NATIVE = NATIVE + MORE_NATIVE + GENERIC
EVERY = EVERY_NATIVE + MODELLED + MORE_MODELLED
RANDOM_KERNELS = 201_000  # A few are left out, where LLVM's optimiser fails.


@dataclass(frozen=True)
class Need:
    is_met: Callable[[Target], bool]
    otherwise: str


MACHINE_CODE = Need(lambda target: not target.is_modelled, "it has no machine code")
IMAGES = Need(lambda target: target.has("image-insts"), "it has no image instructions")
SAMPLING = Need(lambda target: target.has("extended-image-insts"), "it lacks most kinds of sample")
MATRICES = Need(lambda target: target.has("mai-insts") or target.has("gfx11-insts"),
                "it has no matrix instructions")
TRITON = ["gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1201"]
IN_TRITON = Need(lambda target: target.mcpu in TRITON, "the corpus is not made for it")
IN_DEBIAN = ["gfx906", "gfx90a", "gfx1030", "gfx1100"]
PREBUILT = Need(lambda target: target.mcpu in [*IN_DEBIAN, "gfx803", "gfx900", "gfx908", "gfx1010",
                                               "gfx1101", "gfx1102"],
                "Debian builds no code for it")
TERASCALE = Need(lambda target: query(target, "family") == "terascale", "it is not TeraScale")
NVIDIA = Need(lambda target: query(target, "family") == "nvidia", "it is not NVIDIA's")
PTX = Need(lambda target: NVIDIA.is_met(target) and PtxTarget(target.mcpu).capability >= 30,
           "gputd writes no PTX for it")


@dataclass(frozen=True)
class Run:
    part: str
    command: str
    targets: list[str]  # Unless -mcpu names others.
    need: Need | None = None
    links_device_library: bool = False
    extra: tuple[str, ...] = ()

    def __str__(self) -> str:
        return " ".join([self.command, *self.extra])


def with_wave64(*chips: str) -> list[str]:
    return [chip + features for chip in chips for features in ("", ",+wavefrontsize64")]


# The quick ones first. The corpus takes minutes on each target, so a driver that reads it gets only
# those that differ in what it can see.
ENCODINGS = ["gfx600", "gfx803", "gfx900", "gfx942", "gfx1030", "gfx1100", "gfx1201"]
FAMILIES = ["cypress", "gen9", "sm_61"]
RUNS = [
    Run("writers", "writers.py", EVERY_NATIVE, MACHINE_CODE),
    Run("round_trip", "round_trip.py", EVERY_NATIVE, MACHINE_CODE),
    Run("assembler", "assembler.py", [*ENCODINGS, "gfx700", "gfx90a", "gfx950"], MACHINE_CODE),
    Run("entry_abi", "entry_abi.py", EVERY_NATIVE, MACHINE_CODE),
    Run("memory_model", "memory_model.py", EVERY_NATIVE, MACHINE_CODE),
    Run("atomics", "atomics.py", EVERY_NATIVE, MACHINE_CODE),
    Run("matrices", "matrices.py", EVERY_NATIVE, MATRICES),
    Run("matrices", "matrices.py --compiler=llc", EVERY_NATIVE, MATRICES),
    Run("images", "images.py", NATIVE + MODELLED, IMAGES, True),
    Run("hip", "hip.py", NATIVE, MACHINE_CODE, True),
    Run("hip", "hip.py --compiler=llc", NATIVE, MACHINE_CODE, True),
    Run("hip_abi", "hip_abi.py", ["gfx1100"]),
    Run("intrinsics", "intrinsics.py", ["gfx900", "gfx950", "gfx1100", "gfx1201"], MACHINE_CODE),
    Run("triton", "triton_kernels.py", TRITON, IN_TRITON),
    Run("triton", "triton_kernels.py --compiler=llc", TRITON, IN_TRITON),
    Run("growth", "growth.py --variance=mixed", ["gfx900", "cypress"]),
    Run("stress", "stress.py --count=200", ["gfx600", "gfx900", "gfx1201", *FAMILIES]),
    Run("operations", "operations.py", NATIVE + MODELLED),
    Run("operations", "builder_operations.py", NATIVE + MODELLED + MORE_MODELLED),
    Run("recheck", "recheck.py --seeds=0-79", EVERY_NATIVE, MACHINE_CODE),
    Run("recheck", "recheck.py", ["gfx900", "gfx942", "gfx1100", "gfx1201"], MACHINE_CODE, True),
    Run("bundles", "bundles.py", ["cypress", "cayman"], TERASCALE),
    Run("applications", "applications.py", ENCODINGS, None, True),
    Run("debug_info", "debug_info.py", ["gfx1100"], MACHINE_CODE, True),
    Run("debug_info", "debug_info.py --line-tables-only", ["gfx900"], MACHINE_CODE),
    Run("ptxas", "ptxas.py", ["sm_50", "sm_86"], PTX, True),
    Run("quality", "quality.py", ["gfx1100"], MACHINE_CODE, True),
    Run("differential", "differential.py", ["gfx900", "gfx942", "gfx1100", "gfx1201", *FAMILIES],
        None, True),
    Run("workloads", "workload_results.py", ["gfx942", "gfx1100", "gfx1201"], IN_TRITON),
    Run("spirv_suite", "spirv_suite.py", ["gfx900", "gfx1100", "gfx1100,+wavefrontsize64",
                                          "gfx1201"], MACHINE_CODE),
    Run("spirv_values", "spirv_matrices.py",
        ["gfx900", "gfx942", *with_wave64("gfx1100", "gfx1201")]),
    Run("spirv_values", "spirv_subgroups.py --lavapipe --every=7", ["gfx1100"]),
    Run("spirv_values", "spirv_subgroups.py",
        ["gfx600", "gfx803", "gfx900", "gfx942", *with_wave64("gfx1030", "gfx1100", "gfx1201")],
        MACHINE_CODE),
    Run("spirv_images", "spirv_images.py",
        ["gfx600", "gfx803", "gfx900", *with_wave64("gfx1030", "gfx1100", "gfx1201"), *FAMILIES],
        SAMPLING),
    Run("spirv_images", "spirv_images.py -O0", ["gfx900", "gfx1201"], SAMPLING),
    Run("spirv_values", "spirv_results.py", ["gfx900", "gfx1030", "gfx1100", "gfx1201"],
        MACHINE_CODE),
    Run("spirv_values", "spirv_random.py --seeds=0-1799 --share", NATIVE, MACHINE_CODE),
    Run("llvm_suite", "llvm_suite.py", ["gfx900", "gfx1100"], MACHINE_CODE),
    Run("llvm_suite", "llvm_results.py", ["gfx900", "gfx1100"], MACHINE_CODE),
    Run("plugin", "plugin.py", ["gfx1100"], MACHINE_CODE, True),
    Run("hip_libraries", "hip_libraries.py", ["gfx942", "gfx1100"], MATRICES),
    Run("rocm_suites", "rocm_suites.py --program-seconds=120", IN_DEBIAN, PREBUILT),
    Run("rocm_suites", "rocm_suites.py --release=sid --library=rocprim --program-seconds=120",
        IN_DEBIAN, PREBUILT),
    Run("opencl_suites", "opencl_suites.py --suite=piglit --suite=clinfo --suite=hashcat", NATIVE,
        MACHINE_CODE, True),
    Run("opencl_suites", "opencl_suites.py --suite=pyopencl --suite=clblast", ["gfx1100"],
        MACHINE_CODE),
    Run("piglit", "piglit.py", [*ENCODINGS, "gfx1100,+wavefrontsize64", *FAMILIES], None, True),
    Run("piglit-libclc", "piglit.py --ir=r600", ["cypress"], TERASCALE),
    Run("piglit-libclc", "piglit.py --ir=nvptx", ["sm_61"], NVIDIA),
    Run("piglit-llc", "piglit.py --compiler=llc", ["gfx900", "gfx1201"], MACHINE_CODE, True),
    Run("piglit-llc", "piglit.py --compiler=misched", ["gfx1100"], MACHINE_CODE, True),
    Run("random_kernels", f"random_kernels.py --seeds=0-{RANDOM_KERNELS - 1} --share", EVERY),
    Run("linked", "random_kernels.py --linked --seeds=0-3999 --share", ENCODINGS, MACHINE_CODE),
]
PARTS = list(dict.fromkeys(run.part for run in RUNS))


def chosen_runs(options: argparse.Namespace) -> Iterator[Run]:
    for run in RUNS:
        if run.part in (options.parts or PARTS) and run.part not in options.skip:
            yield run
            if run.links_device_library and options.device_library:
                yield replace(run, extra=(f"--device-library={options.device_library}",))


def command_for(run: Run, options: argparse.Namespace) -> tuple[list[str], list[str]]:
    """The command, which is empty if no target suits, and a line for each that does not."""
    names = harness.target_names(options.mcpu or run.targets)
    unsuited = [name for name in names
                if run.need and not run.need.is_met(harness.target_named(name))]
    targets = [f"--mcpu={name}" for name in names if name not in unsuited]
    return ([*run.command.split(), *run.extra, *targets] if targets else [],
            [f"not on {name}: {run.need.otherwise}" for name in unsuited if run.need])


def execute(command: list[str], options: argparse.Namespace) -> tuple[bool, float]:
    start = time.monotonic()
    status = subprocess.call([sys.executable, Path(__file__).with_name(command[0]), *command[1:],
                              f"--jobs={options.jobs}", *["--verbose"] * options.verbose])
    return status == 0, time.monotonic() - start


def parse_options() -> argparse.Namespace:
    parser = harness.argument_parser(__doc__, reads_corpus=False, default_targets=[])
    parser.add_argument("parts", nargs="*", metavar="PART",
                        help=f"any of {', '.join(PARTS)} (default: all)")
    parser.add_argument("--skip", action="append", default=[], choices=PARTS, metavar="PART",
                        help="leave this part out; may be repeated")
    parser.add_argument("--list", action="store_true", help="only print the commands")
    harness.add_device_library_option(parser)
    options = parser.parse_intermixed_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part '{min(unknown)}'")
    return options


def main() -> int:
    options = parse_options()
    summary, failed, idle = [], 0, 0
    for run in chosen_runs(options):
        command, notes = command_for(run, options)
        print(f"\n== {' '.join(command) or run} ==", *notes, sep="\n", flush=True)
        idle += not command
        if command and not options.list:
            passed, seconds = execute(command, options)
            failed += not passed
            summary.append(f"{'passed' if passed else 'FAILED'} {seconds:6.0f} s  {run}")
            print(summary[-1], flush=True)
    if options.list:
        return 0
    if not summary:
        raise Failure("nothing ran")
    print("", *summary, sep="\n")
    print(f"{len(summary) - failed} of {len(summary)} runs pass"
          + (f", and {idle} apply to no target" if idle else ""))
    return int(failed > 0)


if __name__ == "__main__":
    harness.run_main(main)
