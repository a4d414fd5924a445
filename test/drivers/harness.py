"""What the drivers share: their options, running cases in parallel, and reporting failures."""

from __future__ import annotations

import argparse
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Callable, Iterator, NoReturn, Sequence, TypeVar

from toolchain import Failure, Target, shell_line

DEFAULT_PROCESSORS = ["gfx1100", "gfx900"]

Case = TypeVar("Case")
Result = TypeVar("Result")


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("-mcpu", "--mcpu", action="append", metavar="PROCESSOR",
                        help=f"may be repeated (default: {' and '.join(DEFAULT_PROCESSORS)})")
    parser.add_argument("-mattr", "--mattr", default="", metavar="FEATURES",
                        help="as llc takes them: -mattr=+wavefrontsize64")
    parser.add_argument("--filter", default="", metavar="REGEX",
                        help="only the cases whose name it matches")
    parser.add_argument("--device-library", type=lambda text: Path(text).resolve(), metavar="DIR",
                        help="a current ROCm's amdgcn/bitcode folder, in place of Debian's")
    parser.add_argument("-j", "--jobs", type=int, default=os.cpu_count() or 1)
    return parser


def parse_options(parser: argparse.ArgumentParser) -> argparse.Namespace:
    options = parser.parse_args()
    if options.jobs < 1:
        parser.error("--jobs must be at least 1")
    options.targets = [Target(mcpu, options.mattr) for mcpu in options.mcpu or DEFAULT_PROCESSORS]
    return options


def run_all(work: Callable[[Case], Result], cases: Sequence[Case],
            jobs: int) -> Iterator[tuple[Case, Result | Failure]]:
    """Yields each case with its result or its failure, in the order given."""
    def attempt(case: Case) -> Result | Failure:
        try:
            return work(case)
        except Failure as failure:
            return failure

    if not cases:
        raise Failure("no case matches the filter")
    pool = ThreadPoolExecutor(jobs)
    try:
        yield from zip(cases, pool.map(attempt, cases))
    finally:
        pool.shutdown(cancel_futures=True)


def print_failure(name: str, failure: Failure) -> None:
    print(f"FAIL {name}: {failure}")
    if failure.commands:
        print("     " + " && ".join(map(shell_line, failure.commands)))
    sys.stdout.flush()


def run_main(main: Callable[[], int]) -> NoReturn:
    try:
        sys.exit(main())
    except Failure as failure:
        sys.exit(f"{Path(sys.argv[0]).name}: error: {failure}")
    except KeyboardInterrupt:
        sys.exit(130)
