"""The test suite. Run it with `tools/dev test`, or part of it with `lit-22 build/test/FOLDER`.

Tests name programs as users do: gputd's, LLVM 22's and the test programs are first on PATH.
"""

import os
import shutil
import sys
from pathlib import Path

import lit.formats

config = globals()["config"]
source = Path(config.source_dir)
build = Path(config.build_dir)

config.name = "gputd"
config.test_format = lit.formats.ShTest()
config.suffixes = [".c", ".cl", ".comp", ".cpp", ".gir", ".hip", ".ll", ".s", ".test"]
config.excludes = ["Inputs", "drivers"]
config.test_source_root = str(source / "test")
config.test_exec_root = str(build / "test")

folders = [build / "bin", build / "test" / "bin", config.llvm_bin, os.environ["PATH"]]
config.environment.update({name: value for name, value in os.environ.items()
                           if name.startswith("GPUTD_")})
config.environment.update({
    "PATH": os.pathsep.join(str(folder) for folder in folders if folder),
    "GPUTD_BUILD_DIR": str(build),
    "GPUTD_LLVM_BIN": config.llvm_bin,
    "PYTHONPATH": str(source / "test" / "drivers"),
    "PYTHONDONTWRITEBYTECODE": "1",
    # Otherwise `not` would take a sanitizer's report for the refusal that a test expects.
    "ASAN_OPTIONS": "abort_on_error=1",
    "UBSAN_OPTIONS": "abort_on_error=1:print_stacktrace=1",
})

config.substitutions += [
    ("%python", sys.executable),
    ("%drivers", str(source / "test" / "drivers")),
    ("%root", str(source)),
    ("%build", str(build)),
    ("%cc", config.c_compiler),
    # `%status 2 COMMAND...` passes only if the command exits with that status.
    ("%status", f"sh {source / 'test' / 'Inputs' / 'status.sh'}"),
]

if config.have_llvm:
    config.available_features.add("llvm")
if config.have_cuda_occupancy:
    config.available_features.add("cuda-occupancy")
if config.packaged and not config.sanitized:
    config.available_features.add("package")
if config.sanitized:
    config.available_features.add("sanitizers")
if config.have_llvm and shutil.which("apt-get"):
    config.available_features.add("corpus")
config.available_features.update(filter(shutil.which, ["ptxas", "micromamba"]))
if all(map(shutil.which, ["glslangValidator", "spirv-as"])):
    config.available_features.add("glslang")
if ((build / "test/bin/drivers-vulkan-run").exists()
        and any(Path("/usr/share/vulkan/icd.d").glob("lvp_icd*"))
        and all(map(shutil.which, ["glslangValidator", "spirv-opt", "spirv-cross"]))):
    config.available_features.add("lavapipe")
