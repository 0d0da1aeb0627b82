"""Chooses cases, and runs them in parallel: batches wait in a queue, and each worker runs one process."""

import re
import threading
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Callable

from .results import Result
from .suites import Launch, Suite


def select(cases: list[str], include: list[re.Pattern[str]], exclude: list[re.Pattern[str]], sample: int,
           shard: tuple[int, int]) -> list[str]:
    """A sample goes by a hash of the name, so that it is stable and doesn't beat with a list's periods."""
    chosen = [name for name in cases
              if (not include or any(pattern.search(name) for pattern in include))
              and not any(pattern.search(name) for pattern in exclude)
              and zlib.crc32(name.encode()) % sample == 0]
    index, count = shard
    return chosen[index - 1::count]


def log_name(case: str) -> str:
    return re.sub(r"[^\w.@-]", "_", case)[-200:]


def run_cases(suite: Suite, cases: list[str], launch: Launch, jobs: int, on_result: Callable[[Result], None],
              logs: Path | None = None) -> None:
    """Calls `on_result` under a lock. With `logs`, every case runs alone and keeps its full log there."""
    size = 1 if logs else max(1, min(suite.batch_size, -(-len(cases) // jobs)))
    lock = threading.Lock()
    stopped = threading.Event()

    def run_batch(batch: list[str]) -> None:
        # After a crash or a hang, a new process takes what is left.
        while batch and not stopped.is_set():
            done = set()
            for result in suite.run(batch, launch, logs / log_name(batch[0]) if logs else None):
                if stopped.is_set():
                    return
                done.add(result.name)
                with lock:
                    on_result(result)
            batch = [name for name in batch if name not in done]

    with ThreadPoolExecutor(jobs) as pool:
        try:
            list(pool.map(run_batch, (cases[start:start + size] for start in range(0, len(cases), size))))
        finally:
            stopped.set()
