"""Tepui as a guest: what its libraries need and export, how it declines, and the tepui command."""

import os
import re
import subprocess
import sys
import unittest

from tepui_tools import probe
from tepui_tools.common import ROOT, build_dir, output_of

TEPUI = str(ROOT / "bin/tepui")
NO_VULKAN = {"VK_DRIVER_FILES": "/nonexistent.json", "VK_ICD_FILENAMES": "/nonexistent.json"}


def run(*command: str, **settings: str) -> "subprocess.CompletedProcess[str]":
    return subprocess.run(command, env={**os.environ, **settings}, capture_output=True, text=True, timeout=120)


class Libraries(unittest.TestCase):
    def test_each_exports_one_symbol_and_needs_no_cxx_runtime(self) -> None:
        folder = build_dir() / "src/egl"
        for library, symbol in ((next(folder.glob("libtepui-*.so")), "tepui_entry"),
                                (folder / "libEGL_tepui.so.0", "__egl_Main"),
                                (folder / "libGLX_tepui.so.0", "__glx_Main"),
                                (folder / "tepui_gbm.so", "gbmint_get_backend")):
            self.assertEqual(output_of(["nm", "-Dj", "--defined-only", library]).split(), [symbol])
            dynamic = output_of(["readelf", "--dynamic", library])
            self.assertIsNone(re.search(r"libstdc\+\+|libgcc_s|LLVM", dynamic))
            self.assertIn("NODELETE", dynamic)


class NoDevice(unittest.TestCase):
    def test_the_next_vendor_answers_and_nothing_is_printed(self) -> None:
        vendors = os.environ["__EGL_VENDOR_LIBRARY_FILENAMES"] + ":/usr/share/glvnd/egl_vendor.d/50_mesa.json"
        done = run(sys.executable, probe.__file__, "es", __EGL_VENDOR_LIBRARY_FILENAMES=vendors,
                   LIBGL_ALWAYS_SOFTWARE="1", **NO_VULKAN)
        self.assertRegex(done.stdout, "^llvmpipe")
        self.assertEqual(done.stderr, "")

    def test_run_does_not_fall_back(self) -> None:
        done = run(TEPUI, "run", "--", sys.executable, probe.__file__, "es", **NO_VULKAN)
        self.assertRegex(done.stderr, "^EGL has no display")

    def test_info_says_why(self) -> None:
        done = run(TEPUI, "info", **NO_VULKAN)
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stdout, "Declined: +.*(Vulkan|vk)")


class Command(unittest.TestCase):
    def test_info_shows_the_version(self) -> None:
        self.assertRegex(output_of([TEPUI, "info"]), r"Renderer: +Tepui .*\n +Version: +OpenGL ES 3\.")

    def test_run_keeps_arguments_environment_and_status(self) -> None:
        words = ["", "a b", "--", "--driver", "[x,y]", "info", "é"]
        done = run(TEPUI, "run", "--driver", "zink", "--", "sh", "-c", 'printf "%s\n" "$KEPT" "$@"; exit 7', "sh",
                   *words, KEPT="kept")
        self.assertEqual((done.stdout.splitlines(), done.returncode), (["kept", *words], 7))

    def test_bad_command_lines_are_refused(self) -> None:
        for words, message in ((["run"], "command"), (["run", "--"], "command"),
                               (["run", "--driver", "none", "--", "true"], "zink"),
                               (["run", "--", "/nonexistent"], "can't run")):
            done = run(TEPUI, *words)
            self.assertNotEqual(done.returncode, 0)
            self.assertIn(message, done.stderr)


if __name__ == "__main__":
    unittest.main()
