"""Results without the simulator that made them, as a pickle holds them."""

import os
from collections.abc import Callable
from typing import Any

from . import _core

VERSION = 1


def state_of(outcome: "_core.Outcome | StoredOutcome") -> dict[str, Any]:
    """Only built-in types and NumPy arrays, so that later releases can open it."""
    if isinstance(outcome, StoredOutcome):
        return outcome.state
    maps, links = outcome.maps(), outcome.links()
    return {
        "version": VERSION,
        "summary": outcome.summary_json(),
        "warnings": outcome.warnings(),
        "maps": maps,
        "extent": outcome.extent() if maps else None,
        "paths": outcome.paths(),
        "links": links,
        "measurements": outcome.measurements(),
        "channels": outcome.channels().state() if links else None,
        "channel_keys": outcome.channel_keys(),
        "has_channel": outcome.has_channel(),
        "later_steps": [state_of(step) for step in outcome.later_steps()],
    }


class StoredOutcome:
    """Answers as `_core.Outcome` does."""

    def __init__(self, state: dict[str, Any]) -> None:
        if state["version"] > VERSION:
            raise _core.InputError("these results were pickled by a later release of rfsim")
        self.state = state

    def __getattr__(self, name: str) -> Callable[[], Any]:
        """Any method that is not written out below gives the part of the state that has its name."""
        if name not in vars(self).get("state", {}):
            raise AttributeError(name)
        return lambda: self.state[name]

    def summary_json(self) -> str:
        return str(self.state["summary"])

    def channels(self) -> _core.Channels:
        if self.state["channels"] is None:
            raise _core.InputError("the scene has no receivers")
        return _core.Channels.from_state(self.state["channels"])

    def later_steps(self) -> list["StoredOutcome"]:
        return [StoredOutcome(step) for step in self.state["later_steps"]]

    def save(self, folder: os.PathLike[str], deepmimo: bool, /) -> list[str]:
        raise _core.InputError(
            "a pickle does not hold the geometry that the files need; save the results before pickling"
        )
