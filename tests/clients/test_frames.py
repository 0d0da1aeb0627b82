"""test_frames.py DRIVER GPU|none CLIENT...: real programs' frames on Tepui, against llvmpipe's."""

import os
import sys
import tempfile
import unittest
from pathlib import Path

from PIL import Image, ImageChops
from tepui_tools.common import output_of
from tepui_tools.servers import xvfb
from tepui_tools.simulator import sim_wrapper
from tepui_tools.stacks import tepui_stack
from tepui_tools.traces import CLIENTS, LLVMPIPE, last_frame, record

DRIVER, GPU, *NAMES = sys.argv[1:]
TEPUI = [*sim_wrapper([] if GPU == "none" else [GPU]), *tepui_stack(DRIVER).wrapper]
# Rasterisers differ along edges, so this share of the pixels may be off by more than this many steps.
SHARE, STEPS = 0.01, 8


class Frames(unittest.TestCase):
    def test_they_match(self) -> None:
        with xvfb() as display, tempfile.TemporaryDirectory() as folder:
            self.assertRegex(output_of([*display, *TEPUI, "glxinfo", "-B"]), f"(?i)renderer string: Tepui {DRIVER}")
            for name in NAMES:
                with self.subTest(name):
                    trace = Path(folder, name + ".trace")
                    record(CLIENTS[name], [*display, *TEPUI], trace)
                    if CLIENTS[name].needs_mesa_names:
                        record(CLIENTS[name], [*display, *LLVMPIPE], trace)
                    ours, theirs = (Image.open(last_frame([*display, *wrapper], trace, name + label)).convert("RGB")
                                    for label, wrapper in (("-ours", TEPUI), ("-theirs", LLVMPIPE)))
                    ours.save(Path(os.environ["TEPUI_BUILD"], "tests/clients", f"{DRIVER}-{name}.png"))
                    self.assertGreater(len(set(theirs.getdata())), 20)
                    wrong = sum(max(pixel) > STEPS for pixel in ImageChops.difference(ours, theirs).getdata())
                    self.assertLessEqual(wrong / (ours.width * ours.height), SHARE)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
