#!/usr/bin/python3
"""The builds for Arm. They take as long again as the native one, so this isn't part of bin/test."""

import unittest

from tepui_tools import cross
from tepui_tools.common import output_of
from tepui_tools.peers import ARM64_PEER
from tepui_tools.simulator import sim_wrapper
from tepui_tools.stacks import arm64_tepui_stack

# A test that starts its own program again can't, under qemu-user.
PROGRAMS = {"tests/gl/gl_test": "-ProgramCache.*:Exit.*", "tests/native/native_test": "-Injected.*:Gbm.AnotherProcess*",
            "tests/egl/egl_test": "Egl.*"}


class Arm(unittest.TestCase):
    def test_aarch64_passes_the_driver_tests_on_the_model(self):
        stack = arm64_tepui_stack()
        for program, tests in PROGRAMS.items():
            with self.subTest(program):
                output = output_of([*sim_wrapper(["mali-t860"], "--kill-on-fault"), *stack.wrapper, *stack.emulator,
                                    cross.build("aarch64", [program]) / program, f"--gtest_filter={tests}"])
                self.assertRegex(output, r"PASSED  \] [1-9]")

    def test_aarch64_draws_on_mesas_render_node(self):
        stack = arm64_tepui_stack()
        frames = cross.build("aarch64", ["tests/native/frames"]) / "tests/native/frames"
        stack.check(output_of([*stack.wrapper, *ARM64_PEER.emulator_on_null_node(), frames]))

    def test_armhf_compiles_without_warnings(self):
        self.assertTrue((cross.build("armhf") / cross.LIBRARY).exists())


if __name__ == "__main__":
    unittest.main()
