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

Times = dict[str, dict[str, float]]  # Seconds, by kernel and then by what ran it.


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


def time_target(options: argparse.Namespace, target: Target) -> dict[int, Times]:
    kernels = re.findall(r"^BENCHMARK\((\w+)\)", SOURCE.read_text(), re.M)
    rng = random.Random(0)
    with Workspace("simulator", target) as work:
        (work / "in").write_bytes(b"".join(struct.pack("<f", rng.random())
                                           for _ in range(4 * WORK_ITEMS)))
        work.run([*clang_command(target, options.device_library, []), SOURCE,
                  "-o", work / "kernels.bc"])
        work.run(compile_command("gputd", target, work / "kernels.bc", work / "kernels.o"))
        return {threads: {kernel: time_kernel(work, kernel, threads, options.rounds)
                          for kernel in kernels} for threads in THREADS}


def print_times(times: Times) -> None:
    gains = [each["Oclgrind"] / each["gputd"] for each in times.values()]
    costs = [each["gputd"] / each["PoCL"] for each in times.values()]
    measure.table(["", "gputd", "Oclgrind", "PoCL", "times Oclgrind's speed", "times PoCL's time"],
                  *([kernel, *(f"{1000 * seconds:.1f}" for seconds in each.values()),
                     f"{gain:.0f}x", f"{cost:.1f}x"]
                    for (kernel, each), gain, cost in zip(times.items(), gains, costs)),
                  ["geometric mean", "", "", "", f"{geometric_mean(gains):.0f}x",
                   f"{geometric_mean(costs):.2f}x"])


def run(options: argparse.Namespace) -> object:
    if not (shutil.which("oclgrind") and POCL.exists() and our_tool("bench-opencl").exists()):
        raise Failure("the simulator section needs Oclgrind, PoCL and the OpenCL headers")
    figures = {}
    for target in options.targets:
        times = figures[str(target)] = time_target(options, target)
        for threads in THREADS:
            measure.heading(f"{target}: milliseconds to simulate with every check on, "
                            f"on {threads} thread{'s' * (threads > 1)}")
            print_times(times[threads])
        one, most = times[THREADS[0]], times[THREADS[-1]]
        gain = geometric_mean(one[kernel]["gputd"] / most[kernel]["gputd"] for kernel in one)
        print(f"{THREADS[-1]} threads are {gain:.2f} times as fast as one.")
    return figures
