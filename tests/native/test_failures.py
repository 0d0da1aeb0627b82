"""test_failures.py GPU NATIVE_TEST: injects each of the model's faults at each step of a small program."""

import sys
import unittest

from tepui_tools.common import output_of
from tepui_tools.simulator import sim_wrapper

GPU, PROGRAM = sys.argv.pop(1), sys.argv.pop(1)


class Failures(unittest.TestCase):
    def inject(self, switch: str, steps: int, test: str) -> None:
        for step in range(1, steps + 1):
            with self.subTest(step=step):
                output = output_of([*sim_wrapper([GPU, f"{switch}={step}"]), PROGRAM, f"--gtest_filter={test}"])
                self.assertIn("[  PASSED  ] 1 test", output)

    def test_a_reset_loses_the_context_and_a_new_one_works(self) -> None:
        self.inject("--reset-at", 2, "Injected.Reset")

    def test_a_failed_allocation_is_an_error_and_a_new_context_works(self) -> None:
        self.inject("--fail-allocation", 5, "Injected.FailedAllocation")


if __name__ == "__main__":
    unittest.main()
