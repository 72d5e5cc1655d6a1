"""Objects and time in scene files."""

import numpy as np
import pytest
from conftest import ROOT

WAVELENGTH = 299792458 / 3.5e9
MITSUBA = """<scene version="2.1.0">
<bsdf type="itu-radio-material" id="steel"><string name="type" value="metal"/></bsdf>
<shape type="cube" id="mesh-car"><transform name="to_world"><scale value="2"/><translate x="22"/></transform>
<ref id="steel"/></shape>
<shape type="cube" id="mesh-kiosk"><transform name="to_world"><scale value="2"/><translate x="-12"/></transform>
<ref id="steel"/></shape>
</scene>"""
RADAR = {
    "frequency": "3.5 GHz",
    "geometry": [{"file": "street.xml"}],
    "transmitters": [{"position": [0, 0, 0]}],
    "receivers": [[0, 0, 0]],
    "solver": {"rays": 2e4, "max_depth": 1, "diffraction": False, "direct": False},
}


def test_a_mitsuba_shape_steps_through_time_and_the_summary_repeats_the_run(rfsim):
    rfsim.put("street.xml", MITSUBA)
    objects = {"car": {"velocity": ["-36 km/h", 0, 0]}, "kiosk": {"removed": True}}
    channel = {"subcarriers": 2, "max_paths": 1, "taps": {"bandwidth": "10 MHz", "l_min": -1, "l_max": 2}}
    rfsim.run(RADAR | {"objects": objects, "time": {"steps": 3, "step": 0.5}, "channel": channel})
    paths = rfsim.table("steps_paths")
    assert [path["time_s"] for path in paths] == ["0", "0.5", "1"]
    assert [float(path["delay_ns"]) * 0.299792458 for path in paths] == pytest.approx([40, 30, 20], abs=1e-3)
    assert [float(path["doppler_hz"]) for path in paths] == pytest.approx([20 / WAVELENGTH] * 3, abs=0.01)
    assert rfsim.array("steps_taps").shape == (3, 1, 1, 1, 1, 1, 4)
    assert np.array_equal(rfsim.array("steps_cir_a")[0], rfsim.array("cir_a"))
    rfsim.run(rfsim.summary()["scene"])
    assert rfsim.table("steps_paths") == paths


def test_a_warning_of_later_steps_comes_once_with_its_time(rfsim):
    rfsim.put("street.xml", MITSUBA)
    transmitters = [{"position": [0, 0, 0], "velocity": [1, 0, 0]}]
    moving = {"objects": {"car": {"offset": [-18.75, 0, 0]}}, "transmitters": transmitters}
    rfsim.run(RADAR | moving | {"time": {"steps": 6, "step": 0.5}})
    covered = rfsim.warnings("transmitter_covered")
    assert len(covered) == 1
    assert covered[0].startswith("at 1.5 s, ")


def test_names_match_however_their_accents_are_stored(rfsim):
    rfsim.put("street.xml", MITSUBA.replace("kiosk", "cafe\u0301"))
    radar = [{"position": [0, 0, 0], "antenna": {"look_at": "caf\u00e9"}}]
    rfsim.run(RADAR | {"objects": {"caf\u00e9": {"offset": [-1, 0, 0]}}, "transmitters": radar})
    assert rfsim.table("paths")[0]["points"] == "(-11.000 0.000 0.000)"


def test_exported_geometry_has_the_objects_where_they_stand(rfsim):
    rfsim.put("street.xml", MITSUBA)
    rfsim.write(RADAR | {"objects": {"car": {"position": [0, 9, -2]}, "kiosk": {"removed": True}}})
    rfsim("scene.yaml", "--export-geometry", "moved.glb")
    rfsim.run(RADAR | {"geometry": [{"file": "moved.glb"}], "objects": {"car": {"offset": [0, 1, 0]}}})
    assert [path["points"] for path in rfsim.table("paths")] == ["(0.000 8.000 0.000)"]


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"objects": {"cra": {"removed": True}}}, "it has car, kiosk"),
        (
            {"objects": {"car": {"velocity": [1, 0, 0], "route": {"points": [[0, 0], [1, 0]], "speed": 1}}}},
            "the route gives",
        ),
        ({"objects": {"car": {"route": {"points": [[0, 0], [0, 0]], "speed": 1}}}}, "two different points"),
        ({"objects": {"car": {"scale": 2}}}, "only an object with a file"),
        ({"objects": [{"name": "car"}]}, "names with values"),
        ({"channel": {"num_time_steps": 5}}, "need a 'sampling_frequency'"),
        ({"time": {"steps": 2}}, "'step' is missing"),
        ({"transmitters": [{"position": [0, 0, 9], "antenna": {"look_at": "cat"}}]}, "did you mean 'car'"),
        (
            {"transmitters": [{"position": [0, 0, 9], "antenna": {"array": {"rows": 2, "positions": [[0, 0, 0]]}}}]},
            "one or the other",
        ),
    ],
)
def test_mistakes_name_their_line(rfsim, keys, words):
    rfsim.put("street.xml", MITSUBA)
    message = rfsim.run(RADAR | keys, "--check", status=2).stderr
    assert words in message
    assert message.split(":")[2].isdigit()


def test_the_sample_scene_plans_the_files_that_it_writes(rfsim):
    rfsim(ROOT / "scenes/traffic.yaml", "--backend", "cpu", "--set", "time.steps=2", "--set", "solver.rays=1e4")
    assert rfsim.array("steps_cfr").shape == (2, 1, 1, 1, 1, 14, 64)
    assert [float(row["x"]) for row in rfsim.table("steps_receivers")] == pytest.approx([-14, -13.3])


@pytest.mark.parametrize("own", [False, True])
def test_a_calibration_recovers_the_permittivity_of_each_class_or_building(rfsim, own):
    def wall(name, y, material):
        box = {"min": [-400, y, 0], "max": [400, y, 40]}
        return {"box": box, "material": material, "name": name}

    materials = {name: {"base": "concrete", "thickness": ".inf"} for name in ("one", "other")}
    points = np.random.default_rng(0).uniform([-300, -28, 1], [300, 28, 30], (300, 3)).round(2).tolist()
    scene = {
        "frequency": "3.5 GHz",
        "geometry": [wall("north", 30, "one"), wall("south", -30, "other")],
        "materials": materials,
        "transmitters": [{"position": [0, 12, 15], "antenna": {"pattern": "sector", "front_to_back": 12}}],
        "receivers": [{"position": point, "antenna": {"polarization": "VH"}} for point in points],
        "solver": {"rays": 2e4, "max_depth": 2, "diffraction": False, "over_roof": False, "scattering": False},
    }
    rfsim.run(scene, "--set", "materials.one.permittivity=12", "--set", "materials.other.permittivity=2.5")
    rows = (f"{x},{y},{z},{gain + 30}\n" for (x, y, z), gain in zip(points, rfsim.gains(), strict=True))
    del scene["receivers"]
    scene["measurements"] = {"file": rfsim.put("drive.csv", "x,y,z,value\n" + "".join(rows)), "floor": -200}
    if own:
        rfsim("scene.yaml", "--export-geometry", "walls.glb")
        scene["geometry"] = [{"file": "walls.glb", "materials": {"*": "one"}, "own_materials": True}]
    held = ("azimuth", "tilt", "h_beamwidth", "v_beamwidth", "front_to_back", "clutter", "floor", "offset")
    rfsim.run(scene, "--calibrate", "--fit", "permittivity=1.5:20", *(f"--fit={name}=fixed" for name in held))
    fitted = {each["of"]: each["value"] for each in rfsim.summary()["measurements"]["calibration"]["parameters"]}
    near, far = (fitted[name] for name in (("one|north", "one|south") if own else ("one", "other")))
    assert (near, far) == pytest.approx((12, 2.5), rel=0.03)
