"""Runs each `$ command` in the pages named, and compares its output with the lines below it."""

import re
import subprocess
import sys
from pathlib import Path

TRANSCRIPT = re.compile(r"^\$ (.*)\n((?:(?!\$ |```).*\n)*)", re.MULTILINE)

for page in sys.argv[1:]:
    transcripts = TRANSCRIPT.findall(Path(page).read_text())
    assert transcripts, f"{page} shows no command"
    for command, shown in transcripts:
        printed = subprocess.check_output(command, shell=True, text=True)
        assert printed == shown, f"{page}: '{command}' prints\n{printed}"
