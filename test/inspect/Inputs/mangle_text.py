"""Checks that `gputd inspect` gives the same answer for a text file however it was saved."""

import subprocess
import sys
from pathlib import Path


def inspect(data: bytes) -> str:
    result = subprocess.run(["gputd", "inspect", "--json", "-"], input=data, capture_output=True)
    return (result.stdout + result.stderr).decode()


def each_line(text: str, pattern: str) -> str:
    return "".join(pattern.format(line=line, n=n % 60) for n, line in enumerate(text.splitlines()))


def main() -> int:
    text = Path(sys.argv[1]).read_text()
    noise = "make[2]: Entering directory '/src'\n[ 50%] Building caf\xe9.o\n"
    forms = {
        "CRLF": text.replace("\n", "\r\n").encode(),
        "CR": text.replace("\n", "\r").encode(),
        "byte-order mark": text.encode("utf-8-sig"),
        "UTF-16": text.replace("\n", "\r\n").encode("utf-16"),
        "big-endian UTF-16 with no mark": text.encode("utf-16-be"),
        "no last newline": text.rstrip().encode(),
        "no-break spaces": text.replace(" ", "\xa0").encode(),
        "trailing blanks": each_line(text, "{line} \t\n").encode(),
        "timestamps": each_line(text, "2031-05-06T07:08:{n:02}.1234567Z {line}\n").encode(),
        "a job's number": each_line(text, "12>{line}\r\n").encode(),
        "colours": each_line(text, "\x1b[1;32m{line}\x1b[0m\x1b[K\n").encode(),
        "other output": each_line(text, "{line}\n" + noise).encode("latin-1"),
    }
    expected = inspect(text.encode())
    assert '"regs"' in expected, expected
    wrong = [name for name, data in forms.items() if inspect(data) != expected]
    for name in wrong:
        print(f"{name}: {inspect(forms[name])[:300]}")
    return len(wrong)


sys.exit(main())
