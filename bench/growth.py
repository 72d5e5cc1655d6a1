"""Times jobs at one size and at ten times that. Fails if any takes 15 times as long or more."""

import argparse
import json
import math
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

Scene = dict[str, Any]
MOST_GROWTH = 15
SITE_SPACING_M = 500


def network(sites: int, columns: int) -> Scene:
    """Three-sector sites in rows on open ground, with a map of the area that they serve."""
    rows = sites // columns
    transmitters = [
        {
            "position": [SITE_SPACING_M * (column - columns // 2), SITE_SPACING_M * (row - rows // 2), 35],
            "power": 44,
            "antenna": {"pattern": "sector", "azimuth": azimuth, "downtilt": 4},
        }
        for row in range(rows)
        for column in range(columns)
        for azimuth in (0, 120, 240)
    ]
    size = [SITE_SPACING_M * columns, SITE_SPACING_M * rows]
    corner = [-SITE_SPACING_M * (count // 2 + 0.5) for count in (columns, rows)]
    area = {"corner": corner, "size": size, "cell": 50, "per_transmitter": False}
    return {
        "frequency": "3.5 GHz",
        "prediction": "expected",
        "geometry": [{"ground": True}],
        "transmitters": transmitters,
        "map": area,
    }


def choose_sites(scale: int, _folder: Path) -> tuple[Scene, list[str]]:
    scene = network(10 * scale, 5 if scale == 1 else 10)
    return scene | {"solver": {"rays": 1000}, "optimize": {"sites": 5 * scale}}, ["--optimize"]


def check_network(scale: int, _folder: Path) -> tuple[Scene, list[str]]:
    return network(300 * scale, 20 if scale == 1 else 60), ["--check"]


def calibrate_materials(scale: int, folder: Path) -> tuple[Scene, list[str]]:
    """Each building has a material of its own, and the drive test grows with the town."""
    blocks = [4, 4] if scale == 1 else [16, 10]
    dice, rows = random.Random(1), ["x,y,rsrp"]
    for _ in range(60 * scale):
        street = dice.randrange(2)
        place = [dice.uniform(-50 * count, 50 * count) for count in blocks]
        place[street] = 100 * round(place[street] / 100) + dice.uniform(-6, 6)
        level = -30 - 32 * math.log10(math.hypot(*place, 70)) + dice.gauss(0, 4)
        rows.append(f"{place[0]:.1f},{place[1]:.1f},{level:.1f}")
    (folder / "drive.csv").write_text("\n".join(rows))
    scene = {
        "frequency": "3.5 GHz",
        "geometry": [{"city": {"blocks": blocks}, "own_materials": True}],
        "transmitters": [{"position": [0, 0, 70], "power": 15}],
        "measurements": {"file": "drive.csv", "height": 1.5},
        "solver": {"rays": 1e4, "max_depth": 2, "receiver_rays": 32},
    }
    return scene, ["--calibrate", "--fit", "permittivity=1:30", "--fit", "conductivity=0:10"]


Job = Callable[[int, Path], tuple[Scene, list[str]]]
JOBS: dict[str, Job] = {job.__name__: job for job in (calibrate_materials, choose_sites, check_network)}


def seconds(program: Path, job: Job, scale: int, repeats: int) -> float:
    """The least of some whole runs on the CPU."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        scene, words = job(scale, folder)
        (folder / "scene.yaml").write_text(json.dumps(scene))
        times = []
        for _ in range(repeats):
            start = time.perf_counter()
            done = subprocess.run([program, "scene.yaml", "--backend", "cpu", *words], cwd=folder, capture_output=True)
            times.append(time.perf_counter() - start)
            if done.returncode != 0:
                sys.exit(done.stderr.decode())
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=Path(__file__).parents[1] / "build/rfsim")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", choices=JOBS, action="append")
    options = parser.parse_args()
    worst = 0.0
    for name in options.only or JOBS:
        small, large = (seconds(options.program.resolve(), JOBS[name], scale, options.repeats) for scale in (1, 10))
        print(f"{name:<22}{small:8.2f} s{large:8.2f} s{large / small:7.1f} times", flush=True)
        worst = max(worst, large / small)
    if worst >= MOST_GROWTH:
        sys.exit(f"a job grew {worst:.0f} times, and the limit is {MOST_GROWTH}")


if __name__ == "__main__":
    main()
