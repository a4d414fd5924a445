"""Lets another project's lit suite use gputd. In its lit.cfg.py:

    import gputd_lit
    gputd_lit.configure(config, lit_config, target="gfx1100")

docs/plugin.md lists the substitutions and the features.
"""

from __future__ import annotations

import json
import os
import shlex
import shutil
import subprocess
from pathlib import Path
from typing import Any

INSTALLED_PREFIX = Path(__file__).resolve().parent.parent.parent.parent


def ask(gputd: Path, arguments: list[str], lit_config: Any) -> Any:
    result = subprocess.run([gputd, *arguments, "--json"], capture_output=True, text=True)
    if result.returncode:
        lit_config.fatal(result.stderr.strip())
    return json.loads(result.stdout)


def features_of(description: Any, database: Any) -> set[str]:
    values = description["values"]
    names = {values["processor"], values["family"], values["level"], f"wave{values['wave-size']}"}
    for feature in description["features"]:
        names |= {feature, *database["features"][feature]["aliases"]}
    return {"gputd", *(f"gputd-{name}" for name in names)}


def as_text(value: object) -> str:
    """As `gputd query` prints it."""
    if value is None:
        return "none"
    return str(int(value) if isinstance(value, bool) else value)


def find_plugin(prefix: Path) -> Path | None:
    folders = [*prefix.glob("lib*"), *prefix.glob("lib/*-*")]
    return next((path for folder in sorted(folders) for path in folder.glob("gputd-llvm.so")), None)


def find_prefix(lit_config: Any, prefix: str | Path | None) -> Path:
    chosen = Path(lit_config.params.get("gputd_prefix", prefix or INSTALLED_PREFIX)).resolve()
    if not shutil.which(chosen / "bin" / "gputd"):
        lit_config.fatal(f"there is no gputd in {chosen / 'bin'}; pass --param gputd_prefix=DIR")
    return chosen


def configure(config: Any, lit_config: Any, target: str, mattr: str = "",
              prefix: str | Path | None = None) -> None:
    """The parameters gputd_target, gputd_mattr and gputd_prefix override the arguments."""
    root = find_prefix(lit_config, prefix)
    mattr = lit_config.params.get("gputd_mattr", mattr)
    target = lit_config.params.get("gputd_target", target)
    flags = [f"-mattr={mattr}"] if mattr else []
    gputd, compiler, plugin = root / "bin" / "gputd", root / "bin" / "gputd-llc", find_plugin(root)
    description = ask(gputd, ["info", target, *flags], lit_config)
    config.available_features |= features_of(description, ask(gputd, ["export"], lit_config))

    # Where one name starts with another, the longer comes first.
    words: dict[str, list[object]] = {
        rf"%\{{gputd:{key}\}}": [as_text(value)] for key, value in description["values"].items()}
    words["%gputd-target"] = [target, *flags]
    if compiler.exists():
        words["%gputd-llc"] = [compiler, f"-mcpu={target}", *flags]
        config.available_features.add("gputd-llc")
    if plugin:
        words["%gputd-plugin"] = [plugin]
        config.available_features.add("gputd-plugin")
    words[r"%gputd(?![\w-])"] = [gputd]
    if recorder := lit_config.params.get("gputd_recorder"):
        words[r"(?<![\w/%.-])FileCheck(-\d+)?(?![\w-])"] = [recorder, "--record"]
        config.environment["GPUTD_RECORD"] = os.environ["GPUTD_RECORD"]
    config.substitutions[:0] = [(pattern, shlex.join(map(str, parts)).replace("\\", r"\\"))
                                for pattern, parts in words.items()]
