"""How each GL function reaches its implementation, and what a display list keeps of it.

Functions that differ only in the types of their values form a family, which has one implementation.
"""

import re
from dataclasses import dataclass
from typing import Callable, Iterator

from registry import Command, Parameter

NUMBER = "(?P<type>ub|us|ui|b|s|i|f|d)"
VALUE_TYPES = {"f": "GL_FLOAT", "i": "GL_INT", "ui": "GL_UNSIGNED_INT"}
ATTRIBUTES = {"Vertex": "position", "Normal": "normal", "Color": "color", "SecondaryColor": "secondary_color",
              "FogCoord": "fog", "Index": "index", "EdgeFlag": "edge_flag", "TexCoord": "tex_coord0"}
NORMALIZED = ("Normal", "Color", "SecondaryColor")
# Those that a display list runs at once instead of keeping. It expands draws of arrays into their vertices.
UNLISTED = re.compile(
    r"(Get|Gen|Delete|Create|Client|PixelStore|Read(n?Pixels)|Flush|Finish|NewList|EndList|Interleaved|Lock|Unlock|"
    r"Buffer|Map[B]|CopyBuffer|Bind(Buffer|Framebuffer|Renderbuffer|Vertex|Attrib|FragData|ImageTexture|Program)|"
    r"Framebuffer|Renderbuffer|Invalidate|Discard|Shader|Compile|Attach|Detach|Link|Validate|Program(Bin|Par)|"
    r"Release|MaxShader|Debug|Object|Wait|EGL|Array|Draw(Arrays|Elements|Range)|MultiDraw|.*ComputeIndirect|"
    r"TexStorage|TexBuffer|Vertex(Binding|Attrib(I?Format|Binding|Divisor))|TransformFeedbackVaryings|Prioritize).*|"
    r".*(Pointer|ClientState|ClientAttrib|VertexAttribArray|DebugGroup|Multisample)|(Feedback|Select)Buffer")
WITHIN_PRIMITIVES = re.compile(r"Attribute|GenericAttribute|TextureAttribute|Material|ArrayElement|Eval(Coord|Point).*|"
                               r"CallLists?|End")
# Programs repeat these between primitives. They draw the waiting vertices themselves, if they change anything.
BETWEEN_PRIMITIVES = re.compile(r"Begin|Rect|Enable|Disable|(Bind|Active)Texture|(Blend|Alpha|Depth)Func|DepthMask|"
                                r"CullFace|ShadeModel|LineWidth|PointSize|MatrixMode")
BETWEEN_BITMAPS = re.compile(r"Bitmap|CallLists?|PixelStore[if]|(Push|Pop)ClientAttrib")


@dataclass
class Argument:
    type: str
    name: str
    value: str  # what the thunk passes
    kept: str = ""  # what a display list keeps, if that is something else


@dataclass
class Call:
    function: str
    arguments: list[Argument]
    preamble: str = ""


def plain(parameter: Parameter) -> Argument:
    return Argument(parameter.type, parameter.name, parameter.name)


def components(command: Command, member: re.Match[str], count: int) -> tuple[list[Parameter], list[str]]:
    """The parameters before the values, and an expression for each value."""
    if member["vector"]:
        return command.parameters[:-1], [f"{command.parameters[-1].name}[{i}]" for i in range(count)]
    return command.parameters[:-count], [parameter.name for parameter in command.parameters[-count:]]


def uniform(command: Command, member: re.Match[str]) -> Call:
    size = int(member["size"])
    columns, rows = (size, int(member["rows"] or size)) if member["matrix"] else (1, size)
    transpose = "transpose != GL_FALSE" if member["matrix"] else "false"
    kind = VALUE_TYPES[member["type"]]
    shape = Argument("ValueShape", "shape", f"ValueShape{{{kind}, {columns}, {rows}, {transpose}}}")
    before, values = components(command, member, size)
    arguments = [plain(parameter) for parameter in before if parameter.name != "transpose"]
    last = command.parameters[-1]
    if member["vector"]:
        kept = f"ctx->recorder->copy({last.name}, count * int64_t{{{columns * rows}}})"
        return Call(member["family"], [*arguments, shape, Argument("const void*", "values", last.name, kept)])
    return Call(member["family"], [*arguments, Argument("GLsizei", "count", "1"), shape,
                                   Argument("const void*", "values", "values", f"ctx->recorder->copy(values, {size})")],
                f"const {last.type} values[] = {{{', '.join(values)}}};")


def attribute_call(family: str, before: list[Parameter], value: str, kind: str = "GL_FLOAT") -> Call:
    given = Argument("AttributeValue", "value", value)
    if family in ATTRIBUTES:
        return Call("Attribute", [Argument("unsigned", "attribute", f"attrib::{ATTRIBUTES[family]}"), given])
    if family == "VertexAttrib":
        return Call("GenericAttribute", [plain(before[0]), Argument("GLenum", "type", kind), given])
    return Call("TextureAttribute" if family == "MultiTexCoord" else family, [*map(plain, before[:1]), given])


def attribute(command: Command, member: re.Match[str]) -> Call:
    family = member["family"]
    before, values = components(command, member, int(member["size"] or 1))
    if member["integer"]:
        kind = "GL_UNSIGNED_INT" if member["type"].startswith("u") else "GL_INT"
        return attribute_call(family, before, f"integer_value({', '.join(values)})", kind)
    convert = "normalized" if member["normalized"] or family in NORMALIZED else "static_cast<float>"
    return attribute_call(family, before, f"real_value({', '.join(f'{convert}({value})' for value in values)})")


def packed_attribute(command: Command, member: re.Match[str]) -> Call:
    family = member["family"]
    before, (word,) = components(command, member, 1)
    normalized = "normalized != GL_FALSE" if family == "VertexAttrib" else str(family in NORMALIZED).lower()
    call = attribute_call(family, before, f"unpacked_value({word}, {member['size']}, type, {normalized})")
    call.preamble = "if (!check_packed_type(*ctx, type)) return;"
    return call


def setting(command: Command, member: re.Match[str]) -> Call:
    *before, last = command.parameters
    value = f"Setting({last.name}, pname)" if member["vector"] else f"Setting({last.name})"
    return Call(member["family"], [*map(plain, before), Argument("Setting", "value", value)])


def query(command: Command, member: re.Match[str]) -> Call:
    *before, last = command.parameters
    return Call(member["family"], [*map(plain, before), Argument("StateWriter", "out", f"StateWriter({last.name})")])


def matrix(command: Command, member: re.Match[str]) -> Call:
    value = "Matrix::from(m)" + (".transposed()" if member["transpose"] else "")
    return Call(member["family"] + "Matrix", [Argument("Matrix", "matrix", value)])


def with_floats(command: Command, member: re.Match[str]) -> Call:
    return Call(member["family"], [Argument("GLfloat", p.name, f"static_cast<GLfloat>({p.name})")
                                   if p.type == "GLdouble" else plain(p) for p in command.parameters])


def rectangle(command: Command, member: re.Match[str]) -> Call:
    values = ["v1[0]", "v1[1]", "v2[0]", "v2[1]"] if member["vector"] else [p.name for p in command.parameters]
    return Call("Rect", [Argument("GLfloat", name, f"static_cast<GLfloat>({value})")
                         for name, value in zip(("x1", "y1", "x2", "y2"), values)])


FAMILIES: dict[str, Callable[[Command, re.Match[str]], Call]] = {
    rf"(?P<family>(Program)?Uniform)(?P<matrix>Matrix)?(?P<size>[1-4])(x(?P<rows>[2-4]))?"
    rf"{NUMBER}(?P<vector>v?)": uniform,
    rf"(?P<family>{'|'.join(ATTRIBUTES)}|MultiTexCoord|VertexAttrib|RasterPos|WindowPos|EvalCoord[12])"
    rf"(?P<integer>I?)(?P<size>[1-4]?)(?P<normalized>N?){NUMBER}?(?P<vector>v?)": attribute,
    r"(?P<family>\w+)P(?P<size>[1-4])ui(?P<vector>v?)": packed_attribute,
    r"(?P<family>Light|LightModel|Material|Fog|TexEnv|TexGen|PointParameter|PixelTransfer)[fid](?P<vector>v?)": setting,
    r"(?P<family>Get(Light|Material|TexEnv|TexGen|n?Map))[fid]v": query,
    r"(?P<family>Load|Mult)(?P<transpose>Transpose)?Matrix[fd]": matrix,
    r"(?P<family>Rotate|Translate|Scale|MapGrid[12])[fd]": with_floats,
    r"Rect[sifd](?P<vector>v?)": rectangle,
}


def kept_pointer(command: Command, parameter: Parameter) -> str:
    names = {p.name for p in command.parameters}
    size = ", ".join(name if name in names else "1" for name in ("width", "height", "depth"))
    if "imageSize" in names:
        return f"ctx->recorder->copy_blocks({parameter.name}, imageSize)"
    if "format" in names or parameter.type == "const GLubyte*":
        layout = "format, type" if "format" in names else "GL_COLOR_INDEX, GL_BITMAP"
        size = "32, 32, 1" if command.name == "PolygonStipple" else size
        is_volume = str("depth" in names).lower()
        return f"ctx->recorder->copy_pixels({parameter.name}, {{{layout}}}, {{{size}}}, {is_volume})"
    count = {"COMPSIZE(pname)": "value_count(pname)", "COMPSIZE(buffer)": "(buffer == GL_COLOR ? 4 : 1)",
             "COMPSIZE(n,type)": "n * list_name_bytes(type)",
             "COMPSIZE(target,stride,order)": "map_extent(target, stride, order, 0, 1)",
             "COMPSIZE(target,ustride,uorder,vstride,vorder)": "map_extent(target, ustride, uorder, vstride, vorder)"}
    return f"ctx->recorder->copy({parameter.name}, {count.get(parameter.length, parameter.length)})"


def call_of(command: Command) -> Call:
    # Its size is part of its family's name.
    name = re.sub(r"^EvalCoord([12])", r"EvalCoord\1\1", command.name)
    for pattern, family in FAMILIES.items():
        if member := re.fullmatch(pattern, name):
            return family(command, member)
    call = Call(command.name, [plain(parameter) for parameter in command.parameters])
    for argument, parameter in zip(call.arguments, command.parameters):
        if parameter.type.endswith("*") and is_listed(command):
            argument.kept = kept_pointer(command, parameter)
    return call


def is_listed(command: Command) -> bool:
    return command.result == "void" and not UNLISTED.fullmatch(command.name)


def modes_of(call: Call) -> Iterator[str]:
    """Those of gl::Mode in which the function may be called as it is."""
    yield "plain"
    if WITHIN_PRIMITIVES.fullmatch(call.function):
        yield "in_primitive"
    if BETWEEN_PRIMITIVES.fullmatch(call.function) or WITHIN_PRIMITIVES.fullmatch(call.function):
        yield "batching"
    if BETWEEN_BITMAPS.fullmatch(call.function):
        yield "batching_bitmaps"
