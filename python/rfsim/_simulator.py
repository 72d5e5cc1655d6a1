"""Scenes in, and changes to them."""

import json
import operator
import os
import threading
import warnings
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Literal, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._background import Steps
from ._results import Results, SceneWarning

Progress = Callable[[float], object]


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    raise TypeError(f"a scene cannot hold a {type(value).__name__}")


def _as_yaml(value: object) -> str:
    """JSON is YAML, and a scene takes `Infinity` for `.inf`."""
    return json.dumps(value, ensure_ascii=False, default=_plain)


def _assignments(changes: Mapping[str, object]) -> list[str]:
    return [f"{key}={_as_yaml(value)}" for key, value in changes.items()]


class Simulator:
    """A scene on a CPU or GPU. Its geometry and the GPU's context are prepared once, for any number of solves.

    `scene` is a scene file, or a dictionary with the same keys whose file names are relative to the working folder.
    `overrides` are applied as by `update`. Wrong input raises `InputError`, with the message that the program gives.
    """

    def __init__(
        self,
        scene: str | os.PathLike[str] | Mapping[str, Any],
        overrides: Mapping[str, object] | None = None,
        *,
        backend: Literal["auto", "cpu", "gpu"] = "auto",
        threads: int = 0,
        gpu: int = 0,
    ) -> None:
        if threads < 0 or gpu < 0:
            raise _core.InputError("threads and gpu cannot be negative")
        self._solver = _core.Solver(backend, threads, gpu)
        self._lock = threading.RLock()
        self._steps = Steps()
        self._warned: set[str] = set()
        self._prepared: _core.Scene | None = None
        assignments = _assignments(overrides or {})
        if isinstance(scene, Mapping):
            self._title = "scene"
            self._scene = self._steps.run(_core.Scene.parse, _as_yaml(scene), self._title, Path.cwd(), assignments)
        else:
            self._title = Path(scene).name
            self._scene = self._steps.run(_core.Scene.load, Path(scene), assignments)

    @property
    def scene(self) -> dict[str, Any]:
        """A copy of the scene, with all defaults filled in. Change the scene with `update`."""
        scene: dict[str, Any] = json.loads(self._scene.to_json())
        return scene

    def update(self, changes: Mapping[str, object]) -> None:
        """Sets keys as `--set` does, such as `{"solver.rays": 1e7, "transmitters.north.power": "20 W"}`.

        The scene becomes what a new simulator would have with these overrides after all earlier ones. If any change is
        refused, none is made. Geometry, receivers and measurements are read again only if the change concerns them.
        """
        with self._lock:
            self._scene = self._steps.run(self._scene.changed, _assignments(changes))

    def move_transmitter(self, transmitter: str | SupportsIndex, position: ArrayLike | Mapping[str, float]) -> None:
        """Moves a transmitter, given by name or index, to `[x, y, z]` or `{"lat":, "lon":, "height":}`."""
        step = _as_yaml(transmitter) if isinstance(transmitter, str) else operator.index(transmitter)
        self.update({f"transmitters[{step}].position": position})

    def set_material(self, name: str, **properties: object) -> None:
        """Changes some properties of a material, such as `thickness=0.3`."""
        self.update({f"materials.{_as_yaml(name)}.{key}": value for key, value in properties.items()})

    def export_geometry(self, file: str | os.PathLike[str]) -> None:
        """Writes the geometry to a .glb file, which a scene can load in place of its geodata."""
        self._scene.export_geometry(Path(file))

    def solve(self, progress: Progress | None = None) -> Results:
        """Traces the scene. `progress` gets the share done, from 0 to 1; an exception from it stops the solve.

        After an update of antennas, powers or network settings, a map uses the last solve's traces where it can.
        """
        return self._run(progress, None)

    def calibrate(
        self, bounds: Mapping[str, tuple[float, float] | None] | None = None, progress: Progress | None = None
    ) -> Results:
        """Fits the scene to its measurements, as `--calibrate` does, and keeps the fitted scene.

        `bounds` changes the range of a parameter, as in `{"tilt": (0, 8)}`, or holds it with `None`.
        """
        texts = [f"{name}={f'{ends[0]}:{ends[1]}' if ends else 'fixed'}" for name, ends in (bounds or {}).items()]
        return self._run(progress, texts)

    def optimize(self, progress: Progress | None = None) -> Results:
        """Chooses tilts, azimuths or sites for the scene's goal, as `--optimize` does, and keeps the new scene."""
        return self._run(progress, None, optimize=True)

    def _warn(self, found: list[tuple[str, str, str, int]]) -> None:
        for fields in found:
            if fields[0] not in self._warned:
                self._warned.add(fields[0])
                warnings.warn(SceneWarning(*fields), stacklevel=4)

    def _run(self, progress: Progress | None, bounds: list[str] | None, optimize: bool = False) -> Results:
        with self._lock:
            if self._prepared is not self._scene:
                self._prepared = None
                self._steps.run(self._solver.prepare, self._scene)
                self._prepared = self._scene
            self._warn(self._solver.warnings())
            outcome = self._solver.solve(self._scene, self._title, progress, bounds, optimize)
            if bounds is not None or optimize:
                self._scene = outcome.scene()
        self._warn(outcome.warnings())
        return Results(outcome)
