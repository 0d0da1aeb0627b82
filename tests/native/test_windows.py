"""test_windows.py DRIVER EGL_TEST, under `tepui sim`: presenting to servers that use the same GPU, or none."""

import io
import re
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

from PIL import Image
from tepui_tools.common import output_of
from tepui_tools.servers import background, screenshot, weston, xvfb
from tepui_tools.stacks import find_stack, tepui_stack

DRIVER, EGL_TEST = sys.argv.pop(1), sys.argv.pop(1)
TEPUI = tepui_stack(DRIVER).wrapper
RADEONSI = [word.replace("notiling,", "") for word in find_stack("mesa-25.0.7-radeonsi").wrapper]
VENDOR = {"radeon": 2, "panfrost": 8}[DRIVER]  # of tiled layouts, in the top byte of their modifiers
SIZE = ["--width=320", "--height=300"]


def has_triangle(picture: Image.Image) -> bool:
    """Red, green and blue corners, and smooth shades between: tiles that were misread would be neither."""
    colors = list(picture.getdata())
    has_corners = all(any(color[channel] > 220 and sum(color) < 290 for color in colors) for channel in range(3))
    edges = sum(max(abs(a - b) for a, b in zip(left, right)) > 32 for left, right in zip(colors, colors[1:]))
    return has_corners and edges < 3 * picture.height


class Windows(unittest.TestCase):
    def show_triangle(self, server: list[str], renderer: str, program: list[str]) -> str:
        """Returns the requests that the program made."""
        with weston(server, [renderer, *SIZE]) as client, tempfile.TemporaryDirectory() as folder:
            log = Path(folder, "log")
            command = [*client, "WAYLAND_DEBUG=client", *program, "weston-simple-egl", "-f"]
            with log.open("w") as errors, background(command, stdout=subprocess.DEVNULL, stderr=errors):
                deadline = time.monotonic() + 20
                while not has_triangle(Image.open(io.BytesIO(screenshot(client, Path(folder)))).convert("RGB")):
                    self.assertLess(time.monotonic(), deadline, "no triangle was shown")
            return log.read_text()

    def test_a_compositor_without_a_gpu_gets_shared_memory(self) -> None:
        self.assertNotIn("zwp_linux_buffer_params_v1", self.show_triangle([], "--use-pixman", TEPUI))

    def test_dma_bufs_pass_between_processes(self) -> None:
        with_mesa = [(RADEONSI, TEPUI), (TEPUI, RADEONSI)] if DRIVER == "radeon" else []
        for server, program in ((TEPUI, TEPUI), *with_mesa):
            with self.subTest(server=server[-2:], program=program[-2:]):
                requests = self.show_triangle(server, "--use-gl", program)
                modifiers = re.findall(r"zwp_linux_buffer_params_v1@\d+\.add\(.*, (\d+), \d+\)", requests)
                self.assertEqual({int(high) >> 24 for high in modifiers}, {VENDOR})
                self.assertNotRegex(requests, r"\.failed\(\)")

    def test_the_egl_tests_of_windows_pass(self) -> None:
        for server, tests in ((weston(TEPUI, ["--use-gl", *SIZE]), "Wayland.*"), (xvfb(), "*X11.*")):
            with server as client:
                self.assertRegex(output_of([*client, *TEPUI, EGL_TEST, f"--gtest_filter={tests}"]), r"PASSED  \] [1-9]")


if __name__ == "__main__":
    unittest.main()
