"""Tells a compiler's clean refusal from a crash, a hang or an internal error."""

from __future__ import annotations

import re
import subprocess

from harness import Workspace
from toolchain import Command

TIMEOUT_SECONDS = 120


def run_compiler(command: Command, work: Workspace, prefix: str,
                 form: re.Pattern[str] | None = None) -> str | None:
    """None if it compiles, or its message, which starts with `prefix` and fits any `form`.
    Anything but such a refusal is a failure."""
    try:
        result = subprocess.run(command, capture_output=True, text=True, errors="replace",
                                timeout=TIMEOUT_SECONDS)
    except subprocess.TimeoutExpired:
        raise work.failure(f"it ran for over {TIMEOUT_SECONDS} s", command) from None
    if result.returncode == 0:
        return None
    lines = result.stderr.strip().splitlines() or [""]
    message = next((line for line in lines if line.startswith(prefix)), lines[-1])
    is_clean = message.startswith(prefix) and (form is None or form.match(message))
    if result.returncode != 1 or not is_clean or "internal error" in message:
        raise work.failure(f"status {result.returncode}: {message}", command)
    return message
