#!/usr/bin/env python3
"""Turns descriptors.txt into structures of bit fields, and into the tables that name their fields."""

import re
import sys
from dataclasses import dataclass
from pathlib import Path

FIELD = re.compile(r"(\w+)@(\d+)(?::(\d+)(?:-(\d+))?)?(?::(float|int))?")


@dataclass
class Field:
    name: str
    bit: int
    width: int
    kind: str = "bits"

    def declare(self) -> str:
        size = 64 if self.bit % 32 + self.width > 32 else 32
        type_name = {"float": "float", "int": "int32_t", "bits": f"uint{size}_t"}[self.kind]
        return f"    {type_name} {self.name}{f' : {self.width}' if self.width != size else ''} = 0;\n"


def read_field(text: str) -> Field:
    match = FIELD.fullmatch(text)
    if not match:
        sys.exit(f"can't read {text!r}")
    name, word, first, last, kind = match.groups()
    width = int(last or first) - int(first) + 1 if first else 32
    return Field(name, int(word) * 32 + int(first or 0), width, kind or "bits")


def with_gaps(fields: list[Field], bits: int) -> list[Field]:
    """Gaps are named too, so that an initialiser zeroes them."""
    members, end = [], 0
    for field in [*fields, Field("", bits, 0)]:
        while end < field.bit:
            members.append(Field(f"zero_{end}", end, min(field.bit - end, 32 - end % 32)))
            end += members[-1].width
        members.append(field)
        end += field.width
    return members[:-1]


def main() -> None:
    source, header, tables = map(Path, sys.argv[1:])
    text = re.sub(r"#.*", "", source.read_text()).replace("\n    ", " ")
    declarations, definitions, count = "", "", 0
    for kind, name, *words in (line.split() for line in text.splitlines() if line.strip()):
        if kind == "values":
            declarations += f"struct {name} {{ enum Value : uint32_t {{ {', '.join(words)} }}; }};\n"
            continue
        size, alignment, fields = int(words[0]), int(words[1]), [read_field(word) for word in words[2:]]
        members = "".join(field.declare() for field in with_gaps(fields, size * 8))
        declarations += (f"struct {name} {{\n    static const Layout description;\n{members}}};\n"
                         f"static_assert(sizeof({name}) == {size});\n")
        known = sum((1 << field.width) - 1 << field.bit for field in fields)
        known_words = ", ".join(hex(known >> bit & 0xffffffff) for bit in range(0, size * 8, 32))
        rows = ", ".join(f'{{"{f.name}", {f.bit}, {f.width}, {str(f.kind == "float").lower()}}}' for f in fields)
        definitions += (f"constexpr Layout::Field {name}_fields[] = {{{rows}}};\n"
                        f'const Layout {name}::description = {{"{name}", {count}, {size}, {alignment}, '
                        f"{name}_fields, {{{known_words}}}}};\n")
        count += 1
    header.write_text('#pragma once\n#include "panfrost/hw/layout.hpp"\n// NOLINTBEGIN\nnamespace tepui::mali::desc {\n'
                      f"{declarations}inline constexpr unsigned layout_count = {count};\n}}\n// NOLINTEND\n")
    tables.write_text(f'#include "{header.name}"\nnamespace tepui::mali::desc {{\n{definitions}}}\n')


if __name__ == "__main__":
    main()
