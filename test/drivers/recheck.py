#!/usr/bin/env python3
"""Sends whole kernels, as gputd finished them, through llc's own wait and hazard passes.

llc must add nothing. It reads the code through LLVM's assembler, with its branches, loops and
dual-issue pairs, so that gputd's tables play no part in the verdict.
"""

from __future__ import annotations

import argparse
import re
from itertools import groupby
from pathlib import Path
from typing import Iterator

import corpus
import harness
import modules
import random_kernels
from harness import Workspace
from mir import Function, Instruction, module_text, parse_functions, tagged
from generators.random_batches import BATCH, Batch, prepare
from generators.random_shape import shape_of
from toolchain import BUILD, TRIPLE, Command, Failure, Target, compile_command, llvm_tool

TO_MIR = BUILD / "test" / "bin" / "mc-hazards-to_mir"
WAIT_PASS = "si-insert-waitcnts"
HAZARD_PASSES = "post-RA-hazard-rec,amdgpu-wait-sgpr-hazards"
KERNEL = re.compile(r",@function\n([^\n]+):\n(.*?)^\.Lfunc_end", re.S | re.M)
# llc adds hints after these passes, so it must not count them as wait states.
HINT_OR_DIRECTIVE = re.compile(r"^\t(s_delay_alu|s_clause|\.).*\n", re.M)
UNORDERED = "S_LOAD|S_BUFFER_LOAD|S_MEM|FLAT_"
ORDERED = "DS_|GLOBAL_|SCRATCH_|BUFFER_|IMAGE_"
READS_MASK = "V_CNDMASK|V_ADDC|V_SUBB|V_DIV_FMAS"
SEPARATOR = tagged("S_NOP 0")
# Fields of s_waitcnt_depctr.
SA_SDST, VA_VCC, VA_SDST, VA_VDST = 0x1, 0x2, 0xe00, 0xf000

Input = Path | corpus.Source | Batch
Outcome = Failure | str | None


def hide(function: Function, accesses: str) -> Function:
    """What the wait pass is asked: the same code, with these accesses as plain instructions.

    Once scalar or flat accesses are in flight, llc will only wait for zero. But they cannot make a
    wait for an ordered queue end too early, as they only raise the counter. So the accesses that
    end in order are checked apart from those that do not.
    """
    def rewrite(inst: Instruction) -> list[Instruction]:
        if re.match(accesses, inst.opcode):
            return [inst.as_nop()]
        # llc would tighten a wait that stood right before the instruction which needs more.
        return [inst, SEPARATOR] if inst.is_counter_wait else [inst]

    # Nor shall it hoist a wait out of a loop, which is a matter of taste.
    return function.rewritten(rewrite).without_preheaders()


def overwrites_mask(function: Function, writer: Instruction, register: str) -> bool:
    """Whether this can be the first write of the register since it was read as a lane mask."""
    readers = [inst for inst in function.instructions
               if register in inst.sources and re.match(READS_MASK, inst.opcode)]
    return writer in readers or writer in function.reachable(
        readers, lambda inst: register in inst.scalar_results)


def waits_before_reading(function: Function, writer: Instruction, register: str) -> bool:
    """Whether on every path a wait for this write comes before any read of the register."""
    by_valu = writer.opcode.startswith("V_")
    field = SA_SDST if not by_valu else VA_VCC if register.startswith("vcc") else VA_SDST

    def waits(inst: Instruction) -> bool:
        return inst.opcode == "S_WAITCNT_DEPCTR" and not inst.immediate & field

    # LLVM's own account of the hazard spares memory instructions, and the SALU after the VALU.
    readers = "V_" if by_valu else r"V_|S_(?!LOAD|BUFFER_LOAD)"
    return not any(re.match(readers, inst.opcode) and register in inst.sources
                   for inst in function.reachable([writer], waits))


def is_waived(asked: Function, answer: Function, added: Instruction, target: Target) -> bool:
    """On gfx11 llc waits as soon as a lane mask is overwritten, and gputd before it is read."""
    if not (target.isa_version.startswith("11") and added.opcode == "S_WAITCNT_DEPCTR"):
        return False
    if added.immediate & VA_VDST == 0:  # That is for another hazard.
        return False
    writer = asked.counterpart(answer.before(added))
    masks = [name for name in writer.scalar_results if overwrites_mask(asked, writer, name)]
    return bool(masks) and all(waits_before_reading(asked, writer, name) for name in masks)


def additions(work: Workspace, target: Target, passes: str,
              functions: list[Function]) -> Iterator[Failure | None]:
    """For each function, the first instruction that llc adds to it."""
    question = work / f"{passes.partition(',')[0]}.mir"
    question.write_text(module_text(functions))
    command: Command = [llvm_tool("llc"), f"-mtriple={TRIPLE}", *target.flags,
                        f"-run-pass={passes}", "-simplify-mir", question, "-o", "-"]
    for asked, answer in zip(functions, parse_functions(work.run(command)), strict=True):
        added = next((inst for inst in answer.instructions
                      if inst.is_added and not is_waived(asked, answer, inst, target)), None)
        yield added and work.failure(
            f"llc adds '{added}' to function '{answer.name}', at {answer.after(added)}", command)


def without_sdwa_constants(text: str) -> str:
    """The chips and llvm-mc take a constant in SDWA, but llc's verifier does not. The other source
    stands for it, which changes no wait or hazard."""
    text = re.sub(r"(_sdwa \d+, )-?\d+(, \d+, (\$vgpr\d+))", r"\1\3\2", text)
    # Only one with two sources has so many operands after the second.
    second = r"(_sdwa \d+, (\$vgpr\d+), \d+, )-?\d+"
    text = re.sub(rf"(= V_CMP\w+){second}", r"\1\2\3", text)
    return re.sub(rf"{second}(?=(, \d+){{5}})", r"\1\2", text)


def with_indexed_arrays(text: str) -> str:
    """llc's verifier wants the array of an indexed move among its operands. Its first two registers
    stand for it, so only the simulator checks the waits for the rest."""
    def with_array(move: re.Match[str]) -> str:
        array = f"$vgpr{move[2]}_vgpr{int(move[2]) + 1}"
        if move[1] == "S":
            return f"{move[0]}implicit {array}, "
        return f"{move[0]}implicit-def {array}, implicit {array}(tied-def 4), "

    return re.sub(r"V_MOVREL([SD])_B32_e32 \$vgpr(\d+).*implicit \$exec, ", with_array, text)


def to_mir(work: Workspace, target: Target, bodies: list[str]) -> list[Function]:
    code = HINT_OR_DIRECTIVE.sub("", "\f\n".join(bodies))
    # llc's pass for gfx12 takes ttmp9 for s9. These are only read, so an idle SGPR stands for them.
    (work / "kernels.s").write_text(re.sub(r"\bttmp\d+", "s105", code))
    text = work.run([TO_MIR, target.mcpu, target.mattr, work / "kernels.s"])
    text = with_indexed_arrays(without_sdwa_constants(text))
    return [Function.parse(body) for body in text.split("\f")[:-1]]


def check_assembly(work: Workspace, target: Target, assembly: str) -> dict[str, Outcome]:
    kernels = dict(KERNEL.findall(assembly))
    if not kernels:
        raise Failure("the assembly has no kernel")
    outcomes: dict[str, Outcome] = {name: "MIR cannot show where a long branch goes"
                                    for name, body in kernels.items() if "s_setpc" in body}
    names = [name for name in kernels if name not in outcomes]
    functions = to_mir(work, target, [kernels[name] for name in names])
    views = [hide(function, hidden) for function in functions for hidden in (UNORDERED, ORDERED)]
    waits = list(additions(work, target, WAIT_PASS, views))
    hazards = additions(work, target, HAZARD_PASSES, functions)
    for name, *failures in zip(names, waits[0::2], waits[1::2], hazards, strict=True):
        outcomes[name] = next(filter(None, failures), None)
    return outcomes


def check_file(path: Path, name: str, target: Target, flags: list[str]) -> dict[str, Outcome]:
    with Workspace("recheck", target, name.replace("/", "-")) as work:
        if path.suffix != ".s":
            work.run([*compile_command("gputd", target, path, work / "ours.s"), *flags])
            path = work / "ours.s"
        return check_assembly(work, target, path.read_text())


def check_input(given: Input, target: Target, options: argparse.Namespace) -> dict[str, Outcome]:
    if isinstance(given, Path):
        return check_file(given, given.name, target, options.flag)
    if isinstance(given, Batch):
        try:
            path = prepare(given) / "module.bc"
        except Failure:
            return {shape.name: "no module; random_kernels.py says why" for shape in given.shapes}
        return check_file(path, given.name, target, random_kernels.compiler_options(given))
    module = modules.load(given, target, options.device_library)
    checked = check_file(module.path, given.name, target, options.flag) if module.kernels else {}
    return {**module.left_out, **checked}


def inputs_for(target: Target, options: argparse.Namespace) -> list[Input]:
    if options.seeds:
        lacks = frozenset(name for name, needs in random_kernels.NEEDS.items()
                          if not target.has(needs) or name == "functions")
        return [Batch([shape_of(seed, lacks) for seed in seeds])
                for _, seeds in groupby(options.seeds, lambda seed: seed // BATCH)]
    return options.files or [*corpus.sources(options.suite or corpus.APPLICATIONS, options.filter)]


def check_target(target: Target, options: argparse.Namespace) -> bool:
    inputs = inputs_for(target, options)[::options.every]
    tally = harness.Tally("recheck", target, "gputd", options.verbose)
    for given, result in harness.run_all(lambda given: check_input(given, target, options), inputs,
                                         options.jobs):
        outcomes = {"": result} if isinstance(result, Failure) else result
        for kernel, outcome in outcomes.items():
            tally.add(f"{given.name} {kernel}".strip(), outcome)
    return tally.report("kernels")


def main() -> int:
    parser = harness.argument_parser(__doc__)
    corpus.add_suite_option(parser, list(corpus.SUITES))
    harness.add_every_option(parser)
    parser.add_argument("--flag", action="append", default=[], metavar="OPTION",
                        help="for gputd-llc, such as --flag=--max-vgprs=32; may be repeated")
    parser.add_argument("--seeds", type=random_kernels.seed_range, metavar="FIRST[-LAST]",
                        help="these random kernels instead of the corpus")
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE",
                        help="modules, or gputd's assembly (.s), to check instead of the corpus")
    options = harness.parse_options(parser)
    return int(not all([check_target(target, options) for target in options.targets]))


if __name__ == "__main__":
    harness.run_main(main)
