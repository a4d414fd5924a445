"""The simulator's speed with every check on, beside Oclgrind and PoCL on the same kernels."""

from __future__ import annotations

import argparse
import math
import random
import re
import shutil
import struct
from pathlib import Path
from statistics import geometric_mean, median

import measure
import toolchain
from harness import Workspace
from toolchain import Command, Failure, Target, clang_command, compile_command, our_tool

SOURCE = Path(__file__).with_name("simulated.cl")
POCL = Path("/etc/OpenCL/vendors/pocl.icd")
WORK_ITEMS, ROUNDS_OF_WORK = 8192, 256  # Enough that starting a process or a thread is a trifle.
THREADS = (1, 2)


def floats_in(path: Path) -> list[float]:
    return [value for value, in struct.iter_unpack("<f", path.read_bytes())]


def time_kernel(work: Workspace, kernel: str, threads: int, rounds: int) -> dict[str, float]:
    """Ours is the whole process, and theirs only the launch."""
    ours = toolchain.launch_command(
        work / "kernels.o", kernel, [WORK_ITEMS], [256],
        [f"file:{work / 'in'}", f"zeros:{4 * WORK_ITEMS}", f"i32:{ROUNDS_OF_WORK}"],
        {1: work / "ours"})
    seconds = {"gputd": measure.process([*ours, "--threads", str(threads)], rounds).median}
    host: Command = [our_tool("bench-opencl"), SOURCE, kernel, str(WORK_ITEMS),
                     str(ROUNDS_OF_WORK), work / "in", work / "theirs"]
    runners: dict[str, Command] = {
        "Oclgrind": ["oclgrind", "--num-threads", str(threads)],
        "PoCL": ["env", f"OCL_ICD_VENDORS={POCL}", f"POCL_MAX_PTHREAD_COUNT={threads}"]}
    for name, runner in runners.items():
        seconds[name] = median(float(work.run([*runner, *host])) for _ in range(rounds))
        if not all(math.isclose(our, their, rel_tol=1e-3) for our, their in
                   zip(floats_in(work / "ours"), floats_in(work / "theirs"))):
            raise work.failure(f"{name} gives another result for {kernel}", ours, [*runner, *host])
    return seconds


def time_target(options: argparse.Namespace, target: Target) -> dict[str, dict[str, float]]:
    kernels = re.findall(r"^BENCHMARK\((\w+)\)", SOURCE.read_text(), re.M)
    rng = random.Random(0)
    with Workspace("simulator", target) as work:
        (work / "in").write_bytes(b"".join(struct.pack("<f", rng.random())
                                           for _ in range(4 * WORK_ITEMS)))
        work.run([*clang_command(target, options.device_library, []), SOURCE,
                  "-o", work / "kernels.bc"])
        work.run(compile_command("gputd", target, work / "kernels.bc", work / "kernels.o"))
        return {f"{kernel}, {threads} thread{'s' * (threads > 1)}":
                time_kernel(work, kernel, threads, options.rounds)
                for threads in THREADS for kernel in kernels}


def run(options: argparse.Namespace) -> object:
    if not (shutil.which("oclgrind") and POCL.exists() and our_tool("bench-opencl").exists()):
        raise Failure("the simulator section needs Oclgrind, PoCL and the OpenCL headers")
    figures = {}
    for target in options.targets:
        measure.heading(f"{target}: milliseconds to simulate, with every check on")
        times = figures[str(target)] = time_target(options, target)
        speedups = {name: each["Oclgrind"] / each["gputd"] for name, each in times.items()}
        measure.table(["", "gputd", "Oclgrind", "PoCL", "times Oclgrind's speed"], *(
            [name, *(f"{1000 * seconds:.1f}" for seconds in each.values()),
             f"{speedups[name]:.0f}x"] for name, each in times.items()),
            ["geometric mean", "", "", "", f"{geometric_mean(speedups.values()):.0f}x"])
    return figures
