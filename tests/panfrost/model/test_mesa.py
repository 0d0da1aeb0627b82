"""Mesa's own Panfrost, for arm64, draws the right pixels on the model."""

import json
import tempfile
import unittest
from pathlib import Path

from tepui_tools.arm64 import gl_program
from tepui_tools.common import ROOT, output_of
from tepui_tools.peers import ARM64_PEER
from tepui_tools.stacks import find_stack

EXPECTED = {
    "varyings": (131, 131, 51, 128),
    "preload and blend": (182, 131, 51, 128),
    "blend shader": (182, 51, 51, 128),
    "depth and instances": (255, 159, 0, 255),
    "mipmaps": (50, 250, 50, 255),
    "compute": (28, 28, 28, 28),
    "multisampling": (191, 0, 153, 191),
    "565": (255, 85, 0, 255),
}


class Scenes(unittest.TestCase):
    def test_each_model_gives_the_right_pixels(self):
        stack = find_stack("mesa-25.0.7-panfrost")
        scenes = gl_program("scenes", [Path(__file__).with_name("scenes.cpp")], ARM64_PEER.prefix)
        for gpu in ("mali-t860", "mali-t760"):
            with self.subTest(gpu), tempfile.NamedTemporaryFile() as stats:
                output = output_of(["env", "MESA_SHADER_CACHE_DISABLE=true", ROOT / "bin/upstream-mesa", "--sim",
                                    f"{gpu} --kill-on-fault --stats {stats.name}", "--", scenes])
                lines = dict(line.split("\t") for line in output.splitlines())
                stack.check(lines["renderer"])
                self.assertIn(gpu, lines.pop("renderer").lower())
                self.assertEqual(lines.keys(), EXPECTED.keys())
                for scene, color in lines.items():
                    for given, wanted in zip(map(int, color.split()), EXPECTED[scene]):
                        self.assertAlmostEqual(given, wanted, delta=1, msg=f"{scene}: {color}")
                counts = json.load(stats)
                self.assertGreaterEqual(counts["tiles"]["loaded"], 9)
                self.assertEqual(counts["threads"]["compute"], 8)
                self.assertGreaterEqual(counts["threads"]["blend"], 1600)


if __name__ == "__main__":
    unittest.main()
