"""Checks that `gputd export` is JSON whose parts agree with each other and with `gputd targets`."""

import json
import subprocess
import sys

database = json.load(sys.stdin)
assert (database["format"], database["version"]) == ("gputd-database", 1)

listed = json.loads(subprocess.check_output(["gputd", "targets", "--all", "--json"]))["targets"]
targets = {target["name"]: target for target in database["targets"]}
assert list(targets) == [target["name"] for target in listed]

for target in targets.values():
    values, features = set(target["values"]), set(target["features"])
    sourced = {key for keys in target["sources"].values() for key in keys}
    assert sourced | set(target["estimates"]) <= values <= set(database["keys"]), target["name"]
    for feature in features:
        assert set(database["features"][feature]["implies"]) <= features, (target["name"], feature)

assert targets["gfx1100"]["values"]["total-num-vgprs"] == 1536
assert targets["Radeon HD 7970"]["values"]["peak-fp32-gflops"] == 3788.8
assert "clock-mhz" in targets["Radeon 780M"]["estimates"]
assert "gfx11-full-vgprs" in database["features"]["allocate1_5xvgprs"]["aliases"]
