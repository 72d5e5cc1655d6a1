#!/usr/bin/env python3
"""Times a step of a moving scene and a step of a gradient descent in Munich, in rfsim and in Sionna RT.

Needs the rfsim package and `pip install sionna-rt==2.2.0`. Exit status 1 means that the two programs' results disagreed
where their physics is the same. A missed target is only reported.
"""

import argparse
import itertools
import statistics
import sys
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sionna_side import import_sionna, make_scene

import rfsim

MAST = [8.5, 21.0, 27.0]
STEP_S, SYMBOLS, SYMBOL_RATE_HZ = 0.05, 14, 28e3
MATERIALS = ["marble", "brick", "concrete", "wood"]
KEYS = [f"materials.{name}.{key}" for name in MATERIALS for key in ("permittivity", "conductivity")]
START = [5.0, 0.05] * len(MATERIALS)
# Added to each link's gain, so that the loss ignores deep shadows, where the two programs find different paths.
FLOOR = 1e-10
Array = NDArray[Any]
Step = Callable[[], Array]


@dataclass(frozen=True)
class Physics:
    name: str
    ours: dict[str, Any]
    theirs: dict[str, Any]


MIRRORS = {"rays": 1e6, "diffraction": False, "over_roof": False}
EDGES = {"max_depth": 5, "diffraction": True, "edge_diffraction": True}
JOBS = [
    Physics("defaults, against diffraction", {}, EDGES),
    Physics("both programs' defaults", {}, {}),
    Physics("reflection and transmission", MIRRORS, {"max_depth": 5}),
    Physics("with diffraction, 1e6 rays each", {"rays": 1e6}, EDGES),
]
# Deeper, Sionna RT misses many paths.
COMPLETE = Physics("two interactions", MIRRORS | {"max_depth": 2}, {"max_depth": 2})


def median_ms(step: Callable[[], object], repeats: int) -> float:
    """After two steps that compile and allocate."""
    times = []
    for _ in range(repeats + 2):
        start = time.perf_counter()
        step()
        times.append(1e3 * (time.perf_counter() - start))
    return statistics.median(times[2:])


class Ours:
    def __init__(self, folder: Path, backend: str) -> None:
        self.car, self.munich, self.backend = folder / "low_poly_car.ply", folder / "munich/munich.xml", backend
        self.scene = {
            "frequency": 3.5e9,
            "geometry": [{"file": self.munich}],
            "transmitters": [{"position": MAST}],
        }

    def open(self, receivers: object, solver: dict[str, Any], **more: object) -> rfsim.Simulator:
        scene = self.scene | {"receivers": receivers, "solver": solver} | more
        return rfsim.Simulator(scene, backend="cpu" if self.backend == "cpu" else "gpu")

    def outdoor_places(self, count: int, radius_m: float, seed: int) -> Array:
        drop = {"random": {"count": count, "radius": radius_m, "seed": seed}}
        return self.open(drop, {"rays": 1, "max_depth": 0}).solve().links.receiver_positions

    def with_cars(self, receivers: Array, cars: Array, velocities: Array, solver: dict[str, Any]) -> rfsim.Simulator:
        simulator = self.open(receivers, solver)
        for i, (place, velocity) in enumerate(zip(cars, velocities, strict=True)):
            simulator.add_object(f"car{i}", file=self.car, material="metal", position=place, velocity=velocity)
        return simulator

    def time_step(self, receivers: Array, cars: Array, velocities: Array, physics: Physics) -> Step:
        simulator = self.with_cars(receivers, cars, velocities, physics.ours)
        # Sionna RT's responses hold every path.
        simulator.update({"channel.max_paths": simulator.solve().links.paths.max()})

        def step() -> Array:
            for i, velocity in enumerate(velocities):
                simulator.move_object(f"car{i}", offset=velocity * STEP_S)
            amplitudes: Array = simulator.solve().cir(sampling_frequency=SYMBOL_RATE_HZ, num_time_steps=SYMBOLS)[0]
            return amplitudes

        return step

    def gradient_step(self, receivers: Array, physics: Physics, traces: bool) -> Step:
        """Of the mean gain in dB. With `traces`, each step also finds the paths."""
        simulator = self.open(receivers, physics.ours)
        found, turns = simulator.find_paths(), itertools.count()

        def step() -> Array:
            values = dict(zip(KEYS, np.array(START) * (1 + 1e-4 * next(turns)), strict=True))
            derivatives = (simulator.find_paths() if traces else found).differentiate(KEYS, values)
            gains = 10 ** (derivatives.results.links.gain_db / 10)
            return np.array(list(derivatives.gradient(gains / (gains + FLOOR) / gains.size).values()))

        return step


class Theirs:
    def __init__(self, backend: str) -> None:
        self.rt = import_sionna(backend)
        self.mi, self.dr = import_module("mitsuba"), import_module("drjit")
        self.folder = Path(self.rt.scene.munich).parents[1]

    def open(self, receivers: Array) -> Any:
        return make_scene(self.rt, self.rt.scene.munich, 3.5e9, MAST, receivers.tolist())

    def time_step(self, receivers: Array, cars: Array, velocities: Array, physics: Physics) -> Step:
        scene, solver = self.open(receivers), self.rt.PathSolver()
        metal = self.rt.ITURadioMaterial("car", "metal", thickness=0.1)
        file = str(self.folder / "low_poly_car.ply")
        objects = [self.rt.SceneObject(fname=file, name=f"car{i}", radio_material=metal) for i in range(len(cars))]
        scene.edit(add=objects)
        middles = cars + np.array([0, 0, float(objects[0].mi_mesh.bbox().extents()[2]) / 2])
        for car, velocity in zip(objects, velocities.tolist(), strict=True):
            car.velocity = velocity

        def step() -> Array:
            middles[:] += velocities * STEP_S
            for car, middle in zip(objects, middles.tolist(), strict=True):
                car.position = middle
            paths = solver(scene, **physics.theirs)
            amplitudes, _ = paths.cir(sampling_frequency=SYMBOL_RATE_HZ, num_time_steps=SYMBOLS, out_type="numpy")
            return np.asarray(amplitudes)

        return step

    def gradient_step(self, receivers: Array, physics: Physics, counts: Callable[[Array], Array] | None = None) -> Step:
        """Sionna RT cannot evaluate paths again, so each step traces. `counts` picks links by their gains."""
        scene, solver, turns = self.open(receivers), self.rt.PathSolver(), itertools.count()
        solver.loop_mode = "evaluated"
        materials = {name: self.rt.RadioMaterial(f"learned_{name}", thickness=0.1) for name in MATERIALS}
        for each in scene.objects.values():
            each.radio_material = materials.get(each.radio_material.itu_type, each.radio_material)

        def step() -> Array:
            scale = 1 + 1e-4 * next(turns)
            values = [self.dr.opaque(self.mi.Float, value * scale) for value in START]
            self.dr.enable_grad(*values)
            for material, permittivity, conductivity in zip(materials.values(), values[::2], values[1::2], strict=True):
                material.relative_permittivity, material.conductivity = permittivity, conductivity
            real, imaginary = solver(scene, **physics.theirs).a
            gains = self.dr.sum(real * real + imaginary * imaginary, axis=-1)
            levels = self.dr.log(gains.array + FLOOR) * float(10 / np.log(10))
            if counts is not None:
                levels = levels * self.mi.Float(counts(gains.numpy().ravel()).astype(np.float32))
            self.dr.backward(self.dr.mean(levels))
            return np.array([self.dr.grad(value).numpy()[0] for value in values])

        return step


def report(job: str, ours_ms: float, theirs_ms: float, target: float) -> None:
    ratio = theirs_ms / ours_ms
    verdict = "met" if ratio >= target else "MISSED"
    print(f"{job:52}{ours_ms:9.1f} ms {theirs_ms:9.1f} ms {ratio:7.1f}x  {target:g}x {verdict}", flush=True)


def time_moves(ours: Ours, receivers: Array, cars: Array, velocities: Array, repeats: int) -> None:
    """What a move adds to a solve that has next to nothing to do, and that has every structure uploaded."""
    simulator = ours.with_cars(receivers[:1], cars, velocities, {"rays": 1, "receiver_rays": 1, "max_depth": 1})
    buildings = (name for name in simulator.objects if name.endswith("marble"))
    building = next(buildings)

    def after_moving(name: str) -> None:
        simulator.move_object(name, offset=[0.1, 0, 0])
        simulator.solve()

    still_ms = median_ms(simulator.solve, 5 * repeats)
    print(f"Moving one car of 20: {median_ms(lambda: after_moving('car0'), 5 * repeats) - still_ms:.2f} ms (target 5)")
    print(f"Moving a building again: {median_ms(lambda: after_moving(building), 5 * repeats) - still_ms:.2f} ms")
    print(
        f"Moving one for the first time: {median_ms(lambda: after_moving(next(buildings)), repeats) - still_ms:.1f} ms"
    )


def time_parameters(ours: Ours, receivers: Array, repeats: int) -> None:
    geometry = [{"file": ours.munich, "own_materials": True}]
    simulator = ours.open(receivers, {}, geometry=geometry)
    names = [name for name in simulator.scene["materials"] if "|" in name]
    every = [f'materials."{name}".{key}' for name in names for key in ("permittivity", "conductivity")]
    found = simulator.find_paths()
    print(f"Evaluating {len(found)} found paths: {median_ms(found.evaluate, repeats):.1f} ms")
    plain, turns = ours.open(receivers, {}).find_paths(), itertools.count()

    def step(paths: rfsim.FoundPaths, keys: list[str]) -> None:
        values = np.resize(START, len(keys)) * (1 + 1e-4 * next(turns))
        paths.differentiate(keys, dict(zip(keys, values.tolist(), strict=True))).gradient(1)

    for paths, keys in ((plain, KEYS), (found, every)):
        print(f"  a gradient step by {len(keys)} parameters: {median_ms(partial(step, paths, keys), repeats):.1f} ms")


def compare_gradients(ours: Ours, theirs: Theirs, receivers: Array) -> tuple[float, float]:
    """The share of links with equal gains, and the gap on those. Sionna RT misses other paths in each run."""
    derivatives = (
        ours.open(receivers, COMPLETE.ours).find_paths().differentiate(KEYS, dict(zip(KEYS, START, strict=True)))
    )
    gains = 10 ** (derivatives.results.links.gain_db.ravel() / 10)
    alike = np.zeros(len(gains), bool)

    def pick(their_gains: Array) -> Array:
        alike[:] = np.isclose(their_gains, gains, rtol=1e-3, atol=1e-3 * FLOOR)
        return alike

    other = theirs.gradient_step(receivers, COMPLETE, pick)() * START
    own = np.array(list(derivatives.gradient(alike * gains / (gains + FLOOR) / gains.size).values())) * START
    return float(alike.mean()), float(np.linalg.norm(own - other) / np.linalg.norm(other))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backend", choices=["gpu", "cpu"], default="gpu")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--scale", type=float, default=1, help="of the number of receivers")
    options = parser.parse_args()
    warnings.simplefilter("ignore", rfsim.SceneWarning)
    theirs = Theirs(options.backend)
    ours = Ours(theirs.folder, options.backend)
    many = ours.outdoor_places(round(1000 * options.scale), 250, 0)
    few = many[: len(many) // 10]
    cars = ours.outdoor_places(20, 120, 1) * [1, 1, 0.1]
    velocities = np.outer(np.resize([10.0, -10.0], 20), [1, 0, 0])

    time_moves(ours, few, cars, velocities, options.repeats)
    time_parameters(ours, many, options.repeats)
    print(f"{'':52}{'rfsim':>12} {'Sionna RT':>12}    ratio  target")
    repeats = options.repeats
    for physics in JOBS:
        ours_ms, theirs_ms = (
            median_ms(side.time_step(few, cars, velocities, physics), repeats) for side in (ours, theirs)
        )
        report(f"Time step, {physics.name}", ours_ms, theirs_ms, 20)
    for physics in JOBS:
        theirs_ms = median_ms(theirs.gradient_step(many, physics), repeats)
        for job, traces in ((f"Gradient step, {physics.name}", False), ("  finding the paths each time too", True)):
            report(job, median_ms(ours.gradient_step(many, physics, traces), repeats), theirs_ms, 10)

    # The sum over paths, after the last symbol, depends on their delays and Doppler shifts too.
    own, other = (
        side.time_step(few, cars, velocities, COMPLETE)()[..., -1].sum(axis=-1).ravel() for side in (ours, theirs)
    )
    reached = np.abs(own) ** 2 > FLOOR
    channel_gap = np.median(np.abs(other[reached] / own[reached] - 1))
    alike, gradient_gap = compare_gradients(ours, theirs, many)
    print(f"With {COMPLETE.name}, channels differ by a median {channel_gap:.2%}")
    print(f"Gains agree at {alike:.0%} of the receivers, and gradients there differ by {gradient_gap:.2%}")
    return 0 if channel_gap < 0.01 and gradient_gap < 0.01 and alike > 0.8 else 1


if __name__ == "__main__":
    sys.exit(main())
