"""Unmodified programs on Tepui, under private display servers."""

import io
import os
import subprocess
import tempfile
import time
import unittest
from pathlib import Path
from typing import Callable

from PIL import Image, ImageChops
from tepui_tools.common import output_of
from tepui_tools.servers import SERVERS, background, screenshot, weston
from tepui_tools.stacks import tepui_stack
from tepui_tools.traces import LLVMPIPE

TEPUI = tepui_stack().wrapper


def watch(client: list[str], is_ready: Callable[[Image.Image], bool]) -> Image.Image:
    """The first screenshot that is ready, or the last one that there was time for."""
    deadline = time.monotonic() + 60
    with tempfile.TemporaryDirectory() as folder:
        while True:
            picture = Image.open(io.BytesIO(screenshot(client, Path(folder)))).convert("RGB")
            if is_ready(picture) or time.monotonic() > deadline:
                return picture


def largest_difference(one: Image.Image, other: Image.Image) -> int:
    return max(high for _, high in ImageChops.difference(one, other).getextrema())


def keep(picture: Image.Image, name: str) -> None:
    picture.save(Path(os.environ["TEPUI_BUILD"], "tests/clients", name))


class Glmark2(unittest.TestCase):
    def validate(self, server: str, program: str) -> None:
        with SERVERS[server]() as client:
            output = output_of([*client, *TEPUI, program, "--validate"], timeout=400)
        self.assertRegex(output, "GL_RENDERER: +Tepui")
        self.assertEqual((output.count("Validation: Success"), output.count("Validation: Failure")), (27, 0), output)

    def test_wayland(self) -> None:
        self.validate("wayland", "glmark2-es2-wayland")

    def test_x11(self) -> None:
        self.validate("x11", "glmark2-es2")

    def test_glx(self) -> None:
        self.validate("x11", "glmark2")


class Weston(unittest.TestCase):
    def test_simple_egl_grows_to_the_size_that_the_shell_gives(self) -> None:
        def triangle_span(picture: Image.Image) -> int:
            """A full-screen window is black around its triangle, and the desktop isn't."""
            box = picture.getbbox()
            return box[3] - box[1] if box and picture.getpixel((0, 0)) == (0, 0, 0) else 0

        with weston(options=["--use-pixman", "--width=800", "--height=600"]) as client, \
                background([*client, *TEPUI, "weston-simple-egl", "-f"], stdout=subprocess.DEVNULL):
            picture = watch(client, lambda picture: triangle_span(picture) > 250)
        keep(picture, "simple-egl.png")
        self.assertGreater(triangle_span(picture), 250)  # the whole window starts 250 high

    def desktop(self, wrapper: list[str], renderer: str, is_ready: Callable[[Image.Image], bool]) -> Image.Image:
        with tempfile.TemporaryDirectory() as folder:
            # No clock, no animation and no window at a random place: the picture is the same each time.
            config, log = Path(folder, "weston.ini"), Path(folder, "log")
            config.write_text("[shell]\nclock-format=none\nstartup-animation=none\n")
            with weston(wrapper, ["--use-gl", f"--log={log}"], config) as client:
                picture = watch(client, is_ready)
            self.assertIn(f"GL renderer: {renderer}", log.read_text())
        return picture

    def test_the_gl_renderer_matches_llvmpipe(self) -> None:
        def has_panel_and_background(picture: Image.Image) -> bool:
            return all(len(set(picture.crop(box).getdata())) > 4 for box in ((0, 0, 200, 32), (0, 100, 200, 300)))

        reference = self.desktop(LLVMPIPE, "llvmpipe", has_panel_and_background)
        self.assertTrue(has_panel_and_background(reference))
        picture = self.desktop(TEPUI, "Tepui", lambda picture: largest_difference(picture, reference) <= 1)
        keep(picture, "weston.png")
        self.assertLessEqual(largest_difference(picture, reference), 1)


class Toolkits(unittest.TestCase):
    def test_mpv_shows_what_it_does_on_llvmpipe(self) -> None:
        def show(wrapper: list[str], is_ready: Callable[[Image.Image], bool]) -> Image.Image:
            # Without alpha, llvmpipe picks a 10-bit config that weston shows black.
            mpv = ["mpv", "--no-config", "--ao=null", "--vo=gpu", "--gpu-api=opengl", "--gpu-context=wayland",
                   "--gpu-sw=yes", "--alpha=yes", "--fs", "--pause", "--no-osc", "--really-quiet",
                   "av://lavfi:testsrc2"]
            with weston(options=["--use-pixman", "--width=480", "--height=360"]) as client, \
                    background([*client, *wrapper, *mpv], stdout=subprocess.DEVNULL):
                return watch(client, is_ready)

        def has_video(picture: Image.Image) -> bool:
            # The desktop fades in.
            return picture.getextrema() == ((0, 255),) * 3 and len(set(picture.getdata())) > 1000

        reference = show(LLVMPIPE, has_video)
        self.assertTrue(has_video(reference))
        picture = show(TEPUI, lambda picture: largest_difference(picture, reference) <= 2)
        keep(picture, "mpv.png")
        self.assertLessEqual(largest_difference(picture, reference), 2)


if __name__ == "__main__":
    unittest.main()
