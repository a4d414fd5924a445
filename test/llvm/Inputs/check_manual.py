"""Compares the intrinsics in the manual with those in the preprocessed tables."""

import re
import subprocess
import sys
from pathlib import Path

root = Path(sys.argv[1])
sys.path.append(str(root / "test/drivers"))
import manual  # noqa: E402

BUILDER_ONLY = {"s.trap", "pin"}
TYPE = r"\.(v2)?(i|f|bf)(8|16|64)$|\.p0\.p\d$"


def preprocessed(path):
    include = subprocess.check_output(["llvm-config", "--includedir"], text=True).strip()
    folders = [f"-I{folder}" for folder in (root, root / "lib", root / "include", include)]
    text = subprocess.check_output(["clang", "-E", "-P", *folders, path], text=True)
    return text.replace('" "', "")


def builders_names():
    """A row for one type of an overloaded intrinsic does not count."""
    source = preprocessed(root / "lib/ir/intrinsics.c")
    rows = source.split("gt_intrinsic_names[NUM_INTRINSICS] =")[1]
    names = set(re.findall(r'"(.*?)"', rows.split("}")[0]))
    composites = preprocessed(root / "lib/ir/build/composites.c")
    names |= set(re.findall(r'{"([\w.]+)", "\w*:', composites))
    names |= {re.sub(r"^(raw|struct)\.", r"\1.ptr.", name) for name in names}
    return {name for name in names - BUILDER_ONLY
            if not name.startswith("ptx.") and re.sub(TYPE, "", name) not in names - {name}}


documented = manual.listed(manual.sections()[0]) - {"double"}
documented |= {f"amdgcn.{name}" for name in manual.amdgcn_names()}
documented |= manual.listed(
    (root / "docs/modelled.md").read_text().split("`llvm.` |")[1].split("\n\n")[0])
implemented = {name for path in root.glob("lib/front/llvm/intrinsics/*.c")
               for name in re.findall(r'\.name = "(.*?)"', preprocessed(path))}
implemented |= {f"amdgcn.{name}" for name in builders_names()}
for name in sorted(documented ^ implemented):
    print(name, "is not implemented" if name in documented else "is not in the manual")
sys.exit(documented != implemented)
