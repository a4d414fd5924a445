"""Parses the SVG, HTML and JSON for kernels whose names look like markup."""

import json
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

NAME = '</script><img src=x onerror="alert(1)">&amp;]]>--\\\xe9'


class Page(HTMLParser):
    def __init__(self, text: str):
        super().__init__()
        self.tags: list[str] = []
        self.texts: list[str] = []
        self.feed(text)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        assert not {"src", "href", "onerror"} & dict(attrs).keys(), "the page is not self-contained"
        self.tags.append(tag)

    def handle_data(self, data: str) -> None:
        self.texts.append(data)


def inspect(*options: str) -> str:
    return subprocess.check_output(["gputd", "inspect", log, *options], encoding="utf-8")


log = Path(sys.argv[1] + ".log")
log.write_bytes(b"".join(
    b"ptxas info : Compiling entry function '%s\x07\xff' for '%s'\nptxas info : Used 99 registers\n"
    % (NAME.encode(), target) for target in (b"sm_80", b"sm_75")))
shown = NAME + "??"

assert [kernel["name"] for kernel in json.loads(inspect("--json"))["kernels"]] == [shown] * 2

svg = ElementTree.fromstring(inspect("--svg", "-"))
assert shown in svg.itertext()
assert len(svg.findall(".//{*}circle[{*}title]")) == 6, "each target is marked in each panel"

page = Page(inspect("--html", "-"))
assert page.texts.count(shown) == 2
assert (page.tags.count("script"), page.tags.count("svg"), page.tags.count("img")) == (1, 2, 0)
