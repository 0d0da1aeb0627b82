"""Joins features.txt, which says what Tepui offers, with gl.xml, which says what that consists of."""

import re
import xml.etree.ElementTree as ET
from dataclasses import dataclass, field
from pathlib import Path

ES, CORE, COMPATIBILITY = 1, 2, 4  # the bits of gl::Apis
APIS = {"es": ES, "gl": CORE | COMPATIBILITY, "compat": COMPATIBILITY}
# What a block's "api" and "profile" narrow it to.
SCOPES = {None: ~0, "gles1": 0, "gles2": ES, "gl": APIS["gl"], "core": CORE, "compatibility": COMPATIBILITY}
VENDOR_SUFFIX = re.compile(r"(ANGLE|ARB|EXT|KHR|NV|OES)$")
# gl.xml lists these under extensions whose text gives them only along with another, which Tepui lacks.
CONDITIONAL = re.compile(r"gl(TexStorage1DEXT|TextureStorage[123]DEXT|VertexAttribLFormat|ProgramUniform\w+dv?|"
                         r"Getn(ColorTable|ConvolutionFilter|SeparableFilter|Histogram|Minmax|Uniformdv)ARB)")


@dataclass
class Parameter:
    type: str
    name: str
    length: str = ""  # of what a pointer points to, in gl.xml's words


@dataclass
class Command:
    """One GL function, under its core name and any extension aliases."""

    name: str
    result: str
    parameters: list[Parameter]
    aliases: set[str] = field(default_factory=set)


@dataclass
class Feature:
    """A version or an extension. Each command and token has the mask of the APIs in which it comes with it."""

    name: str
    apis: int
    need: str
    commands: dict[str, int] = field(default_factory=dict)
    tokens: dict[int, int] = field(default_factory=dict)

    @property
    def is_version(self) -> bool:
        return "_VERSION_" in self.name

    @property
    def identifier(self) -> str:
        return self.name.removeprefix("GL_").replace("ES_VERSION", "es").replace("VERSION", "gl")


def read_features(table: Path) -> list[Feature]:
    rows = [line.split(maxsplit=2) for line in table.read_text().splitlines() if line and line[0] != "#"]
    return [Feature(name, sum(APIS[api] for api in apis.split(",")), "".join(need)) for name, apis, *need in rows]


def declaration(element: ET.Element) -> Parameter:
    name = element.findtext("name", "")
    return Parameter("".join(element.itertext()).removesuffix(name).strip().replace(" *", "*"), name,
                     element.get("len", ""))


class Registry:
    """Reading it fills in the commands and tokens of each feature."""

    def __init__(self, gl_xml: Path, features: list[Feature]) -> None:
        root = ET.parse(gl_xml).getroot()
        self._values = {enum.attrib["name"]: enum.attrib["value"] for enum in root.iterfind("enums/enum")}
        # These aren't tokens, though GL_COLOR_BUFFER_BIT has the value of GL_LIGHT0.
        self._bits = {enum.attrib["name"] for enum in root.iterfind("enums[@type='bitmask']/enum")}
        self._prototypes = {node.findtext("proto/name"): node for node in root.iterfind("commands/command")}
        self._deprecated = {node.attrib["name"] for node in root.iterfind("feature/remove/*")}
        self._commands: dict[str, Command] = {}
        self.es_tokens: dict[str, str] = {}  # which desktop GL's header may lack
        definitions = {node.attrib["name"]: node for node in root.findall("feature") + root.findall("*/extension")}
        for feature in features:
            # gl.xml leaves out some extensions that have neither commands nor tokens.
            for block in definitions.get(feature.name, ET.Element("extension")).iterfind("require"):
                self._add_block(feature, block)
        self.commands = sorted(self._commands.values(), key=lambda command: command.name)

    def _add_command(self, alias: str) -> str:
        same = self._prototypes[alias].find("alias")
        name = VENDOR_SUFFIX.sub("", (alias if same is None else same.attrib["name"]).removeprefix("gl"))
        if name not in self._commands:
            prototype = self._prototypes.get("gl" + name, self._prototypes[alias])
            result, *parameters = [declaration(node) for node in prototype if node.tag in ("proto", "param")]
            self._commands[name] = Command(name, result.type, parameters)
        # Programs also call extension functions by the names that a later core version gives them.
        self._commands[name].aliases |= {alias, "gl" + name}
        return name

    def _add_block(self, feature: Feature, block: ET.Element) -> None:
        for node in block:
            name = node.get("name", "")
            apis = feature.apis & SCOPES[block.get("api")] & SCOPES[block.get("profile")]
            # The core profile drops what 3.2 removed, even where an extension names it by a suffix.
            if feature.name != "GL_KHR_debug" and self._is_deprecated(name):
                apis &= ~CORE
            if not apis or CONDITIONAL.fullmatch(name):
                continue
            if node.tag == "command":
                name = self._add_command(name)
                feature.commands[name] = feature.commands.get(name, 0) | apis
            elif node.tag == "enum":
                if feature.apis & ES:
                    self.es_tokens[name] = self._values[name]
                if name not in self._bits and 0 <= (value := int(self._values[name], 0)) <= 0xFFFF:
                    feature.tokens[value] = feature.tokens.get(value, 0) | apis

    def _is_deprecated(self, name: str) -> bool:
        return name in self._deprecated or re.sub("_?(ARB|EXT)$", "", name) in self._deprecated
