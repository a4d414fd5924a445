#!/usr/bin/env python3
"""Runs a GLSL shader for every image operation, shape and format, and compares its results and its
images with lavapipe's."""

from __future__ import annotations

import argparse
import marshal
import math
import random
import re
import struct
from dataclasses import dataclass

import dispatches
import harness
import image_shaders
from corpus import CACHE, digest, write_whole
from dispatches import HOST, Buffers, Dispatch, Simulation, first_difference, input_file
from harness import Workspace
from image_shaders import LANES, Binding, Case
from toolchain import Command, Failure, Target

QUERIES, RESULTS = "0.0", "0.1"


@dataclass(frozen=True)
class Prepared:
    case: Case
    module: bytes
    buffers: Buffers
    texels: Buffers  # By place. An image that has none starts as zeros.
    expected: Buffers


def make_inputs(case: Case) -> tuple[Buffers, Buffers]:
    rng = random.Random(case.name)
    buffers = {QUERIES: image_shaders.queries(case.texture, rng), RESULTS: b"\x55" * 16 * LANES}
    return buffers, {each.place: image_shaders.random_texels(each.texture, rng)
                     for each in case.bindings
                     if each.texture and (case.is_in_buffer or each.texture.shape.samples == 1)}


def host_binding(binding: Binding, case: Case, texels: Buffers, work: Workspace) -> Command:
    keys = [binding.texture.keys] if binding.texture and not case.is_in_buffer else []
    if binding.sampler:
        keys.append(binding.sampler.keys(bool(case.texture.format.prefix)))
    if binding.place in texels:
        keys.append(f"file={input_file(work, binding.place, texels[binding.place])},"
                    f"save={work / binding.place}.lavapipe")
    return ["--bind", f"0.{binding.place.replace('[', '.').strip(']')}={','.join(keys)}"]


def judge(case: Case, buffers: Buffers, texels: Buffers,
          tools: dispatches.Tools) -> tuple[bytes, Buffers]:
    """The case's module, and what lavapipe leaves."""
    judged = case.equivalent or case
    with Workspace("spirv-images", "lavapipe", case) as work:
        module = tools.translate(case.source(), work)
        ours = module.read_bytes()
        if case.equivalent:
            module = tools.translate(judged.source(), work)
        command = [*tools.lavapipe(),
                   *dispatches.host_command(Dispatch(module, (1,), buffers), work), "--robust", "1"]
        for binding in case.bindings:
            command += host_binding(binding, judged, texels, work)
        work.run(command)
        return ours, {name: (work / f"{name}.lavapipe").read_bytes() for name in [RESULTS, *texels]}


def prepare(case: Case, tools: dispatches.Tools) -> Prepared:
    buffers, texels = make_inputs(case.equivalent or case)
    path = CACHE / "lavapipe" / digest(repr((case, tools)), case.source(), *buffers.values(),
                                       *texels.values())
    if not path.exists():
        write_whole(path, marshal.dumps(judge(case, buffers, texels, tools)))
    module, expected = marshal.loads(path.read_bytes())
    return Prepared(case, module, buffers, texels, expected)


def bind_images(simulation: Simulation, prepared: Prepared, work: Workspace) -> None:
    for binding in prepared.case.bindings:
        place, texels = f"0.{binding.place}", prepared.texels.get(binding.place)
        if binding.texture:
            contents = f"file:{input_file(work, place, texels)}" if texels else "zeros"
            simulation.launch += ["--bind", f"{place}={binding.texture.spelling}:{contents}"]
        if binding.sampler:
            simulation.launch += ["--bind", f"{place}={binding.sampler.spelling}"]
        if texels:
            simulation.outputs[binding.place] = work / f"{place}.gputd"
            simulation.launch += ["--save", f"{place}:{work / place}.gputd"]


def wrong_float(ours: bytes, theirs: bytes, tolerance: float) -> str | None:
    for index, ((our,), (their,)) in enumerate(zip(struct.iter_unpack("<f", ours),
                                                   struct.iter_unpack("<f", theirs))):
        are_nans = math.isnan(our) and math.isnan(their)
        if not are_nans and not math.isclose(our, their, abs_tol=tolerance):
            return f"component {index % 4} of invocation {index // 4} is {our:g}, not {their:g}"
    return None


def difference(prepared: Prepared, ours: Buffers) -> str | None:
    case, exact = prepared.case, dict(prepared.expected)
    wrong = case.gives_floats and wrong_float(ours[RESULTS], exact.pop(RESULTS), case.tolerance)
    return wrong or first_difference(ours, exact)


def check_case(prepared: Prepared, target: Target, level: int) -> None:
    with Workspace("spirv-images", target, prepared.case) as work:
        (work / "shader.comp").write_text(prepared.case.source())
        module = work / "shader.spv"
        module.write_bytes(prepared.module)
        simulation = Simulation(Dispatch(module, (1,), prepared.buffers), target, work,
                                options=[f"-O{level}"])
        bind_images(simulation, prepared, work)
        if wrong := difference(prepared, simulation.run()):
            raise simulation.failure(wrong)


def check_target(target: Target, cases: list[Prepared], options: argparse.Namespace) -> bool:
    tally = harness.Tally("spirv_images", target, "gputd", options.verbose)
    for prepared, outcome in harness.run_all(lambda each: check_case(each, target, options.level),
                                             cases, options.jobs):
        tally.add(prepared.case.name, outcome)
    return tally.report("shaders")


def main() -> int:
    parser = harness.argument_parser(__doc__, reads_corpus=False)
    parser.add_argument("--filter", default="", metavar="REGEX", type=harness.regular_expression,
                        help="only the cases whose OPERATION-SHAPE-FORMAT it matches")
    parser.add_argument("-O", dest="level", type=int, default=2, help="as gputd compile takes it")
    harness.add_every_option(parser)
    dispatches.add_tools_option(parser)
    options = harness.parse_options(parser)
    if not HOST.exists():
        raise Failure(f"{HOST} is not built; it needs libvulkan-dev and spirv-headers")
    cases = [case for case in image_shaders.all_cases() if re.search(options.filter, case.name)]
    outcomes = list(harness.run_all(lambda case: prepare(case, options.tools),
                                    cases[::options.every], options.jobs))
    unjudged = [(case, outcome) for case, outcome in outcomes if isinstance(outcome, Failure)]
    for case, failure in unjudged:
        harness.print_failure(f"{case} on lavapipe", failure)
    prepared = [outcome for _, outcome in outcomes if isinstance(outcome, Prepared)]
    passed = [check_target(target, prepared, options) for target in options.targets]
    return int(bool(unjudged) or not all(passed))


if __name__ == "__main__":
    harness.run_main(main)
