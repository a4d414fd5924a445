"""Checks the manual's links, and that it lists every driver and benchmark."""

import re
import sys
from pathlib import Path

root = Path(sys.argv[1])
HELPERS = {"hardware_cuda.py", "hardware_run.py", "corpus.py", "sweep.py", "manual.py",
           "hip_sources.py", "radv.py", "spirv_corpus.py"}


def prose(page):
    return re.sub(r"^```.*?^```$", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page):
    for link in re.findall(r"\]\((?!https?:)([^)]*)\)", prose(page)):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield f"{page}: the link {link} leads nowhere"


def unlisted():
    drivers = {path.name for path in root.glob("test/drivers/*.py")
               if "__main__" in path.read_text()} - HELPERS
    sections = {path.name.removesuffix("_section.py")
                for path in root.glob("tools/bench/*_section.py")}
    listed = set(re.findall(r"^\| `(.*?)`", prose(root / "docs/testing.md"), re.MULTILINE))
    return [f"docs/testing.md does not list {name}" for name in (drivers | sections) - listed]


pages = [root / "README.md", *root.glob("docs/*.md")]
problems = [problem for page in pages for problem in broken_links(page)] + unlisted()
sys.exit("\n".join(problems) or 0)
