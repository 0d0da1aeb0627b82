"""An installed tree that has been moved, and `tepui selftest` from it."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from tepui_tools import probe
from tepui_tools.common import build_dir, output_of


class Installed(unittest.TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        output_of(["meson", "install", "-C", build_dir(), "--no-rebuild", "--strip", "--destdir", cls.folder / "first"])
        cls.root = next(cls.folder.rglob("bin/tepui")).parents[1].rename(cls.folder / "é's")
        cls.tepui = cls.root / "bin/tepui"
        del os.environ["__EGL_VENDOR_LIBRARY_FILENAMES"]

    def selftest(self, *options: str) -> tuple[int, str]:
        report = self.folder / "report"
        done = subprocess.run([self.tepui, "selftest", "--report", report, *options], capture_output=True)
        return done.returncode, report.read_text()

    def test_no_other_program_would_notice_it(self) -> None:
        places = {path.parent.name for path in self.root.rglob("*") if not path.is_dir()}
        self.assertEqual(places, {"bin", "tepui", "man1", "completions"})

    def test_the_libraries_are_small(self) -> None:
        self.assertLess(sum(path.stat().st_size for path in self.root.rglob("*.so*")), 12 << 20)

    def test_it_loads_beside_a_libstdcxx_that_has_nothing(self) -> None:
        old = self.folder / "libstdc++.so.6"
        output_of(["gcc", "-shared", "-Wl,-soname,libstdc++.so.6", "-o", old, "-xc", "/dev/null"])
        self.assertRegex(output_of([self.tepui, "run", "--sim", "vangogh", "--", "env",
                                    f"LD_LIBRARY_PATH={self.folder}:{next(self.root.rglob('vendor.json')).parent}",
                                    sys.executable, "-c", "import ctypes, runpy; ctypes.CDLL('libstdc++.so.6');"
                                    f"runpy.run_path({probe.__file__!r}, run_name='__main__')", "es"]), "^Tepui Radeon")

    def test_every_step_passes_on_each_driver(self) -> None:
        for driver, options in (("Zink", []), ("Radeon", ["--sim=navi21"]), ("Panfrost", ["--sim=mali-t760"])):
            status, report = self.selftest(*options)
            counts = report.count("passed =="), report.count(f"\nTepui {driver}")
            self.assertEqual((status, *counts), (0, 13, 13), report)

    def test_a_failing_step_comes_with_its_commands(self) -> None:
        simulator = next(self.root.rglob("tepui-sim"))
        for gpu, decoded in (("vangogh", "CB_COLOR_INFO"), ("mali-t860", "FragmentJob")):
            report = self.folder / gpu
            done = subprocess.run([simulator, "--gpu", gpu, "--noop", "--", self.tepui, "selftest", "--report", report],
                                  capture_output=True)
            self.assertEqual(done.returncode, 1)
            self.assertRegex(report.read_text(), f"(?s)== clear: FAILED ==.*{decoded}.*== triangle")


if __name__ == "__main__":
    unittest.main()
