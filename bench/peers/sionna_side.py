"""Solves one job with Sionna RT, for beside_sionna.py: sionna_side.py JOB.json RESULT.npy

A process of its own, because Mitsuba's variant cannot change once it is set. Prints its timings as JSON.
"""

import json
import os
import sys
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np


def find_llvm() -> None:
    """Dr.Jit aborts with LLVM 15, which it picks on Debian 12 unless it is told of a newer one."""
    for version in (19, 18, 17):
        for library in sorted(Path("/usr/lib").glob(f"*/libLLVM*{version}*")):
            os.environ.setdefault("DRJIT_LIBLLVM_PATH", str(library))


def import_sionna(backend: str) -> Any:
    find_llvm()
    import_module("mitsuba").set_variant(("cuda" if backend == "gpu" else "llvm") + "_ad_mono_polarized")
    return import_module("sionna.rt")


def make_scene(rt: Any, xml: str, frequency: float, transmitter: list[float], receivers: list[list[float]]) -> Any:
    scene = rt.load_scene(xml)
    scene.frequency = frequency
    scene.tx_array = scene.rx_array = rt.PlanarArray(num_rows=1, num_cols=1, pattern="iso", polarization="V")
    scene.add(rt.Transmitter("tx", position=transmitter))
    for number, position in enumerate(receivers):
        scene.add(rt.Receiver(f"rx{number}", position=position))
    return scene


def make_solver(rt: Any, drjit: Any, job: dict[str, Any]) -> Callable[[int], Any]:
    """A function of the seed that returns once the result is complete, still on the device."""
    scene = make_scene(rt, job["xml"], job["frequency"], job["transmitter"], job["receivers"])
    solver = rt.PathSolver() if job["receivers"] else rt.RadioMapSolver()
    settings = {"max_depth": job["depth"], "specular_reflection": True, "refraction": True, "diffuse_reflection": False}
    if job["diffuse_and_diffraction"]:
        settings |= {"diffuse_reflection": True, "diffraction": True, "edge_diffraction": True}

    def solve(seed: int) -> Any:
        if job["receivers"]:
            result = solver(scene, samples_per_src=job["rays"], seed=seed, **settings).a
        else:
            plane = {"center": [0, 0, job["height"]], "orientation": [0, 0, 0], "size": job["size"]}
            cell = [job["cell"]] * 2
            result = solver(scene, cell_size=cell, samples_per_tx=job["rays"], seed=seed, **plane, **settings).path_gain
        drjit.eval(result)
        drjit.sync_thread()
        return result

    return solve


def main() -> None:
    job = json.loads(Path(sys.argv[1]).read_text())
    rt = import_sionna(job["backend"])
    solve = make_solver(rt, import_module("drjit"), job)

    result = solve(1)  # Compiles the kernels for this ray count.
    times_ms = []
    for _ in range(job["repeats"]):
        start = time.perf_counter()
        result = solve(1)
        times_ms.append((time.perf_counter() - start) * 1e3)

    paths = 0
    if job["receivers"]:
        power = (result[0].numpy() ** 2 + result[1].numpy() ** 2).reshape(len(job["receivers"]), -1)
        paths = int(np.count_nonzero(power))
        np.save(sys.argv[2], power.sum(axis=1))
    else:
        np.save(sys.argv[2], result.numpy()[0])
    if job["further_runs"]:
        further = sum(solve(2 + run).numpy()[0].astype(float) for run in range(job["further_runs"]))
        np.save(Path(sys.argv[2]).with_name("further.npy"), further / job["further_runs"])
    print(json.dumps({"times_ms": times_ms, "paths": paths, "version": rt.__version__}))


if __name__ == "__main__":
    main()
