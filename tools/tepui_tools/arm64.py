"""Debian's arm64 programs and libraries, under qemu-user. Mesa's Panfrost is packaged for no other CPU."""

from pathlib import Path
from typing import Sequence

from .common import ROOT, build_dir, output_of

TRIPLET = "aarch64-linux-gnu"
PACKAGES = ("libegl1", "libgles2", "libopengl0", "libegl-mesa0", "mesa-drm-shim", "libstdc++6")


def add_plain_names(sysroot: Path) -> None:
    """dEQP opens two libraries by them."""
    for name in ("libEGL.so.1", "libGLESv2.so.2"):
        (sysroot / "usr/lib" / TRIPLET / name).with_suffix("").symlink_to(name)


def cross_compile(name: str, sources: Sequence[Path], flags: Sequence[str | Path]) -> Path:
    """Builds into the build folder, unless nothing has changed in the sources' folders."""
    output = build_dir() / "arm64" / name
    newest = max(path.stat().st_mtime for source in sources for path in source.parent.iterdir())
    if not output.exists() or output.stat().st_mtime < newest:
        output.parent.mkdir(parents=True, exist_ok=True)
        output_of([f"{TRIPLET}-g++", "-std=c++20", "-O1", f"-I{ROOT / 'src'}", "-idirafter/usr/include", *sources,
                   *flags, "-o", output])
    return output


def gl_program(name: str, sources: Sequence[Path], sysroot: Path) -> Path:
    libraries = sysroot / "usr/lib" / TRIPLET
    return cross_compile(name, sources, [libraries / "libEGL.so.1", libraries / "libGLESv2.so.2",
                                         f"-Wl,-rpath-link,{libraries}"])


def node_library() -> Path:
    """What `tepui sim` preloads, for this CPU."""
    return cross_compile("libtepui-node.so", sorted(ROOT.glob("src/sim/node/*.cpp")),
                         ["-shared", "-fPIC", "-fvisibility=hidden", "-fno-exceptions", "-I/usr/include/libdrm"])


def emulator(sysroot: Path, preload: Path) -> list[str]:
    """The words to put just before an arm64 program. Pointer authentication is slow to emulate."""
    return ["qemu-aarch64-static", "-cpu", "cortex-a53", "-L", str(sysroot), "-E", f"LD_PRELOAD={preload}"]
