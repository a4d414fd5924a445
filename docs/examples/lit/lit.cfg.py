"""A suite that tests kernels with no GPU. With gputd installed in PREFIX:

    PYTHONPATH=PREFIX/share/gputd/lit lit-22 -v .
"""

import os

import gputd_lit
import lit.formats  # type: ignore[import]

config, lit_config = globals()["config"], globals()["lit_config"]
config.name = "kernels"
config.test_format = lit.formats.ShTest()
config.suffixes = [".cl", ".test"]
config.test_exec_root = lit_config.params.get("output")
config.environment["PATH"] = os.pathsep.join(["/usr/lib/llvm-22/bin", os.environ["PATH"]])

# The IR names no chip, so gputd-llc compiles it for the suite's target.
config.substitutions.append(
    ("%to-bitcode", "clang -target amdgcn-amd-amdhsa -nogpulib -O2 -c -emit-llvm"))
gputd_lit.configure(config, lit_config, target="gfx1100")
