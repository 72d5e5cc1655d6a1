"""Scenes in, and changes to them."""

import functools
import json
import operator
import os
import threading
import warnings
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Literal, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._background import Steps
from ._found import Changes, Derivatives, FoundPaths, own_material_values
from ._results import Results, SceneWarning
from ._tensors import Device
from ._trace import Trace

Progress = Callable[[float], object]


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, complex):
        return [value.real, value.imag]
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


def _numbers(values: ArrayLike, what: str, shape: tuple[int, ...]) -> NDArray[np.float64]:
    """`shape` has -1 for any length but 0."""
    try:
        array = np.ascontiguousarray(values, np.float64)
    except (TypeError, ValueError) as error:
        raise _core.InputError(f"{what} must be numbers: {error}") from None
    if array.size == 0 or array.ndim != len(shape) or array.shape != tuple(n if n > 0 else len(array) for n in shape):
        wanted = " x ".join(str(n) if n > 0 else "N" for n in shape)
        raise _core.InputError(f"{what} must be {wanted} numbers, and has the shape {array.shape}")
    return array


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
        title = "scene" if isinstance(scene, Mapping) else Path(scene).name
        self._solver = _core.Solver(backend, threads, gpu, title)
        self._lock = threading.RLock()
        self._device = Device(self._solver.device(), self._lock)
        self._steps = Steps()
        self._warned: set[str] = set()
        self._prepared: _core.Scene | None = None
        assignments = _assignments(overrides or {})
        if isinstance(scene, Mapping):
            self._scene = self._steps.run(_core.Scene.parse, _as_yaml(scene), title, Path.cwd(), assignments)
        else:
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

    def set_receivers(
        self, positions: ArrayLike, velocities: ArrayLike | None = None, antenna: Mapping[str, object] | None = None
    ) -> None:
        """Replaces the receivers by N x 3 positions. They keep the first one's antenna, unless given one."""
        places = _numbers(positions, "positions", (-1, 3))
        speeds = None if velocities is None else _numbers(velocities, "velocities", places.shape)
        with self._lock:
            scene = self._scene
            if antenna is not None:
                scene = scene.changed(_assignments({"receivers": [{"position": places[0], "antenna": antenna}]}))
            self._scene = scene.with_receivers(places, speeds)

    @property
    def objects(self) -> dict[str, NDArray[np.float64]]:
        """By name, the lowest and the highest corner of each object as it stands."""
        return self._scene.object_bounds()

    def add_object(self, name: str, **keys: object) -> None:
        """Adds a `file`, a `box`, or `vertices` and `triangles`, with the other keys of an entry under `objects:`."""
        with self._lock:
            if self._scene.has_object(name):
                raise _core.InputError(f"there is an object named {name!r} already; remove it first")
            if not keys.keys() & {"file", "box", "vertices"}:
                raise _core.InputError("a new object needs a file, a box, or vertices and triangles")
            self.update({f"objects.{_as_yaml(name)}": keys})

    def move_object(
        self,
        name: str,
        offset: ArrayLike | None = None,
        *,
        position: ArrayLike | None = None,
        rotation: float | None = None,
        pitch: float | None = None,
        roll: float | None = None,
        velocity: ArrayLike | None = None,
    ) -> None:
        """Moves an object by `offset` from where it stands. The other arguments replace what it has.

        `position` is that of the middle of its bottom, and `rotation` is clockwise from how it was drawn.
        """
        given = {"offset": offset, "position": position, "velocity": velocity}
        by, to, speed = (None if value is None else _numbers(value, key, (3,)).tolist() for key, value in given.items())
        with self._lock:
            self._scene = self._scene.with_object_moved(name, by, to, speed, rotation, pitch, roll)

    def remove_object(self, name: str) -> None:
        with self._lock:
            self._scene = self._scene.without_object(name)

    def export_geometry(self, file: str | os.PathLike[str]) -> None:
        """Writes the geometry to a .glb file, which a scene can load in place of its geodata."""
        self._scene.export_geometry(Path(file))

    def solve(self, progress: Progress | None = None, *, time: float | None = None) -> Results:
        """Traces the scene. `progress` gets the share done, from 0 to 1; an exception from it stops the solve.

        After an update of antennas, powers or network settings, a map uses the last solve's traces where it can. With
        `time`, it is the scene after so many seconds of its velocities and routes; the simulator's own stays as it is.
        """
        return self._run(progress, None, time=time)

    def trace(self) -> Trace:
        """Begins a solve to take step by step, so that its map can be watched. It leaves out measurements and time."""
        with self._lock:
            self._prepare(self._scene)
            self._warn(self._solver.warnings(), 3)

            def finish(trace: _core.Trace) -> Results:
                outcome = self._solver.finish(trace)
                self._warn(outcome.warnings())
                return Results(outcome, self._device)

            return Trace(self._solver, self._lock, finish)

    def find_paths(self, progress: Progress | None = None, *, time: float | None = None) -> FoundPaths:
        """The first half of solving for the receivers, which can then be evaluated and differentiated many times."""
        with self._lock:
            scene = self._scene if time is None else self._scene.at(time)
            self._prepare(scene)
            self._warn(self._solver.warnings(), 3)
            paths = self._solver.find_paths(progress)
        # Reading it once takes in what was set from arrays, which each evaluation would otherwise do again.
        as_written = functools.cache(lambda: scene.changed([]))

        def evaluate(changes: Changes, keys: list[str]) -> Derivatives:
            with self._lock:
                own, others = own_material_values(changes or {}, keys)
                changed = as_written().changed(_assignments(others)) if others else scene
                if own:
                    changed = _core.with_material_values(changed, own)
                self._prepare(changed)
                gradients = self._solver.evaluate(paths, keys)
            self._warn(gradients.outcome.warnings())
            return Derivatives(gradients, keys, Results(gradients.outcome, self._device))

        return FoundPaths(paths, evaluate)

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

    def _warn(self, found: list[tuple[str, str, str, int]], depth: int = 4) -> None:
        for fields in found:
            if fields[0] not in self._warned:
                self._warned.add(fields[0])
                warnings.warn(SceneWarning(*fields), stacklevel=depth)

    def _prepare(self, scene: _core.Scene) -> None:
        if self._prepared is not scene:
            self._prepared = None
            self._steps.run(self._solver.prepare, scene)
            self._prepared = scene

    def _run(
        self, progress: Progress | None, bounds: list[str] | None, optimize: bool = False, time: float | None = None
    ) -> Results:
        with self._lock:
            self._prepare(self._scene if time is None else self._scene.at(time))
            self._warn(self._solver.warnings())
            outcome = self._solver.solve(progress, bounds, optimize)
            if bounds is not None or optimize:
                self._scene = outcome.scene()
                # What tracing finds now is news of another scene, even if it reads as before.
                self._warned &= {message for message, *_ in self._solver.warnings()}
        self._warn(outcome.warnings())
        return Results(outcome, self._device)
