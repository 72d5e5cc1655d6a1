"""A solve that is taken step by step."""

import operator
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import NamedTuple

from . import _core
from ._results import Map, Results


class Accuracy(NamedTuple):
    """Of all traces so far. The pixels are those that count for `solver.target_error`."""

    rays: int
    target_error_db: float
    pixels: int
    share_on_target: float


class Trace:
    """From `Simulator.trace`. Sites and heights are traced one after the other, and looking changes no result.

    It has the scene that it began with. It ends with `finish`, with an exception from a step, and when its simulator
    solves, traces or prepares a changed scene; any call after that raises `InputError`.
    """

    def __init__(
        self, solver: _core.Solver, lock: AbstractContextManager[object], finish: Callable[[_core.Trace], Results]
    ) -> None:
        self._solver, self._lock, self._finish = solver, lock, finish
        self._trace = solver.trace()

    def advance(self) -> bool:
        """Takes the next step. False if there was none left."""
        with self._lock:
            return self._trace.advance()

    def accuracy(self) -> Accuracy:
        with self._lock:
            return Accuracy(*self._trace.accuracy())

    def layers(self, height: int = 0) -> Map:
        """A copy of the map as it stands, at one of its heights by number. Sites not yet begun have no signal."""
        if operator.index(height) < 0:
            raise _core.InputError("heights are counted from 0")
        with self._lock:
            return Results(self._solver.layers(self._trace, height)).map

    def finish(self) -> Results:
        """Takes the remaining steps. The map and the paths are those of `Simulator.solve`, to the bit."""
        with self._lock:
            return self._finish(self._trace)
