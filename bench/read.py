"""numpy.loadtxt, for the row `read`. The answer is the sum of each column."""

import time
from typing import Any

import numpy as np
from python_peer import Inputs, Run, Timed, serve


def loaded_as(inputs: Inputs, dtype: type) -> Run:
    """Only the reading is timed."""
    used = int(inputs["used"])
    columns: Any = range(used) if used < inputs["columns"] else None

    def run() -> Timed:
        start = time.perf_counter()
        table: Any = np.loadtxt(inputs["path"], dtype, delimiter=",",
                                skiprows=1, usecols=columns)
        seconds = time.perf_counter() - start
        return Timed(table.sum(axis=0), seconds)

    return run


def as_floats(inputs: Inputs) -> Run:
    return loaded_as(inputs, np.float64)


def as_integers(inputs: Inputs) -> Run:
    return loaded_as(inputs, np.int64)


serve(as_floats, as_integers)
