"""From the maps of three arrays to a data set of channels.

    python examples/radio_maps.py [FOLDER]

It compares coverage before and after a beam is steered, draws users from one cell, and saves their channels beside the
maps and the buildings' heights. `deepmimo.load("town")` opens the default folder.
"""

import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import rfsim

PANEL = {"pattern": "tr38901", "polarization": "cross", "array": {"rows": 4, "cols": 2, "row_spacing": 0.8}}
MASTS = {"west": [-95, 0, 25], "east": [95, 0, 25], "north": [0, 95, 25]}
SCENE = {
    "frequency": "3.5 GHz",
    "geometry": [{"city": {"blocks": [2, 2]}}],
    "transmitters": [
        {"name": name, "position": place, "power": 23, "antenna": PANEL | {"look_at": [0, 0, 1.5]}}
        for name, place in MASTS.items()
    ],
    "map": {"cell": 7, "building_height": True},
    "solver": {"rays": 2e6},
}


def share_with_sinr(coverage: rfsim.Map, least_db: float) -> float:
    return float(np.mean(coverage.sinr_db[~coverage.indoor] >= least_db))


def users_of(coverage: rfsim.Map, server: int, count: int, least_sinr_db: float) -> NDArray[np.float64]:
    """The middles of outdoor cells that a transmitter serves well."""
    cells = np.argwhere((coverage.best_server == server) & (coverage.sinr_db >= least_sinr_db) & ~coverage.indoor)
    rows, columns = np.random.default_rng(0).choice(cells, count, replace=False).T
    west, east, south, north = coverage.extent
    height, width = coverage.indoor.shape
    x, y = west + (columns + 0.5) * (east - west) / width, south + (rows + 0.5) * (north - south) / height
    return np.column_stack([x, y, np.full(count, 1.5)])


def make_data_set(folder: Path) -> rfsim.Results:
    simulator = rfsim.Simulator(SCENE)
    print(f"{share_with_sinr(simulator.solve().map, 5):.0%} of the streets have 5 dB of SINR")
    simulator.update({"transmitters.*.antenna.steering": {"downtilt": 8}})
    coverage = simulator.solve().map
    print(f"{share_with_sinr(coverage, 5):.0%} with the beams 8 degrees lower")

    simulator.set_receivers(users_of(coverage, 0, 10, 5), antenna={"polarization": "VH"})
    simulator.update({"channel": {"subcarriers": 64}})
    results = simulator.solve()
    print(
        f"Channels of the shape {results.cfr().shape}, and {len(results.save(folder, deepmimo=True))} files in {folder}"
    )
    return results


if __name__ == "__main__":
    make_data_set(Path(sys.argv[1] if sys.argv[1:] else "deepmimo_scenarios/town"))
