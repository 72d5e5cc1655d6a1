"""Written from the manual of commit 9b88eca, and not to be edited to make it pass.

Run it in a copy of tests/releases/town.
"""

import pickle
import warnings

import numpy as np

import rfsim

simulator = rfsim.Simulator("scene.yaml", {"solver.max_depth": 2}, backend="cpu", threads=1)
before = simulator.solve()
assert before.path_gain.shape == (2, 10, 10)
assert before.links.gain_db.shape == (2, 2)
assert before.cfr().shape[-1] == 8
assert len(before.measurements.predicted_dbm) == 30

simulator.update({"transmitters.west.antenna.downtilt": 20, "transmitters.1.power": "10 W", "network.load": 0.5})
simulator.update({"map.center": [-10, 10], "geometry.0.material": "concrete"})
simulator.update({"transmitters.west.velocity": [3, 0, 0], "receivers.street.position.x": -21})
simulator.move_transmitter(0, [-30, 0, 530])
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
assert after.map.rsrp_dbm.shape == (10, 10) and not after.map.rsrp_dbm.flags.writeable
assert np.array_equal(pickle.loads(pickle.dumps(after)).cfr(), after.cfr())

try:
    simulator.update({"network.load": 0.9, "map.cell": -1})
except rfsim.InputError as error:
    assert isinstance(error, ValueError) and simulator.scene == scene
else:
    raise AssertionError("a negative cell was taken")

street = rfsim.Simulator(
    {
        "frequency": "3.5 GHz",
        "transmitters": [{"name": "mast", "position": np.array([0, -20, 2]), "antenna": {"pattern": "tr38901"}}],
        "receivers": [{"name": "stop", "position": [0, 20, 2]}],
        "solver": {"rays": 1e4},
    },
    backend="cpu",
)
street.set_receivers(np.array([[0.0, 20, 2], [0, 60, 2]]))
clear = street.solve()
assert np.isclose(clear.links.gain_db[0, 0] - clear.links.gain_db[0, 1], 20 * np.log10(2), atol=0.01)
assert np.allclose(clear.paths.delay_ns, np.array([40, 80]) / 0.299792458)
amplitudes, delays = clear.cir()
assert amplitudes.shape[0] == delays.shape[0] == 2

key = "transmitters.mast.antenna.azimuth"
paths = street.find_paths()
turned = [paths.evaluate({key: azimuth}).links.gain_db for azimuth in (29.5, 30.5)]
assert np.allclose(paths.jacobian([key], {key: 30})[key], turned[1] - turned[0], atol=0.01)

street.add_object("bus", box={"min": [-6, -1, 0], "max": [6, 1, 3]}, material="metal", velocity=[10, 0, 0])
assert "bus" in street.objects and not street.solve().links.line_of_sight.any()
assert street.solve(time=2.5).links.line_of_sight.all()
street.move_object("bus", offset=[15, 0, 0])
assert street.solve().links.line_of_sight.all()
street.remove_object("bus")
assert np.array_equal(street.solve().links.gain_db, clear.links.gain_db)

with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    fitted = simulator.calibrate({"walls": None, "tilt": (0, 1)})
assert all(warning.category is rfsim.SceneWarning for warning in caught)
assert [str(warning.message) for warning in caught] == fitted.warnings
simulator.update({"solver.rays": 1e4})
assert 0 <= simulator.scene["transmitters"][0]["antenna"]["downtilt"] <= 1
print("runs: a Python program from the manual")
