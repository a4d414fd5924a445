"""Runs the commands of gputd's programs that the pages show, in the current folder.

Each must succeed. After `$ `, it must also print the lines below it.
"""

import argparse
import re
import subprocess
from pathlib import Path

BLOCK = re.compile(r"^```(?:sh|console)?\n(.*?)^```$|^```\w+\n.*?^```$", re.MULTILINE | re.DOTALL)
COMMAND = r"((?:gputd|gputd-llc|shade) (?:.*\\\n)*.*)\n"
BARE = re.compile(rf"^{COMMAND}", re.MULTILINE)
TRANSCRIPT = re.compile(rf"^\$ {COMMAND}((?:(?!\$ ).*\n)*)", re.MULTILINE)


def run(page, command):
    result = subprocess.run(command, shell=True, capture_output=True, errors="replace")
    assert result.returncode == 0, f"{page}: '{command}' fails\n{result.stderr}"
    return result.stdout


def labels(text):
    """The word that starts each line, unless that is a figure."""
    return re.findall(r"^ *([a-z]+)", text, re.MULTILINE)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("pages", nargs="+", type=Path)
parser.add_argument("--labels-only", action="store_true",
                    help="for output whose figures move with each change to the code generator")
options = parser.parse_args()
compared = labels if options.labels_only else str

for page in options.pages:
    count = 0
    for block in BLOCK.findall(page.read_text()):
        transcripts = TRANSCRIPT.findall(block)
        commands = [] if transcripts else [c for c in BARE.findall(block) if "error:" not in c]
        for command, shown in transcripts:
            printed = run(page, command)
            assert compared(printed) == compared(shown), f"{page}: '{command}' prints\n{printed}"
        for command in commands:
            run(page, command)
        count += len(transcripts) + len(commands)
    assert count, f"{page} shows no command"
