"""Times set-up, the first pass and later passes apart, as programs/frameworks/main.c does."""

from __future__ import annotations

import json
import os
import statistics
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from .operators import shares
from .settings import Settings

FEWEST_PASSES = 3


class Runner(Protocol):
    """Making one reads or converts the model, which is not timed."""

    def set_up(self) -> str:
        """Returns what it will run on."""

    def make_inputs(self) -> dict[str, Any]:
        """Once it is set up."""

    def run(self) -> list[Any]:
        """One pass, from arrays in the host's memory to arrays there."""

    def profile(self, passes: int) -> Iterable[tuple[str, float]]:
        """Each operator's name and time in some more passes."""


def _save(outputs: list[Any], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for number, values in enumerate(outputs):
        if isinstance(values, np.ndarray) and values.dtype != object:
            np.save(folder / f"output-{number}.npy", values)


def measure(runner: Runner, settings: Settings, import_seconds: float) -> None:
    start = time.perf_counter()
    ran_on = runner.set_up()
    setup = time.perf_counter() - start
    inputs = runner.make_inputs()
    as_given = {name: values.copy() for name, values in inputs.items()}
    start = time.perf_counter()
    outputs = runner.run()
    first = time.perf_counter() - start

    # A model may work in place on its input.
    spoilt = [name for name in inputs if inputs[name].tobytes() != as_given[name].tobytes()]
    as_given = {name: as_given[name] for name in spoilt}
    passes: list[float] = []
    until = time.perf_counter() + settings.seconds
    while len(passes) < FEWEST_PASSES or time.perf_counter() < until:
        for name, values in as_given.items():
            np.copyto(inputs[name], values)
        before = time.perf_counter()
        outputs = runner.run()
        passes.append(time.perf_counter() - before)
    _save(outputs, settings.output_dir)

    seconds = statistics.median(passes)
    batch = (max(inputs.values(), key=np.size).shape or (1,))[0]
    result = {
        "execution_time": seconds,
        "images_per_second": batch / seconds,
        "time_import_s": import_seconds,
        "time_setup_s": setup,
        "time_first_pass_s": first,
        "passes": len(passes),
        "ran_on": ran_on,
    }
    if settings.by_operator or settings.trace_dir:
        # A trace's totals can be compared only if every run has as many passes.
        count = FEWEST_PASSES if settings.trace_dir or seconds < 0.05 else 1
        result["parts"] = {n: share * seconds for n, share in shares(runner.profile(count)).items()}
    Path(os.environ.get("CKX_TIMER_FILE", "tmp-ck-timer.json")).write_text(json.dumps(result))
    print(f"{ran_on}: {1e3 * seconds:.3f} ms a pass of {batch} (median of {len(passes)})")
