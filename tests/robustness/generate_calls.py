#!/usr/bin/env python3
"""generate_calls.py API_FOLDER GL_XML OUTPUT: writes a row for each GL function, which calls it with random values."""

import re
import sys
import xml.etree.ElementTree as ET
from collections import Counter, defaultdict
from pathlib import Path

folder, gl_xml, output = map(Path, sys.argv[1:])
sys.path.insert(0, str(folder))
from calls import call_of  # noqa: E402
from registry import Registry, read_features  # noqa: E402

# With random values, these would be the program's own fault. calls_test.cpp calls some with care.
LEFT_OUT = re.compile(r".*Indirect|DebugMessageCallback|EGLImage.*|InterleavedArrays")
# Large values of these ask for much work, or for more memory than the arguments have.
AMOUNTS = re.compile(r"count|.*[cC]ount|n|range|num_groups_.|[ij][12]|[uv]n|param|size|length|bufSize")

features = read_features(folder / "features.txt")
commands = [command for command in Registry(gl_xml, features).commands if not LEFT_OUT.fullmatch(command.name)]
known = {token for feature in features for token in feature.tokens}
root = ET.parse(gl_xml).getroot()
members = defaultdict(set)
for enum in root.iterfind("enums/enum[@group]"):
    value = int(enum.attrib["value"], 0)
    for group in enum.attrib["group"].split(","):
        if value in known or 0 <= value < 16 or "Mask" in group:
            members[group].add(value & 0xffffffff)
groups = {(node.findtext("proto/name"), param.findtext("name")): param.get("group")
          for node in root.iterfind("commands/command") for param in node.iterfind("param")}
used = {"Any"}
members["Any"] = known


def value_for(command, parameter):
    kind, name = parameter.type.replace(" ", ""), parameter.name
    group = groups.get((min(command.aliases), name))
    group = group if members.get(group) else "Any"
    if kind in ("GLenum", "GLbitfield") or (kind == "GLint" and group != "Any"):
        used.add(group)
        return f"values.{'bits' if kind == 'GLbitfield' else 'token'}(tokens_{group})"
    if kind.startswith("constGLchar"):
        return "values.texts()" if kind.count("*") == 2 else "values.name()"
    if kind == "constvoid*const*" or (kind == "constGLint*" and name == "length"):
        return "values.zeros()"
    if kind == "constvoid*" and name in ("pointer", "indices"):
        return f"values.offset(GL_{'ELEMENT_' * (name == 'indices')}ARRAY_BUFFER_BINDING)"
    if kind.endswith("*"):
        if "void" in kind and re.search("Tex|Pixels", command.name):
            return f"values.pixels(GL_PIXEL_{'UN' * kind.startswith('const')}PACK_BUFFER_BINDING)"
        if "Parameter" in command.name and kind == "constGLint*":
            return "values.setting(tokens_Any)"
        return f"values.input<{kind[5:-1].replace('void', 'GLubyte')}>()" if "const" in kind else "values.output()"
    if kind == "GLsync":
        return "values.sync"
    if kind in ("GLfloat", "GLdouble", "GLclampf", "GLclampd"):
        return "values.real()"
    if name == "param" and "PixelStore" not in command.name:
        return "*values.setting(tokens_Any)"
    has_memory = any("*" in other.type for other in command.parameters)
    is_place = name in ("x", "y", "level", "location", "index", "first", "basevertex") or "offset" in name
    return "values.extreme()" if (is_place or not has_memory) and not AMOUNTS.fullmatch(name) else "values.small()"


def row(command, weight):
    apis = 0
    for feature in features:
        apis |= feature.commands.get(command.name, 0)
    types = [re.sub(r"GLclamp[fd]|GLhandleARB", lambda m: {"f": "GLfloat", "d": "GLdouble", "B": "GLuint"}[m[0][-1]],
                    parameter.type) for parameter in command.parameters]
    steps = [f"const auto a{i} = ({types[i]}){value_for(command, parameter)};"
             for i, parameter in enumerate(command.parameters)]
    if "PixelStoref" in command.name:
        steps[1] = "const auto a1 = (GLfloat)values.small();"
    arguments = ", ".join(f"a{i}" for i in range(len(steps)))
    return (f'{{"{min(command.aliases)}", {apis}, {weight:.4f}, []([[maybe_unused]] Values& values, Proc function) {{ '
            f"{' '.join(steps)} ((void (*)({', '.join(types)}))function)({arguments}); }}}},")


# Functions that differ only in their types share a weight.
relatives = Counter(call_of(command).function for command in commands)
rows = [row(command, relatives[call_of(command).function] ** -0.5) for command in commands]
tables = [f"constexpr GLenum tokens_{group}[] = {{{', '.join(map(hex, sorted(members[group])))}}};"
          for group in sorted(used)]
output.write_text("\n".join(["// NOLINTBEGIN", *tables, "const Call all_calls[] = {", *rows, "};", "// NOLINTEND", ""]))
