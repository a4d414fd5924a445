"""Prints the track and the name of each slice of a timeline, and whether it takes time."""

import json
import sys
from pathlib import Path

for event in json.loads(Path(sys.argv[1]).read_text())["traceEvents"]:
    if event["ph"] == "X":
        print(event["tid"], event["name"], event["dur"] > 0)
