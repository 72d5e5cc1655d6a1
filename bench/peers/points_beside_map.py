"""Compares random outdoor cells of a scene's map with the mean of point receivers over them.

    python bench/peers/points_beside_map.py scene.yaml [--cells N] [--path-rays N] [options for rfsim]...

The scene needs one transmitter and a level map.
"""

import argparse
import csv
import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

SETS, POINTS_PER_SET = 8, 5
DB_PER_UNIT = 10 / np.log(10)


def sample_points(grid: dict[str, Any], cells: NDArray[np.intp], random: np.random.Generator) -> NDArray[np.float64]:
    """For each [row, column], independent sets that are each a shifted lattice: [point, xy]."""
    lattice = np.outer(np.arange(POINTS_PER_SET), [1, 2]) / POINTS_PER_SET
    inside = (lattice + random.random((len(cells), SETS, 1, 2))) % 1
    points: NDArray[np.float64] = grid["corner"] + (cells[:, None, None, ::-1] + inside) * grid["cell"]
    return points.reshape(-1, 2)


def solve_points(program: Path, scene: dict[str, Any], points: NDArray[np.float64], folder: Path) -> NDArray[Any]:
    """Linear gains."""
    rows = np.insert(points, 2, scene.pop("map")["height"], axis=1)
    np.savetxt(folder / "points.csv", rows, fmt="%.5f", delimiter=",", header="x,y,z", comments="")
    scene["receivers"] = {"file": "points.csv", "antenna": {"polarization": "VH"}}
    (folder / "points.yaml").write_text(json.dumps(scene))
    subprocess.run([program, folder / "points.yaml", "--out", folder / "points"], check=True, stdout=subprocess.DEVNULL)
    with (folder / "points/receivers.csv").open(newline="") as file:
        return np.array([10 ** (float(row["gain_db"] or "-inf") / 10) for row in csv.DictReader(file)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("scene", type=Path)
    parser.add_argument("--cells", type=int, default=400)
    parser.add_argument("--path-rays", type=float, default=1e7)
    parser.add_argument("--program", type=Path, default=Path(__file__).resolve().parents[2] / "build/rfsim")
    options, passed_on = parser.parse_known_args()

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        subprocess.run([options.program, options.scene.absolute(), "--out", folder / "map", *passed_on], check=True)
        summary = json.loads((folder / "map/summary.json").read_text())
        layers = ("path_gain", "path_gain_error_db", "line_of_sight", "indoor")
        gain, error_db, lit, indoor = (np.load(folder / f"map/{layer}.npy").squeeze() for layer in layers)
        random = np.random.default_rng(1)
        cells = random.permutation(np.argwhere((indoor == 0) & (gain > 0)))[: options.cells]
        summary["scene"]["solver"]["rays"] = options.path_rays
        gains = solve_points(options.program, summary["scene"], sample_points(summary["map"], cells, random), folder)

    chosen = tuple(cells.T)
    sets = gains.reshape(-1, SETS, POINTS_PER_SET).mean(axis=2)
    mean = np.maximum(sets.mean(axis=1), 1e-40)
    joint_error_db = np.hypot(DB_PER_UNIT * sets.std(axis=1, ddof=1) / np.sqrt(SETS) / mean, error_db[chosen])
    difference_db = 10 * np.log10(mean / gain[chosen])
    for label, part in (("In sight", lit[chosen] == 1), ("In shadow", lit[chosen] == 0)):
        if part.any():
            gap, error = np.abs(difference_db[part]), joint_error_db[part]
            print(
                f"{label}: {part.sum()} cells, points over map by {difference_db[part].mean():.3f} dB on average, "
                f"median gap {np.median(gap):.3f} dB, median error {np.median(error):.3f} dB, "
                f"{np.mean(gap < 3 * error):.0%} within three errors"
            )


if __name__ == "__main__":
    main()
