"""compare_disassembly.py FILE.shader_test...: Tepui's and Mesa's readings of the code that Mesa emits.

Each bundle that the model decodes must match one that Mesa's disassembler printed, in every field that Mesa prints
correctly. It misprints a scalar unit's embedded constants and widened ones, and the number of a uniform buffer.
"""

import os
import re
import subprocess
import sys
from collections import defaultdict

from tepui_tools.common import ROOT
from tepui_tools.stacks import arm64_gl_bench

LANES = "xyzwefghijklmnop"
UNARY = re.compile(r"f(roundeven|trunc|floor|ceil|rcp|rsqrt|sqrt|exp2|log2|sinpi|cospi)|.2.*|clz|popcnt")
TAGS = ["invalid", "break", "tex/vt", "tex", "tex/bar", "ldst", "", "",
        *(f"{kind}/{words}" for kind in ("alu", "aluw") for words in (4, 8, 12, 16))]
REGISTERS = {"TMP": 24, "AL": 26, "AT": 28, "TA": 28, "R": 0}
MESA_WORDS = {".clamp_0_inf": ".positive", ".clamp_m1_1": ".signed", ".clamp_0_1": ".unit", ".shrink": ".narrow",
              ".keeplo": ".low", ".keephi": ".high", "PC_SP": "r31", "~": "_", "LOCAL_STORAGE_PTR": "storage",
              "LOCAL_THREAD_ID": "local_id", "GROUP_ID": "group_id", "GLOBAL_THREAD_ID": "global_id", ".kill": ".end"}


def number(text):
    return float(int(text, 16)) if "x" in text else float(text)


def alu_fields(unit, name, width, operands):
    """Returns the fields, with a place for each constant, and the constants."""
    is_constant = [operand[0] in "#<" for operand in operands]
    fields = [unit, name, width, *("#" if constant else operand for operand, constant in zip(operands, is_constant))]
    return fields, [operand for operand, constant in zip(operands, is_constant) if constant]


def mesa_alu(line):
    unit, name, width, rest = re.fullmatch(r"(\w+)\.(\S+)\.[if](\d+) (.*)", line).groups()
    name = re.sub(r"cmp|\.scalar|\.|ector", "", name.lower())
    dest, *sources = re.findall(r"<.*?>|[^, ]+", rest)
    sources = sources[1:] if name in ("mov", "fmov") else sources[:1] if UNARY.fullmatch(name) else sources

    def with_lanes(operand, lanes):
        return operand if operand[0] in "#<" or re.match(r"r\d+\.[e-hw-z]+\b", operand) else \
            re.sub(r"r\d+", rf"\g<0>.{lanes}", operand)

    dest = with_lanes(dest, LANES[:128 // int(width)])
    read = "xyz" if name == "fdot3" else "xyzw" if re.search("dot4|all|any", name) else \
        "".join(LANES[LANES.index(lane) % (128 // int(width))] for lane in dest.split(".")[1])
    return alu_fields(unit, name, width, [dest, *(with_lanes(source, read) for source in sources)])


def our_alu(line):
    unit, name, width, rest = re.fullmatch(r"(\w+) (\w+)\.(\d+) (.*)", line).groups()
    name = re.sub(r"^[iu](?!2)|_rte|_", "", name)
    fields, constants = alu_fields(unit, name, width, rest.split(", "))
    is_printed_well = unit not in ("sadd", "smul") and width == "32"
    return fields, [text if text[0] == "#" or (is_printed_well and not re.search("widen|ext", text)) else None
                    for text in constants]


def constants_agree(ours, mesas):
    if ours is None:
        return True
    values = [number(word) for word in re.match(r"[#<]([^>]*)", ours)[1].split()]
    values = [(abs(value) if ".abs" in ours else value) * (-1 if ".neg" in ours else 1) for value in values]
    theirs = [number(word) for word in mesas.strip("#<>").split(", ")]
    return len(values) == len(theirs) and all(
        abs(a - b) <= 1e-5 * abs(a) or a == b or a - b == 2 ** 32 or (a != a and b != b)
        for a, b in zip(values, theirs))


def plain_address(text):
    text = re.sub(r"0x[\dA-F]+", lambda match: str(int(match[0], 16)), text)
    return re.sub(r"\b0\.[xyzw]", "0", text).replace(" + 0,", ",").removesuffix(" + 0")


def mesa_memory(line):
    name, dest, *rest = re.split(r",? (?![+<\d]|0x)|, ", line.lower().replace("0x", "0X"))
    rest = plain_address(re.sub(r"0X\w+", lambda match: "0x" + match[0][2:].upper(), ", ".join(rest)))
    name = name.replace(".s32", ".i32").replace(".", "_")
    if name.startswith("ld_ubo"):
        return [name, dest, rest.split(", ")[1]]
    if name.startswith("cubemap"):
        return [name, dest, rest if "." in rest else rest + ".xyzw"]
    if name.startswith("st_") and "." not in dest:
        dest += ".xyzw"
    return [name, dest, rest.removesuffix(", 0")]


def our_memory(line):
    name, rest = line.split(" ", 1)
    dest, *rest = plain_address(rest).split(", ")
    if name == "cubemap":
        return [name + ("_f32" if rest[0].endswith(".32") else "_f16"), dest, rest[0].removesuffix(".32")]
    if name.startswith("ld_ubo"):
        return [name, dest, rest[1]]
    if "_attr" in name or "_vary" in name:
        table, slot = rest[0].split(" ", 1)
        return [name + "_a32" * ("by format" in rest) + "_other_table" * (table[:4] not in name), dest, slot]
    address = re.sub(r" \+ 0\.[ui]\d+", "", rest[0]).replace(".64", ".u64", 1)
    return [name, dest, re.sub(r"^(\w+)\.([xyzw])\.(u64)", r"\1.\3.\2", address)]


def mesa_texture(line):
    head, dest, texture, sampler, source, extra = re.fullmatch(
        r"(\S+) (\S+), texture(\d+), (\S+), (\S+?),? ?(| \S.*|lod.*|\+.*)", line).groups()
    name, *words = head.split(".")
    register, mask, upper, bits, clamp = re.fullmatch(r"(r\d+)(?:\.([e-hw-z]+))?('?)\.[fi](\d+)(.*)", dest).groups()
    kind, sampler, swizzle = re.fullmatch(r"(.)sampler(\d+)\.?(\w*)", sampler).groups()
    upper = bool(upper or set(mask or "") & set("efgh"))
    lanes = "".join(lane if not mask or LANES[index + 4 * upper] in mask else "_"
                    for index, lane in enumerate(swizzle or "xyzw"))
    modes = {"x": 0, "y": 1, "shadow": 5, **{f"gather{lane}": 8 + index for index, lane in enumerate("XYZW")}}
    lod = re.search(r"lod (.) (\S+?),", extra + ",")
    return [{"TEX": "sample", "TEX_GRAD": "sample_lod", "TEX_FETCH": "fetch"}.get(name, name.lower()),
            next(word for word in words if word in ("1d", "2d", "3d", "cube")), kind,
            next((word for word in words if word in ("skip", "end")), ""),
            f"{register}.{lanes}.{bits}{'.upper' * upper}{clamp}", source if source.count(".") == 2 else
            source.replace(".", ".xyzw."), next((modes[word] for word in words if word in modes), 1), texture, sampler,
            next((int(word[3:]) for word in words if word.startswith("ooo")), 0),
            0.0 if not lod else lod[2] if lod[2][0] == "r" else round(float(lod[2]) * (-1 if lod[1] == "-" else 1), 5)]


def our_texture(line):
    head, rest = line.split(" ", 1)
    name, dimension, kind, *helpers = head.split(".")
    dest, source, *pairs = rest.split(", ")
    named = dict(pair.split(" ") for pair in pairs)
    lod = named.get("lod", "0")
    return [name, dimension, kind, "".join(helpers), dest, source, int(named["mode"]), named["texture"],
            named["sampler"], int(named.get("overlap", 0)), lod if lod[0] == "r" else round(float(lod), 5)]


def mesa_instruction(line):
    for theirs, ours in MESA_WORDS.items():
        line = line.replace(theirs, ours)
    line = re.sub(r"\b(TMP|AL|AT|TA|R)(\d+)", lambda match: f"r{REGISTERS[match[1]] + int(match[2])}", line)
    line = re.sub(r"\bU(\d+)\b(?!F)", lambda match: f"r{23 - int(match[1])}", line).rstrip(", ")
    if branch := re.fullmatch(r"brx\.reserved\.(\w+)\.(\w+) (\S+) -> (\S+)", line):
        name = {"cond": "branch", "write": "writeout", "tilebuffer": "wait_for_tile"}.get(branch[1], branch[1])
        return [f"{name}.{branch[2]}".removesuffix(".always") + f" {branch[3]}, tag {TAGS.index(branch[4])}"], []
    if line[0].islower():
        return mesa_alu(line)
    return (mesa_texture if re.match("TEX|DERIV", line) else mesa_memory)(line), []


def our_instruction(line):
    if re.match("branch|writeout|discard|wait_for", line):
        return [line], []
    if re.match("[vs](mul|add) |lut ", line):
        return our_alu(line)
    return (our_texture if re.match("sample|fetch|deriv", line) else our_memory)(line), []


def read_bundle(lines, read_instruction):
    instructions = [read_instruction(line.strip()) for line in lines]
    return repr([fields for fields, _ in instructions]), [text for _, texts in instructions for text in texts]


def compare(files):
    """Returns the text of each bundle that the model decoded, and whether Mesa agrees."""
    settings = {"MESA_SHADER_CACHE_DISABLE": "true", "TEPUI_DEBUG": "sim-jobs",
                "MIDGARD_MESA_DEBUG": "shaders,verbose,internal"}
    run = subprocess.run([ROOT / "bin/upstream-mesa", "--sim", "mali-t860", "--", arm64_gl_bench(), "gl", "null",
                          "compile", *files], env=os.environ | settings, capture_output=True, text=True,
                         errors="replace")
    if run.returncode != 0 or "GPU fault" in run.stderr:
        if len(files) > 1:
            return compare(files[:len(files) // 2]) | compare(files[len(files) // 2:])
        print(f"{files[0]} didn't finish: {re.findall('GPU fault.*|gl_bench.*', run.stderr) or run.returncode}")
    mesas = defaultdict(list)
    instruction = r"^(?:(?:[vs](?:mul|add)|lut)\.[A-Z]|brx|(?:LD|ST|TEX|DERIVATIVE|CUBEMAP)[_.]).*\n"
    for text in set(re.findall(f"(?:{instruction})+", run.stdout, re.MULTILINE)):
        fields, constants = read_bundle(text.splitlines(), mesa_instruction)
        mesas[fields].append(constants)
    verdicts = {}
    for text in set(re.findall(r"^  bundle .*\n((?:    .*\n)+)", run.stderr, re.MULTILINE)):
        fields, constants = read_bundle(text.splitlines(), our_instruction)
        verdicts[text] = any(all(map(constants_agree, constants, theirs)) for theirs in mesas[fields])
    return verdicts


def main(files):
    verdicts = {}
    for first in range(0, len(files), 40):
        verdicts |= compare(files[first:first + 40])
    wrong = [text for text, agrees in verdicts.items() if not agrees]
    print(*wrong[:20], f"{len(verdicts)} distinct bundles, {len(wrong)} that Mesa reads otherwise", sep="\n")
    return 1 if wrong or not verdicts else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
