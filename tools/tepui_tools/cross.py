"""bin/cross: builds for Arm with the files in cross/, on libraries that it unpacks into a cache folder."""

import argparse
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Sequence

from . import debian
from .common import ROOT, ToolError, build_dir, cache_dir, output_of

LIBRARY = "src/egl/libEGL_tepui.so.0"
# Debian's name, the triplet, and Meson's options. The models need a 64-bit CPU, and the tests need the models.
MACHINES = {
    "aarch64": ("arm64", "aarch64-linux-gnu", ["-Dgallium-drivers=panfrost"]),
    "armhf": ("armhf", "arm-linux-gnueabihf", ["-Dmodels=false", "-Dtests=false"]),
}
# Headers, and what serves any CPU, come from this machine's own packages.
PACKAGES = """libgbm-dev libgbm1 libwayland-server0
    libdrm-dev libdrm2 libdrm-amdgpu1 libegl-dev libegl1 libgl-dev libgl1 libgles-dev libgles2
    libglvnd-core-dev libglvnd0 libglx-dev libglx0 libopengl-dev libopengl0 libfmt-dev libfmt9 libxxhash-dev
    libxxhash0 libzstd-dev libzstd1 libvulkan-dev libvulkan1 libwayland-dev libwayland-client0 libwayland-egl1
    libwayland-egl-backend-dev libffi-dev libffi8 libx11-dev libx11-6 libx11-xcb-dev libx11-xcb1 libxau-dev
    libxdmcp-dev libxcb1-dev libxcb1 libxcb-dri3-dev libxcb-dri3-0 libxcb-present-dev libxcb-present0
    libxcb-xfixes0-dev libxcb-xfixes0 libxcb-randr0-dev libxcb-render0-dev libxcb-shape0-dev libxcb-sync-dev
    libpthread-stubs0-dev libgtest-dev libgmock-dev spirv-tools""".split()


def _libraries(architecture: str, triplet: str) -> Path:
    """Returns a cross file that points to them."""
    prefix = cache_dir() / f"libraries-{architecture}"
    cross_file, folder = prefix / "libraries.ini", prefix / "usr/lib" / triplet
    heading = f"# {' '.join(PACKAGES)}\n"
    if not cross_file.exists() or not cross_file.read_text().startswith(heading):
        print(f"Unpacking {architecture} libraries into {prefix}", file=sys.stderr)
        shutil.rmtree(prefix, ignore_errors=True)
        debian.unpack_foreign(prefix, architecture, PACKAGES)
        for description in (folder / "pkgconfig").iterdir():
            text = description.read_text().splitlines()
            description.write_text("".join(f"libdir={folder}\n" if line.startswith("libdir=") else f"{line}\n"
                                           for line in text))
        cross_file.write_text(f"{heading}[properties]\n"
                              f"pkg_config_libdir = {[str(folder / 'pkgconfig'), '/usr/share/pkgconfig']}"
                              "\n[built-in options]\ncpp_link_args = ['-Wl,--allow-shlib-undefined']\n")
    return cross_file


def build(machine: str, targets: Sequence[str] = ()) -> Path:
    """Returns the build folder."""
    architecture, triplet, options = MACHINES[machine]
    folder = build_dir() / "cross" / machine
    if not (folder / "build.ninja").exists():
        output_of(["meson", "setup", folder, ROOT, "-Dwerror=true", *options, "--cross-file",
                   ROOT / f"cross/{machine}.ini", "--cross-file", _libraries(architecture, triplet)])
    if subprocess.run(["ninja", "-C", folder, *targets], stdout=sys.stderr).returncode != 0:
        raise ToolError(f"the {machine} build failed")
    return folder


def main() -> int:
    parser = argparse.ArgumentParser(description="Builds Tepui for Arm, into build/cross/MACHINE.")
    parser.add_argument("machine", choices=MACHINES)
    parser.add_argument("targets", nargs="*", metavar="NINJA_TARGET")
    args = parser.parse_args()
    build(args.machine, args.targets)
    return 0
