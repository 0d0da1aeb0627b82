"""Joins features.txt, which says what Tepui offers, with gl.xml, which says what that consists of."""

import re
import xml.etree.ElementTree as ET
from dataclasses import dataclass, field
from pathlib import Path

VENDOR_SUFFIX = re.compile(r"(ANGLE|EXT|KHR|NV|OES)$")
# gl.xml lists these under ES extensions, whose text gives them to desktop GL only.
DESKTOP_ONLY = re.compile(r"gl(TexStorage1D|TextureStorage[123]D)EXT")


@dataclass
class Parameter:
    type: str
    name: str


@dataclass
class Command:
    """One GL function, under its core name and any extension aliases."""

    name: str
    result: str
    parameters: list[Parameter]
    aliases: set[str] = field(default_factory=set)


@dataclass
class Feature:
    """A version or an extension."""

    name: str
    need: str
    commands: set[str] = field(default_factory=set)
    tokens: set[int] = field(default_factory=set)

    @property
    def is_version(self) -> bool:
        return "_VERSION_" in self.name

    @property
    def identifier(self) -> str:
        return self.name.removeprefix("GL_").replace("ES_VERSION", "es")


def read_features(table: Path) -> list[Feature]:
    rows = [line.partition(" ") for line in table.read_text().splitlines() if line and line[0] != "#"]
    return [Feature(name, need.strip()) for name, _, need in rows]


def declaration(element: ET.Element) -> Parameter:
    name = element.findtext("name", "")
    return Parameter("".join(element.itertext()).removesuffix(name).strip().replace(" *", "*"), name)


def read_registry(gl_xml: Path, features: list[Feature]) -> list[Command]:
    """Fills in the commands and tokens of each feature, and returns all the commands."""
    root = ET.parse(gl_xml).getroot()
    values = {enum.attrib["name"]: enum.attrib["value"] for enum in root.iterfind("enums/enum")}
    prototypes = {command.findtext("proto/name"): command for command in root.iterfind("commands/command")}
    definitions = {node.attrib["name"]: node for node in root.findall("feature") + root.findall("*/extension")}
    commands: dict[str, Command] = {}

    def add_command(alias: str) -> str:
        name = VENDOR_SUFFIX.sub("", alias.removeprefix("gl"))
        if name not in commands:
            result, *parameters = [declaration(n) for n in prototypes[alias] if n.tag in ("proto", "param")]
            commands[name] = Command(name, result.type, parameters)
        # Programs also call extension functions by the names that a later core version gives them.
        commands[name].aliases |= {alias, "gl" + name}
        return name

    for feature in features:
        # gl.xml leaves out some extensions that have neither commands nor tokens.
        for block in definitions.get(feature.name, ET.Element("extension")).iterfind("require"):
            if block.get("api", "gles2") == "gles2":
                names = (node.attrib["name"] for node in block.iterfind("command"))
                feature.commands |= {add_command(name) for name in names if not DESKTOP_ONLY.fullmatch(name)}
                tokens = (int(values[node.attrib["name"]], 0) for node in block.iterfind("enum"))
                feature.tokens |= {token for token in tokens if 0 <= token <= 0xFFFF}
    return sorted(commands.values(), key=lambda command: command.name)
