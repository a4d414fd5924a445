"""Reads AMDHSA code objects, independently of gputd's own loader, and compares them."""

from __future__ import annotations

import re
import struct
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Iterator

from toolchain import llvm_tool, run

SHT_RELA, SHT_NOBITS, SHT_GROUP = 4, 8, 17
SHF_ALLOC = 2
SHN_COMMON = 0xfff2
STT_OBJECT, STT_FUNC = 1, 2
STB_LOCAL = 0
STV_DEFAULT = 0
ABS64, REL64, GOT_LO, GOT_HI, REL32_LO, REL32_HI, RELATIVE64 = 3, 5, 8, 9, 10, 11, 13

Metadata = dict[str, Any]


@dataclass
class Section:
    name: str  # A member of a comdat has that one's name too.
    type: int
    flags: int
    address: int
    data: bytes
    info: int
    alignment: int


@dataclass(frozen=True, order=True)
class Place:
    section: str
    offset: int


@dataclass(frozen=True, order=True)
class Symbol:
    name: str
    binding: int
    type: int
    visibility: int
    size: int
    place: Place  # An undefined symbol's section has no name.

    @property
    def is_preemptible(self) -> bool:
        return self.binding != STB_LOCAL and self.visibility == STV_DEFAULT


@dataclass(frozen=True, order=True)
class Relocation:
    place: Place
    type: int
    symbol: Symbol
    addend: int

    def meaning(self) -> tuple[Place, int, Place]:
        """An assembler may refer to a local symbol through its section."""
        start = self.symbol.place
        if self.symbol.binding != STB_LOCAL:
            start = Place(f"symbol {self.symbol.name}", 0)
        return self.place, self.type, Place(start.section, start.offset + self.addend)


class CodeObject:
    def __init__(self, path: Path):
        data = path.read_bytes()
        self.path = path
        self.identity = data[:16] + data[48:52]  # e_ident and e_flags.
        table, = struct.unpack_from("<Q", data, 40)
        count, names = struct.unpack_from("<HH", data, 60)
        headers = list(struct.iter_unpack("<IIQQQQIIQQ", data[table:table + 64 * count]))
        self.sections = [
            Section(c_string(data, headers[names][4] + name), kind, flags, address,
                    bytes(size) if kind == SHT_NOBITS else data[offset:offset + size], info, align)
            for name, kind, flags, address, offset, size, _, info, align, _ in headers]
        symbols = self.symbols(".symtab")
        for group in self.sections:
            if group.type == SHT_GROUP:
                kind, *members = struct.unpack(f"<{len(group.data) // 4}I", group.data)
                for member in members:
                    self.sections[member].name += f" in group {kind} {symbols[group.info].name}"

    def section(self, name: str) -> Section:
        return next((section for section in self.sections if section.name == name),
                    Section(name, 0, 0, 0, b"", 0, 0))

    def loaded_sections(self) -> dict[str, Section]:
        return {section.name: section for section in self.sections
                if section.flags & SHF_ALLOC and section.data}

    def address(self, place: Place) -> int:
        return self.section(place.section).address + place.offset

    def contents(self, symbol: Symbol) -> bytes:
        start = symbol.place.offset
        return self.section(symbol.place.section).data[start:start + symbol.size]

    def symbols(self, table: str) -> list[Symbol]:
        strings = self.section(".dynstr" if table == ".dynsym" else ".strtab").data
        symbols = []
        for name, info, other, index, value, size in struct.iter_unpack(
                "<IBBHQQ", self.section(table).data):
            section = self.sections[index if index < len(self.sections) else 0]
            place = Place("common" if index == SHN_COMMON else section.name,
                          value - section.address)
            symbols.append(Symbol(c_string(strings, name), *divmod(info, 16), other, size, place))
        return symbols

    def named_symbols(self, table: str) -> set[Symbol]:
        """Those of .dynsym have no offset, which is each linker's own choice."""
        return {replace(symbol, place=Place(symbol.place.section, 0)) if table == ".dynsym"
                else symbol
                for symbol in self.symbols(table) if not symbol.name.startswith(".L")
                and (symbol.type in (STT_OBJECT, STT_FUNC) or symbol.binding != STB_LOCAL)}

    def relocations(self) -> list[Relocation]:
        """Of a relocatable object."""
        symbols = self.symbols(".symtab")
        return sorted(
            Relocation(Place(self.sections[section.info].name, offset), kind, symbols[symbol],
                       addend)
            for section in self.sections if section.type == SHT_RELA
            for offset, kind, symbol, addend in struct.iter_unpack("<QIIq", section.data))

    def pointers(self) -> dict[int, tuple[str, int]]:
        """Of a loadable object: what the loader writes where, as a symbol's name and a number."""
        symbols = self.symbols(".dynsym")
        return {address: (symbols[symbol].name if kind == ABS64 else "base", addend)
                for address, kind, symbol, addend
                in struct.iter_unpack("<QIIq", self.section(".rela.dyn").data)
                if kind in (ABS64, RELATIVE64)}


def c_string(data: bytes, offset: int) -> str:
    return data[offset:data.index(0, offset)].decode(errors="replace")


def byte_differences(name: str, actual: bytes, expected: bytes) -> Iterator[str]:
    if actual != expected:
        offset = next((i for i, pair in enumerate(zip(actual, expected)) if pair[0] != pair[1]),
                      min(len(actual), len(expected)))
        yield f"{name} differs at {offset:#x}"


def relocatable_differences(ours: CodeObject, theirs: CodeObject) -> Iterator[str]:
    if ours.identity != theirs.identity:
        yield "the ELF header's ABI or flags differ"
    for name in sorted(ours.loaded_sections().keys() | theirs.loaded_sections().keys()):
        a, b = ours.section(name), theirs.section(name)
        yield from byte_differences(name, a.data, b.data)
        if (a.type, a.flags, a.alignment) != (b.type, b.flags, b.alignment):
            yield f"the type, flags or alignment of {name} differ"
    for symbol in sorted(ours.named_symbols(".symtab") ^ theirs.named_symbols(".symtab")):
        yield f"only one has {symbol}"
    # An assembler makes a line table in its own way.
    mine, others = ([each.meaning() for each in one.relocations()
                     if each.place.section != ".debug_line"] for one in (ours, theirs))
    if mine != others:
        yield "the relocations differ"


class Link:
    """Whether `loadable` is `relocatable`, with each symbol where `loadable` chose to put it."""

    def __init__(self, loadable: CodeObject, relocatable: CodeObject):
        self.loadable, self.relocatable = loadable, relocatable
        self.linked = {symbol.name: symbol for symbol in loadable.symbols(".symtab")}
        self.pointers = loadable.pointers()
        self.relocations = relocatable.relocations()

    def address(self, symbol: Symbol) -> int:
        return self.loadable.address(self.linked[symbol.name].place)

    def points_to(self, address: int, symbol: Symbol, addend: int) -> bool:
        if symbol.is_preemptible:
            return self.pointers.get(address) == (symbol.name, addend)
        if not symbol.place.section:
            return address not in self.pointers
        return self.pointers.get(address) == ("base", self.address(symbol) + addend)

    def is_resolved(self, relocation: Relocation, address: int, data: bytes) -> bool:
        symbol, addend = relocation.symbol, relocation.addend
        if relocation.type == ABS64:
            return self.points_to(address, symbol, addend)
        targets = [self.address(symbol)] if relocation.type not in (GOT_LO, GOT_HI) else [
            slot for got in [self.loadable.section(".got")]
            for slot in range(got.address, got.address + len(got.data), 8)
            if self.points_to(slot, symbol, 0)]
        shift = 32 if relocation.type in (GOT_HI, REL32_HI) else 0
        return int.from_bytes(data, "little") in (
            (target + addend - address >> shift) % 256 ** len(data) for target in targets)

    def symbol_differences(self, symbol: Symbol) -> Iterator[str]:
        actual = bytearray(self.loadable.contents(self.linked[symbol.name]))
        for relocation in self.relocations:
            at = relocation.place.offset - symbol.place.offset
            if relocation.place.section == symbol.place.section and 0 <= at < symbol.size:
                size = 8 if relocation.type in (ABS64, REL64) else 4
                if not self.is_resolved(relocation, self.address(symbol) + at,
                                        actual[at:at + size]):
                    yield f"{symbol.name}+{at:#x} does not refer to {relocation.symbol.name}"
                actual[at:at + size] = bytes(size)
        yield from byte_differences(symbol.name, actual,
                                    self.relocatable.contents(symbol).ljust(symbol.size, b"\0"))


def link_differences(loadable: CodeObject, relocatable: CodeObject) -> Iterator[str]:
    if loadable.identity != relocatable.identity:
        yield "the ELF header's ABI or flags differ"
    yield from byte_differences(".note", loadable.section(".note").data,
                                relocatable.section(".note").data)
    link = Link(loadable, relocatable)
    for symbol in sorted(relocatable.named_symbols(".symtab")):
        if symbol.place.section:
            yield from link.symbol_differences(symbol)


def parse_scalar(text: str) -> str | int:
    text = text.removeprefix("!str ").strip("'")
    return int(text) if text.isdigit() else text


def read_kernels(path: Path) -> dict[str, Metadata]:
    """Each kernel's metadata by name, from the regular YAML that llvm-readelf prints."""
    kernels: list[Metadata] = []
    key = ""
    text = run([llvm_tool("llvm-readelf"), "--notes", path])
    for indent, dash, name, value in re.findall(r"^( +)(- )?(?:(\.\w+):)? *(.*)$",
                                                text.partition("amdhsa.kernels:")[2], re.M):
        depth = len(indent + dash)
        if depth == 4 and name:
            if dash:
                kernels.append({})
            key = name
            kernels[-1][key] = parse_scalar(value) if value not in ("", "[]") else []
        elif depth == 8 and name:
            if dash:
                kernels[-1][key].append({})
            kernels[-1][key][-1][name] = parse_scalar(value)
        elif depth == 8:
            kernels[-1][key].append(parse_scalar(value))
    return {str(kernel[".name"]): kernel for kernel in kernels}


def instruction_counts(path: Path) -> dict[str, int]:
    """For each function, without the waits, delays, clauses and no-ops."""
    listing = run([llvm_tool("llvm-objdump"), "-d", path])
    _, *parts = re.split(r"^\w+ <(.*)>:$", listing, flags=re.M)
    not_counted = "s_wait|s_delay_alu|s_clause|s_nop|v_nop|s_code_end"
    return {name: len(re.findall(rf"^\t(?!{not_counted})[a-z]", body, re.M))
            for name, body in zip(parts[::2], parts[1::2])}
