"""Reads a module in the form that LLVM prints."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property

NAME = r'(?:[-\w.$]+|"[^"]*")'
FUNCTION = re.compile(rf"^(?:declare (?:!\S+ )*|define )([^@\n]*)@({NAME})"
                      r"(\([^\n]*?)(?: \{\n.*?^\})?$", re.M | re.S)
TYPE = re.compile(r"(void|i\d+|half|b?float|double|fp128|ptr)$|[<\[{%]")
PASSING = re.compile(r"(signext|zeroext|inreg|align \d+|fastcc|coldcc|amdgpu_\w+)$"
                     r"|byval|byref|sret")


def split_outside_brackets(text: str, separator: str) -> list[str]:
    """Stops at a bracket that it did not open."""
    parts, depth = [""], 0
    for token in re.findall(r'"[^"]*"|.', text):
        depth += (token in "([{<") - (token in ")]}>")
        if depth < 0:
            break
        if token == separator and depth == 0:
            parts.append("")
        else:
            parts[-1] += token
    return [part.strip() for part in parts if part.strip()]


@dataclass(frozen=True)
class Passed:
    """A parameter or a result."""
    type: str
    attributes: str  # Those that decide how it is passed.

    @staticmethod
    def parse(text: str) -> Passed:
        joined = re.sub(r"\b(align|ptr) (?=\d|addrspace)", r"\1~", text)
        words = [word.replace("~", " ") for word in split_outside_brackets(joined, " ")]
        return Passed(next(word for word in words if TYPE.match(word) or word.startswith("ptr ")),
                      " ".join(filter(PASSING.match, words)))

    @property
    def space(self) -> int | None:
        pointer = re.fullmatch(r"ptr(?: addrspace\((\d+)\))?", self.type)
        return int(pointer[1] or 0) if pointer else None

    @property
    def pointee(self) -> str | None:
        found = re.search(r"\b(?:byval|byref|sret)\((.*)", self.attributes)
        return split_outside_brackets(found[1], "\n")[0] if found else None


@dataclass(frozen=True)
class Function:
    name: str  # As the IR spells it.
    before: str  # What stands before its name, and after.
    after: str
    text: str

    @property
    def symbol(self) -> str:
        return re.sub(r"\\(\w\w)", lambda code: chr(int(code[1], 16)), self.name.strip('"')) \
            .removeprefix("\1")

    @property
    def is_defined(self) -> bool:
        return self.text.startswith("define") and "available_externally" not in self.before

    @property
    def is_kernel(self) -> bool:
        return re.search(r"\b(amdgpu|spir)_kernel\b", self.before) is not None

    @property
    def is_visible(self) -> bool:
        """Whether another object can count on it."""
        return self.is_defined and not re.search(r"\b(internal|private|linkonce\w*) ", self.before)

    @property
    def result(self) -> Passed:
        return Passed.parse(self.before)

    @property
    def parameters(self) -> list[Passed]:
        return [Passed.parse(text) for text in split_outside_brackets(self.after[1:], ",")
                if text != "..."]

    @property
    def is_variadic(self) -> bool:
        return "...)" in self.after


@dataclass(frozen=True)
class Module:
    text: str

    @cached_property
    def functions(self) -> dict[str, Function]:
        return {match[2]: Function(match[2], match[1], match[3], match[0])
                for match in FUNCTION.finditer(self.text)}

    @cached_property
    def attribute_groups(self) -> dict[str, str]:
        return dict(re.findall(r"^attributes (#\d+) = \{(.*)\}", self.text, re.M))

    def attributes_of(self, text: str) -> str:
        return " ".join(self.attribute_groups.get(group, "") for group in re.findall(r"#\d+", text))

    def reached_from(self, text: str) -> list[str]:
        """The functions that the text names, those that they name, and so on."""
        def named_in(text: str) -> list[str]:
            return [name for name in re.findall(rf"@({NAME})", text) if name in self.functions]

        reached = list(dict.fromkeys(named_in(text)))
        for name in reached:
            reached += sorted(set(named_in(self.functions[name].text)) - set(reached))
        return reached

    def code_of(self, name: str) -> str:
        """With that of its callees, and the attributes of all."""
        code = "\n".join(self.functions[each].text for each in self.reached_from(f"@{name}"))
        return code + self.attributes_of(code)

    def only(self, names: list[str]) -> Module:
        """Without the definitions that these functions and the variables do not need."""
        kept = self.reached_from(FUNCTION.sub("", self.text) + " @".join(["", *names]))
        return Module(FUNCTION.sub(
            lambda match: match[0] if match[2] in kept or match[0].startswith("declare") else "",
            self.text))
