"""Includes point one way: each folder of src/ may include only the folders listed for it."""

import re
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2] / "src"

BELOW = {
    "util": [],
    "format": ["util"],
    "drm": ["format"],
    "compiler/nir": ["util"],
    "compiler/glsl": ["compiler/nir"],
    "compiler/spirv": ["compiler/nir"],
    "amd/hw": ["util"],
    "amd/compiler": ["amd/hw", "compiler/nir"],
    "sim": ["util"],
    "amd/sim": ["amd/hw", "sim"],
    "panfrost/hw": ["util"],
    "panfrost/midgard": ["panfrost/hw", "compiler/nir"],
    "panfrost/sim": ["panfrost/hw", "sim"],
    "gallium/pipe": ["format", "compiler/nir"],
    "gallium/auxiliary": ["gallium/pipe"],
    "gallium/drivers/zink": ["gallium/auxiliary", "compiler/spirv", "drm"],
    "gallium/native": ["gallium/auxiliary", "drm"],
    "gallium/drivers/radeon": ["gallium/native", "amd/compiler"],
    "gallium/drivers/panfrost": ["gallium/native", "panfrost/midgard"],
    "gallium/drivers": ["gallium/drivers/panfrost", "gallium/drivers/radeon", "gallium/drivers/zink"],
    "gl": ["gallium/auxiliary", "compiler/glsl"],
    "wsi": ["drm", "gallium/pipe"],
    "egl": ["gl", "wsi"],
    "glx": ["egl"],
    "tools": ["egl", "amd/compiler", "amd/sim", "panfrost/midgard", "panfrost/sim", "compiler/spirv"],
}


def layer_of(path):
    return max((layer for layer in BELOW if path.startswith(layer + "/")), key=len, default=None)


def reachable(layer):
    return {layer}.union(*map(reachable, BELOW[layer]))


class Layers(unittest.TestCase):
    def test_includes_point_down(self):
        wrong = []
        files = sorted(SOURCE.rglob("*.[ch]pp"))
        for file in files:
            name = file.relative_to(SOURCE).as_posix()
            self.assertIsNotNone(layer_of(name), f"{name} is in no layer")
            for included in re.findall(r'^#include "(.+)"', file.read_text(), re.MULTILINE):
                if ".." in included or layer_of(included) not in reachable(layer_of(name)) | {None}:
                    wrong.append(f"{name} includes {included}")
        self.assertTrue(files)
        self.assertEqual(wrong, [])


if __name__ == "__main__":
    unittest.main()
