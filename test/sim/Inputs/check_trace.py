"""The slices of a trace must nest as Perfetto demands, and add up to the report's totals.

usage: check_trace.py TRACE REPORT
"""

import json
import sys
from collections import Counter
from pathlib import Path

trace, report = (json.loads(Path(name).read_text()) for name in sys.argv[1:])
slices = [event for event in trace["traceEvents"] if event["ph"] == "X"]
ends, stalls = Counter(), Counter()
for event in slices:
    track = event["pid"], event["tid"]
    assert ends[track] <= event["ts"] < event["ts"] + event["dur"] <= report["cycles"], event
    ends[track] = event["ts"] + event["dur"]
    stalls[event["name"]] += event["dur"] * (event["cat"] == "stall")
assert +stalls == +Counter(report["stalls"]), stalls
assert sum(event["cat"] == "issue" for event in slices) == report["instructions"]
