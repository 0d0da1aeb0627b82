#!/usr/bin/env python3
"""Turns registers.txt, packets.txt and values.txt into layouts.hpp, and the names in them into names.cpp."""

import re
import sys
from dataclasses import dataclass
from pathlib import Path

FIELD = re.compile(r"(\w+)(?:@(\d+))?(?::(\d+)(?:-(\d+))?)?")
ARRAY = re.compile(r"(\w+)(?:\[(\d+)(?:\*(\d+))?\])?")


@dataclass
class Layout:
    kind: str
    name: str
    number: int  # a register's dword address, or a packet's opcode
    count: int
    stride: int
    fields: dict[str, str]  # each with the arguments of its Field


def parts(pattern: re.Pattern[str], word: str) -> tuple[str, ...]:
    match = pattern.fullmatch(word)
    if not match:
        sys.exit(f"can't read {word!r}")
    return match.groups("")


def read_layout(kind: str, title: str, words: list[str]) -> Layout:
    name, count, stride = parts(ARRAY, title)
    number = 0 if kind == "layout" else int(words.pop(0), 0) // (4 if kind == "register" else 1)
    layout = Layout(kind, name, number, int(count or 1), int(stride or 1), {})
    for word in words:
        field, dword, first, last = parts(FIELD, word)
        width = int(last or first) - int(first) + 1 if first else 32
        layout.fields[field] = f"{{{int(dword or number):#x}, {layout.stride}}}, {first or 0}, {width}"
    return layout


def declare(layout: Layout) -> str:
    fields = "".join(f" static constexpr Field {name}{{{place}}};" for name, place in layout.fields.items())
    base, value = {"register": (" : Register", f"{{{layout.number:#x}, {layout.stride}}}"),
                   "packet": (" : Packet", f"{{{layout.number:#x}}}"), "layout": ("", "")}[layout.kind]
    return f"inline constexpr struct {layout.name}_t{base} {{{fields} }} {layout.name}{{{value}}};\n"


def list_names(layouts: list[Layout], kind: str) -> str:
    arrays, rows = "", ""
    for layout in (layout for layout in layouts if layout.kind == kind):
        fields = ", ".join(f'{{"{name}", {{{place}}}}}' for name, place in layout.fields.items())
        if fields:
            arrays += f"constexpr NamedField {layout.name}_fields[] = {{{fields}}};\n"
        rows += (f'{{"{layout.name}", {layout.number}, {layout.count}, {layout.stride}, '
                 f'{layout.name + "_fields" if fields else "{}"}}},\n')
    return (f"{arrays}constexpr NamedLayout {kind}s[] = {{\n{rows}}};\n"
            f"std::span<const NamedLayout> named_{kind}s() {{ return {kind}s; }}\n")


def main() -> None:
    *sources, header, names = map(Path, sys.argv[1:])
    text = re.sub(r"#.*", "", "".join(source.read_text() for source in sources)).replace("\n    ", " ")
    entries = [line.split() for line in text.splitlines() if line.strip()]
    layouts = [read_layout(kind, title, words) for kind, title, *words in entries if kind != "values"]

    body = "".join(f"struct {title} {{ enum Value : uint32_t {{ {', '.join(words)} }}; }};\n"
                   for kind, title, *words in entries if kind == "values")
    for kind, space in (("register", "reg"), ("packet", "pm4"), ("layout", "desc")):
        body += f"namespace {space} {{\n{''.join(declare(each) for each in layouts if each.kind == kind)}}}\n"
    header.write_text('#pragma once\n#include "amd/hw/field.hpp"\n'
                      f"// NOLINTBEGIN\nnamespace tepui::amd {{\n{body}}}\n// NOLINTEND\n")
    names.write_text('#include "amd/hw/names.hpp"\nnamespace tepui::amd {\n'
                     f"{list_names(layouts, 'register')}{list_names(layouts, 'packet')}}}\n")


if __name__ == "__main__":
    main()
