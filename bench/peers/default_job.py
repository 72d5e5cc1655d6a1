#!/usr/bin/env python3
"""Times the job that users run, with every mechanism on, until its map is as accurate as the targets ask.

Accuracy is over outdoor cells above -150 dB, against a converged map that is itself checked against point receivers.
Needs `pip install sionna-rt==2.2.0`, whose Munich is the scene. A missed target is only reported.
"""

import argparse
import json
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from programs import Array, Job, Programs, Solved, find_munich

ROOF = (8.5, 21, 27)
FLOOR = 1e-15
FACADES = {"buildings.model": "facade"}


@dataclass(frozen=True)
class Area:
    scene: Path
    corner: tuple[float, float]
    size: tuple[float, float]
    cell: float


def gaps_db(gain: Array, truth: Array) -> Array:
    return np.asarray(10 * np.log10(np.maximum(gain, 1e-30).astype(float) / np.maximum(truth, 1e-30)))


def share_within(gaps: Array, limit_db: float | Array) -> float:
    return float(np.mean(np.abs(gaps) < limit_db))


def outcome(met: bool) -> str:
    return "met" if met else "missed"


class Benchmark:
    def __init__(self, programs: Programs, options: argparse.Namespace) -> None:
        self.programs, self.options = programs, options
        scene = {"frequency": 3.5e9, "geometry": [{"file": options.munich}], "transmitters": [{"position": ROOF}]}
        self.munich = Area(programs.folder_with("scene.yaml", scene) / "scene.yaml", (-500, -400), (1000, 800), 5)

    def solve(self, scene: Path, keys: dict[str, Any], repeats: int | None = None, backend: str = "") -> Solved:
        words = [word for key, value in keys.items() for word in ("--set", f"{key}={json.dumps(value)}")]
        return self.programs.time_scene(scene, backend or self.options.backend, repeats, *words)

    def rays(self, rays: float) -> dict[str, Any]:
        return {"solver.rays": round(rays * self.options.scale)}

    def map(self, area: Area, keys: dict[str, Any], repeats: int | None = None, backend: str = "") -> Solved:
        grid = {"corner": area.corner, "size": area.size, "cell": area.cell}
        return self.solve(area.scene, {"map": grid} | keys, repeats, backend)

    def converged(self, area: Area, rays: float, keys: dict[str, Any]) -> Solved:
        """Without any step that has a bias."""
        return self.map(area, keys | self.rays(rays) | {"solver.smoothing": 0, "solver.seed": 1000}, 0)

    def points(self, area: Area, cells: Array, across: int, keys: dict[str, Any]) -> Array:
        """The mean over `across` squared receivers in each of some cells, given as (row, column)."""
        steps = (np.arange(across) + 0.5) / across
        rows = [
            f"{area.corner[0] + (column + u) * area.cell},{area.corner[1] + (row + v) * area.cell},1.5"
            for row, column in cells
            for u in steps
            for v in steps
        ]
        file = self.programs.work / "points.csv"
        file.write_text("\n".join(["x,y,height", *rows, ""]))
        receivers = {"receivers": {"file": str(file), "antenna": {"polarization": "VH"}}}
        effort = self.rays(3e8) | {"solver.receiver_rays": max(round(131_072 * self.options.scale), 512)}
        return np.asarray(
            self.solve(area.scene, keys | receivers | effort, 0).gain.reshape(len(cells), -1).mean(axis=1)
        )

    def check_against_points(self, area: Area, truth: Solved, keys: dict[str, Any]) -> None:
        shadowed = (truth.extra["indoor"] == 0) & (truth.extra["line_of_sight"][0] == 0) & (truth.gain > FLOOR)
        cells = np.random.default_rng(0).choice(np.argwhere(shadowed), 300, replace=False)
        gaps = gaps_db(truth.gain[tuple(cells.T)], self.points(area, cells, 2 if area.cell <= 1 else 3, keys))
        print(
            f"  The converged map over point receivers, in 300 shadowed cells: a median {np.median(gaps):+.2f} dB; "
            f"{share_within(gaps, 1):.0%} within 1 dB, {share_within(gaps, 3):.0%} within 3 dB"
        )

    def ladder(
        self, area: Area, truth: Array, counts: Sequence[float], keys: dict[str, Any], backend: str = ""
    ) -> list[tuple[float, float]]:
        """Prints and returns the time and the share within 1 dB, for each number of rays; 0 leaves it to rfsim."""
        steps = []
        for rays in counts:
            solved = self.map(area, keys | (self.rays(rays) if rays else {}), 0 if backend else None, backend)
            cells = (solved.extra["indoor"] == 0) & (truth > FLOOR)
            shadowed = cells & (solved.extra["line_of_sight"][0] == 0)
            gaps, errors = gaps_db(solved.gain, truth), solved.extra["error"][0]
            steps.append((solved.ms, share_within(gaps[cells], 1)))
            print(
                f"  {solved.facts['rays']:8.1e} rays{'' if rays else ' (default)':10}{solved.ms:9.1f} ms  "
                f"{steps[-1][1]:.1%} within 1 dB, {share_within(gaps[cells], 3):.1%} within 3 dB; of shadowed cells "
                f"{share_within(gaps[shadowed], 2 * errors[shadowed]):.1%} within two errors",
                flush=True,
            )
        return steps

    @cached_property
    def fine_truth(self) -> Solved:
        return self.converged(replace(self.munich, cell=1), 1e10, {})

    @cached_property
    def coarse_truth(self) -> Array:
        return np.asarray(self.fine_truth.gain.reshape(160, 5, 200, 5).mean(axis=(1, 3)))

    def munich_5m(self) -> None:
        steps = self.ladder(self.munich, self.coarse_truth, (2e6, 1e7, 5e7, 1e8, 0), {})
        print(f"  84% in 115 ms: {outcome(any(ms <= 115 and share >= 0.84 for ms, share in steps))}")

    def munich_1m(self) -> None:
        area = replace(self.munich, cell=1)
        self.check_against_points(area, self.fine_truth, {})
        steps = self.ladder(area, self.fine_truth.gain, (3e6, 3.2e7, 5e7, 0), {})
        print(f"  67% in 95 ms: {outcome(any(ms <= 95 and share >= 0.67 for ms, share in steps))}")

    def facades(self) -> None:
        truth = self.converged(self.munich, 4e9, FACADES)
        self.check_against_points(self.munich, truth, FACADES)
        self.ladder(self.munich, truth.gain, (2e6, 5e7, 2e8, 0), FACADES)

    def cpu(self) -> None:
        self.ladder(self.munich, self.coarse_truth, (1e7, 5e7), {}, "cpu")

    def london(self) -> None:
        if not self.options.london:
            print("  Skipped: give --london")
            return
        area = Area(self.options.london.resolve(), (-600, -600), (4000, 2600), 10)
        solved = self.map(area, self.rays(2e8))
        row, column = np.indices(solved.gain.shape)
        distance = np.hypot(area.corner[0] + (column + 0.5) * area.cell, area.corner[1] + (row + 0.5) * area.cell)
        far = (solved.extra["indoor"] == 0) & (distance > 2000) & (distance < 3600)
        cells = np.random.default_rng(0).choice(np.argwhere(far), 500, replace=False)
        points = self.points(area, cells, 3, {})
        gaps = gaps_db(solved.gain[tuple(cells.T)], points)
        for name, chosen in (("all", gaps), ("above -150 dB", gaps[points > FLOOR])):
            median, share = float(np.median(np.abs(chosen))), share_within(chosen, 3)
            print(f"  {len(chosen)} far cells, {name}: a median gap of {median:.2f} dB, {share:.0%} within 3 dB")
        met = median < 1 and share >= 0.8 and solved.ms < 1000
        print(f"  {solved.ms:.0f} ms; under 1 dB and 80% from 2 to 3.6 km in 1 s: {outcome(met)}")

    def paths(self) -> None:
        receivers = {"receivers": {"random": {"count": 1000, "radius": 250}}}
        solved = self.solve(self.munich.scene, receivers | self.rays(1e6))
        ms = float(np.median(solved.facts["solve_ms"]))
        print(f"  {solved.facts['paths']} paths to 1,000 receivers in {ms:.1f} ms; 50 ms: {outcome(ms <= 50)}")
        truth = self.solve(self.munich.scene, receivers | self.rays(2e8) | {"solver.receiver_rays": 100_000}, 0)
        gaps = gaps_db(solved.gain, truth.gain)
        print(f"  {share_within(gaps, np.maximum(2 * solved.extra['error'][0], 0.1)):.0%} within two errors or 0.1 dB")

    def roofs(self) -> None:
        keys = self.rays(1e8) | {f"solver.{name}": False for name in ("reflection", "transmission", "diffraction")}
        with_, without = (
            self.map(replace(self.munich, cell=1), keys | {"solver.over_roof": on}) for on in (True, False)
        )
        print(f"  The paths over roofs of 1 m cells take {with_.ms - without.ms:.1f} ms")

    def sionna(self) -> None:
        """Its share is against the mean of further runs of its own."""
        job = Job(0, ROOF, self.options.munich, backend=self.options.backend, cell=5, diffuse_and_diffraction=True)
        most = self.programs.sionna(replace(job, rays=round(2e8 * self.options.scale)), 1, further=40)
        fewer = [self.programs.sionna(replace(job, rays=round(rays * self.options.scale)), 1) for rays in (1e7, 5e7)]
        truth = most.extra["further"]
        cells = (self.map(self.munich, self.rays(1e6), 0).extra["indoor"] == 0) & (truth > FLOOR)
        for rays, solved in zip((1e7, 5e7, 2e8), (*fewer, most), strict=True):
            share = share_within(gaps_db(solved.gain, truth)[cells], 1)
            print(f"  {rays:8.1e} rays{solved.ms:19.1f} ms  {share:.1%} within 1 dB")
        print(f"  Its converged map has {cells.sum()} such cells")


# The methods of Benchmark that print a part.
PARTS = ("munich_5m", "munich_1m", "facades", "london", "paths", "roofs", "cpu", "sionna")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; default: all")
    parser.add_argument("--build", type=Path, default=Path("build"), help="the folder with rfsim_time")
    parser.add_argument("--backend", choices=("gpu", "cpu"), default="gpu")
    parser.add_argument("--london", type=Path, help="a scene of London without a map, with its mast at the origin")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the rays, to try the benchmark out")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no part named {', '.join(sorted(unknown))}; choose from {', '.join(PARTS)}")
    options.munich = find_munich(parser, options.build)
    with tempfile.TemporaryDirectory(prefix="rfsim-default-") as work:
        programs = Programs(options.build.resolve(), Path(work), 3)
        benchmark = Benchmark(programs, options)
        for name in options.parts or PARTS:
            print(name, flush=True)
            getattr(benchmark, name)()
    print("; ".join(f"{name}: {version}" for name, version in programs.versions.items()))


if __name__ == "__main__":
    main()
