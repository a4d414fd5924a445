"""The part of triton_kernels.py that needs Triton and numpy, and so runs in their Python.

  main.py prepare PROCESSOR FOLDER   writes each case's IR, inputs and launch
  main.py judge CASE_FOLDER OUTPUT   fails unless OUTPUT is what numpy expects
"""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from formats import Tensor, decode, tensor

if TYPE_CHECKING:
    from cases import Case


def hints_for(argument: Tensor | int | float) -> list[list[object]]:
    """What Triton's JIT finds out about an argument."""
    if isinstance(argument, Tensor):
        return [["tt.divisibility", 16], ["tt.pointer_range", 32]]
    return [["tt.divisibility", 16]] if isinstance(argument, int) and argument % 16 == 0 else []


def type_of(argument: Tensor | int | float) -> str:
    if isinstance(argument, Tensor):
        return f"*{argument.element}"
    return "i32" if isinstance(argument, int) else "fp32"


def spell(argument: Tensor | int | float, file: Path) -> str:
    """For `gputd run`, but a file lacks its folder."""
    if isinstance(argument, Tensor):
        argument.stored.tofile(file)
        return f"file:{file.name}"
    return f"{'i32' if isinstance(argument, int) else 'f32'}:{argument}"


def prepare_case(case: Case, processor: str, folder: Path) -> None:
    import triton
    from triton.backends.compiler import GPUTarget
    from triton.compiler import ASTSource

    arguments = [tensor(np.zeros(case.expected.shape), case.element), *case.arguments]
    signature = dict(zip(case.kernel.arg_names, map(type_of, arguments)))
    source = ASTSource(case.kernel, signature | dict.fromkeys(case.constants, "constexpr"),
                       case.constants, {(i,): hints_for(each) for i, each in enumerate(arguments)})
    lanes = 64 if processor.startswith("gfx9") else 32
    triton.knobs.amd.use_async_copy = case.copies_to_lds
    compiled = triton.compile(source, GPUTarget("hip", processor, lanes), case.options)
    folder.mkdir(parents=True)
    (folder / "kernel.ll").write_text(compiled.asm["llir"])
    np.savez(folder / "expected", values=case.expected, zeros=arguments[0].stored,
             element=case.element, tolerance=case.tolerance)
    (folder / "launch.json").write_text(json.dumps({
        "kernel": compiled.metadata.name, "grid": case.grid, "lds": compiled.metadata.shared,
        "threads": lanes * compiled.metadata.num_warps,
        # Triton adds two pointers, to scratch memory that these kernels do not use.
        "arguments": [*(spell(each, folder / f"{i}.in") for i, each in enumerate(arguments)),
                      "null", "null"]}))


def prepare(processor: str, folder: str) -> None:
    from cases import all_cases  # Only here, since Triton takes a second to load.
    for case in all_cases(processor):
        prepare_case(case, processor, Path(folder, case.name))


def judge(folder: str, output: str) -> None:
    case = np.load(Path(folder, "expected.npz"))
    expected = case["values"].ravel()
    found = decode(np.fromfile(output, case["zeros"].dtype), str(case["element"]))
    wrong = np.flatnonzero(~(abs(found - expected) <= case["tolerance"] * abs(expected).max()))
    if len(wrong):
        sys.exit(f"error: {len(wrong)} of {len(found)} values are wrong; the one at {wrong[0]} is "
                 f"{found[wrong[0]]}, not {expected[wrong[0]]}")


if __name__ == "__main__":
    {"prepare": prepare, "judge": judge}[sys.argv[1]](*sys.argv[2:])
