"""Holds two reports of 11 batches against their parts: one without overlap, and one with it."""

import json
import math
import sys
from pathlib import Path

for name, overlaps in zip(sys.argv[1:], (False, True)):
    report = json.loads(Path(name).read_text())
    batches = report["batches"]
    assert batches["upload_bytes"] == batches["download_bytes"] == 8192, batches
    kernel, copies = report["seconds"], batches["upload_seconds"] + batches["download_seconds"]
    pace = max(kernel, copies) if overlaps else kernel + copies
    assert math.isclose(batches["seconds"], kernel + copies + 10 * pace), batches
