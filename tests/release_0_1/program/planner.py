"""Run it in a copy of ../town."""

import warnings

import numpy as np

import rfsim

simulator = rfsim.Simulator("scene.yaml", {"solver.max_depth": 2}, backend="cpu", threads=1)
before = simulator.solve()
assert before.path_gain.shape == (2, 10, 10)
assert before.links.gain_db.shape == (2, 2)
assert before.cfr().shape[-1] == 8
assert len(before.measurements.predicted_dbm) == 30

# Each of these keys is in `simulator.scene`, though not in the file as it was written.
simulator.update({"transmitters.west.antenna.downtilt": 20, "transmitters.1.power": "10 W", "network.load": 0.5})
simulator.update({"transmitters.west.position.2": 530, "map.corner": [-60, -50], "geometry.0.material": "concrete"})
simulator.update({"map.corner.1": -40, "transmitters.west.velocity.0": 3, "receivers.street.position.0": -21})
simulator.move_transmitter("east", {"x": 45, "y": 25, "height": 15})
simulator.set_material("concrete", thickness=0.3)
scene = simulator.scene
assert scene["transmitters"][0]["position"] == [-30, 0, 530]
assert scene["transmitters"][0]["velocity"] == [3, 0, 0]
assert scene["transmitters"][1]["power"] == 40
assert scene["receivers"][0]["position"][:2] == [-21, 15]
assert scene["materials"]["concrete"]["thickness"] == 0.3

after = simulator.solve(lambda share: None)
assert after.map.extent == (-60, 40, -40, 60)
assert np.array_equal(rfsim.Simulator(scene, backend="cpu").solve().path_gain, after.path_gain)
assert "summary.json" in [file.name for file in after.save("saved_by_python")]

with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    fitted = simulator.calibrate({"walls": None, "tilt": (0, 1)})
assert all(warning.category is rfsim.SceneWarning for warning in caught)
assert [str(warning.message) for warning in caught] == fitted.warnings
simulator.update({"solver.rays": 1e4})
assert 0 <= simulator.scene["transmitters"][0]["antenna"]["downtilt"] <= 1
print("runs: a Python program for release 0.1")
