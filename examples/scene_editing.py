"""Adds, moves, repaints and removes objects, and watches one link. The town is prepared once.

python examples/scene_editing.py
"""

from collections.abc import Iterator

import numpy as np

import rfsim

SCENE = {
    "frequency": "28 GHz",
    "geometry": [
        {"ground": {"size": 200}, "material": "concrete"},
        {"box": {"min": [-5, -10, 0], "max": [5, 10, 20]}, "material": "concrete", "name": "tower"},
    ],
    "materials": {"concrete": {"thickness": 0.4}},
    "transmitters": [{"position": [-30, 0, 6]}],
    "receivers": [[30, 0, 6]],
    "solver": {"rays": 2e5},
}


def edits() -> Iterator[tuple[str, float]]:
    simulator = rfsim.Simulator(SCENE)

    def gain_db() -> float:
        return float(simulator.solve().links.gain_db[0, 0])

    yield "behind the tower", gain_db()

    corners = np.array([[-4, 0, 0], [4, 0, 0], [4, 0, 4], [-4, 0, 4]])
    simulator.add_object(
        "sign", vertices=corners, triangles=[[0, 1, 2], [0, 2, 3]], material="metal", position=[0, 25, 4]
    )
    yield "with a metal sign across the street", gain_db()

    simulator.update({"objects.sign.material": "wood"})
    yield "with a wooden one", gain_db()

    simulator.move_object("sign", rotation=30)
    yield "with that turned away", gain_db()

    simulator.remove_object("sign")
    simulator.move_object("tower", offset=[0, 15, 0])
    yield "with the tower moved aside", gain_db()

    simulator.remove_object("tower")
    yield "without it", gain_db()


if __name__ == "__main__":
    for state, level_db in edits():
        print(f"{level_db:7.1f} dB {state}")
