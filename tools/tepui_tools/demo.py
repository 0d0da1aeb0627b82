"""bin/demo: builds Tepui, runs glmark2 on it, and saves a frame."""

import argparse
import os
import re
import subprocess
import tempfile
from pathlib import Path

from .common import ROOT, ToolError, build_dir
from .servers import background, connect, screenshot, weston
from .stacks import Stack, tepui_stack

SCENES = ("build", "texture", "shading:shading=phong", "bump:bump-render=normals", "pulsar", "jellyfish",
          "shadow", "ideas")
FRAME_SCENE = "shading:shading=phong"  # opaque: weston-screenshooter garbles a see-through frame
FRAME_OPTIONS = ("--use-pixman", "--width=800", "--height=600")


def run_glmark2(stack: Stack, scenes: list[str]) -> None:
    """In the user's Wayland session if there is one, and else in a private weston."""
    with connect(None if os.getenv("WAYLAND_DISPLAY") else "wayland") as client:
        command = [*client, *stack.wrapper, "glmark2-es2-wayland", *(f"--benchmark={scene}" for scene in scenes)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, errors="replace") as glmark2:
            assert glmark2.stdout
            output = ""
            for line in glmark2.stdout:
                output += line
                if line.startswith("[") or "Error" in line:
                    print(line, end="", flush=True)
    renderer, score = re.search(r"GL_RENDERER: +(.*)", output), re.search(r"glmark2 Score: (\d+)", output)
    if glmark2.returncode != 0 or not renderer or not score:
        raise ToolError("glmark2 failed; `bin/tepui info` shows whether there is a usable device")
    stack.check(renderer[1])
    print(f"Renderer: {renderer[1]}\nScore:    {score[1]}")


def save_frame(stack: Stack, path: Path) -> None:
    """Always in a private weston, so that the picture holds nothing of the user's desktop."""
    with weston(options=FRAME_OPTIONS) as client, tempfile.TemporaryDirectory() as folder:
        command = [*client, *stack.wrapper, "glmark2-es2-wayland", "--fullscreen", "--run-forever",
                   f"--benchmark={FRAME_SCENE}:duration=1"]
        with background(command, stdout=subprocess.PIPE) as glmark2:
            assert glmark2.stdout
            if not any(b"FPS" in line for line in glmark2.stdout):
                raise ToolError("glmark2 showed no frame")
            path.write_bytes(screenshot(client, Path(folder)))
    print(f"Frame:    {path}")


def main() -> int:
    parser = argparse.ArgumentParser(description="Builds Tepui, runs glmark2 on it and saves a frame.")
    parser.add_argument("--full", action="store_true", help="run all of glmark2, which takes six minutes")
    parser.add_argument("-o", "--output", type=Path, metavar="PNG", help="(build/demo.png)")
    args = parser.parse_args()
    if not os.getenv("TEPUI_BUILD"):
        targets = ["src/tools/tepui", "src/egl/libEGL_tepui.so.0"]
        if subprocess.run([ROOT / "bin/setup", *targets]).returncode != 0:
            raise ToolError("the build failed")
    stack = tepui_stack()
    run_glmark2(stack, [] if args.full else [f"{scene}:duration=2" for scene in SCENES])
    save_frame(stack, args.output or build_dir() / "demo.png")
    return 0
