"""Corners, tunnels, layers and small things with default settings. The right values are those of exact solutions."""

import math

import numpy as np
import pytest
from conftest import free_space_db


def levels(rfsim, column="coherent_gain_db"):
    return [float(row[column] or "-inf") for row in rfsim.table("receivers")]


def echo_db(dbsm, distance, frequency=3.5e9):
    """The radar equation."""
    return free_space_db(distance, frequency) + dbsm - 10 * math.log10(4 * math.pi * distance**2)


@pytest.mark.parametrize(
    ("name", "right", "within"),
    [
        ("person_metal_box_V", {0: -95.2}, 3),
        ("person_metal_box_H", {0: -91.1}, 3),
        ("tower_V", {0: -105.6}, 3),
        ("tower_H", {0: -91.5}, 3),
        ("two_corners_3500", {2: -124.1, 3: -132.6, 4: -137.8}, 2),
        ("wedge_level_H", {6: -120.65}, 0.5),
        ("wedge_level_V", {6: -102.82}, 0.5),
        ("top_corner_3500_0.5", {0: -92.4, 1: -92.4}, 0.25),
        ("tunnel", {3: -73.4, 4: -75.9}, 1),
        ("lamp_post_3500_32", {0: -77.3}, 0.3),
        ("lamp_post_900_256", {0: -64.4}, 0.3),
        ("clear_plate_vacuum_100mm", {0: -63.3, 3: -63.4}, 0.2),
    ],
)
def test_the_fields_add_up_to_the_exact_one(rfsim, name, right, within):
    rfsim.run_fault(f"{name}/scene")
    assert {receiver: levels(rfsim)[receiver] for receiver in right} == pytest.approx(right, abs=within)


@pytest.mark.parametrize(
    ("name", "frequency", "dbsm", "within"),
    [
        ("plate_3500", 3.5e9, 11.4, 0.2),
        ("plate_3500_0.5deg", 3.5e9, 11.4, 0.2),
        ("sphere_3500_16", 3.5e9, -1.1, 0.2),
        ("cylinder_3500", 3.5e9, 4.4, 0.2),
        ("trihedral_28000", 28e9, 17.7, 1),
    ],
)
def test_a_small_thing_has_its_radar_cross_section(rfsim, name, frequency, dbsm, within):
    rfsim.run_fault(f"{name}/scene")
    assert rfsim.gains() + levels(rfsim) == pytest.approx([echo_db(dbsm, 100, frequency)] * 2, abs=within)


def test_a_pillar_of_a_thousand_faces_reflects_as_a_cylinder(rfsim):
    rfsim.run_fault("curved_reflector/scene")
    assert rfsim.gains() == pytest.approx([-100.7, -100.8, -100.9, -101.0, -101.1, -101.2], abs=0.3)
    assert {row["interactions"] for row in rfsim.table("paths")} == {"R"}


def test_a_car_seen_from_a_mast_has_the_echo_of_physical_optics(rfsim):
    rfsim.run_fault("car_from_a_mast/scene")
    radar, low, high = np.array([35.355, 35.355, 10]), np.array([-2.2, -0.9, 0.2]), np.array([2.2, 0.9, 1.5])
    wavelength, field = 299792458 / 3.5e9, 0
    for axis in range(3):
        steps = [low[i] + (high[i] - low[i]) * (np.arange(1200) + 0.5) / 1200 for i in range(3)]
        steps[axis] = high[axis]
        distance = np.sqrt(sum((part - radar[i]) ** 2 for i, part in enumerate(np.meshgrid(*steps, sparse=True))))
        waves = (radar[axis] - high[axis]) / distance**3 * np.exp(-4j * np.pi * distance / wavelength)
        field += waves.mean() * np.prod(np.delete(high - low, axis)) / (4 * np.pi)
    assert levels(rfsim) == pytest.approx([20 * np.log10(abs(field))], abs=1)


def radar_round(rcs, *places):
    """Only the radars' own links count, at 50 m."""
    devices = [{"position": list(50 * place / np.linalg.norm(place))} for place in places]
    box = {"min": [-2.2, -0.9, -0.7], "max": [2.2, 0.9, 0.7]}
    return {
        "frequency": "3.5 GHz",
        "geometry": [{"box": box, "material": "metal", "rcs": rcs}],
        "transmitters": devices,
        "receivers": devices,
        "solver": {"rays": 1e3, "direct": False, "max_depth": 1},
    }


def own_echoes_dbsm(rfsim):
    gains = np.array(rfsim.gains())
    return gains.reshape(math.isqrt(gains.size), -1).diagonal() - echo_db(0, 50)


@pytest.mark.parametrize(("rcs", "dbsm"), [("-12 dBsm", -12), (7, 7), ("100 m2", 20), ("human", -1.37)])
def test_a_given_cross_section_replaces_the_faces_also_in_the_stored_scene(rfsim, rcs, dbsm):
    rfsim.run(radar_round(rcs, np.array([1, 0, 0]), np.array([1, 1, 0.3])))
    assert own_echoes_dbsm(rfsim) == pytest.approx([dbsm] * 2, abs=0.01)
    rfsim.run(rfsim.summary()["scene"], "--set", "solver.diffraction=false")
    assert own_echoes_dbsm(rfsim) == pytest.approx([dbsm] * 2, abs=0.01)


def test_a_car_has_the_lobes_of_its_table_and_turns_them_with_it(rfsim):
    def towards(zenith, azimuth):
        zenith, azimuth = np.radians([zenith, azimuth])
        return np.array([np.sin(zenith) * np.cos(azimuth), np.sin(zenith) * np.sin(azimuth), np.cos(zenith)])

    front, left, back, between = towards(71.75, 0), towards(79.7, 90), towards(79.65, 180), towards(80, 46)
    scene = radar_round("car", front, left, back, between, towards(0.1, 0))
    rfsim.run(scene)
    assert own_echoes_dbsm(rfsim) == pytest.approx([15.52, 20.75, 14.56, 7.07, 21.26], abs=0.02)
    rfsim.run(scene, "--set", "objects.item0.rotation=90")
    assert own_echoes_dbsm(rfsim)[1] == pytest.approx(14.56, abs=0.02)


def test_a_mistake_in_a_cross_section_is_named_with_its_line(rfsim):
    for rcs, message in [("cars", "car"), ("3 dBm", "dBsm"), (500, "80")]:
        error = rfsim.run(radar_round(rcs, np.array([1, 0, 0])), status=2).stderr
        assert message in error
        assert "scene.yaml:" in error


def test_a_run_says_where_its_depth_leaves_out_over_a_decibel(rfsim):
    tunnel = ("tunnel/scene", "--set", "solver.rays=2e5", "--set", "solver.diffraction=false")
    far_map = ("--set", "receivers=null", "--set", "map={center: [600, 2.5], size: [200, 4], cell: 4, height: 1}")
    for job in [(), far_map]:
        rfsim.run_fault(*tunnel, *job)
        assert not rfsim.warnings("depth_too_low")
        rfsim.run_fault(*tunnel, *job, "--set", "solver.max_depth=3")
        assert "more than 3 interactions" in rfsim.warnings("depth_too_low")[0]


def test_round_the_sides_is_as_over_the_top(rfsim):
    rfsim.run_fault("round_the_sides/control")
    on_its_side = rfsim.gains()
    rfsim.run_fault("round_the_sides/scene")
    assert rfsim.gains() == pytest.approx(on_its_side, abs=0.1)


def test_power_follows_a_bending_tunnel_and_a_street_that_turns_twice(rfsim):
    rfsim.run_fault("curved_tunnel/scene")
    assert rfsim.gains()[-1] == pytest.approx(-93, abs=3)
    rfsim.run_fault("z_street/scene")
    assert min(rfsim.gains()[:2]) > -150


def through_and_reflected_db(rfsim):
    paths = {(row["rx"], row["interactions"]): float(row["gain_db"]) for row in rfsim.table("paths")}
    return [paths["rx0", "T"] - free_space_db(20), paths["rx1", "R"] - free_space_db(15)]


PANE, GAP = {"base": "glass", "thickness": "4 mm"}, {"base": "vacuum", "thickness": "8 mm"}
DOUBLE_GLAZING = pytest.approx([-0.25, -19.6], abs=0.05)


def window(material, *places, size=300):
    return {
        "frequency": "3.5 GHz",
        "geometry": [{"box": {"min": [x, -size, -size], "max": [x, size, size]}, "material": "window"} for x in places],
        "materials": {"window": material},
        "transmitters": [{"position": [-10, 0, 0]}],
        "receivers": [[10, 0, 0], [-5, 0, 0]],
        "solver": {"rays": 1e4},
    }


def test_panes_drawn_apart_act_as_layers_also_in_the_stored_scene(rfsim):
    rfsim.run_fault("glazing_3500_8mm/scene", "--set", "solver.rays=1e4")
    assert through_and_reflected_db(rfsim) == DOUBLE_GLAZING
    stored = rfsim.summary()["scene"]
    assert list(stored["materials"]) == ["glass"]
    rfsim.run(stored)
    assert through_and_reflected_db(rfsim) == DOUBLE_GLAZING


def test_layers_stay_in_the_stored_scene_and_in_an_export(rfsim):
    scene = window({"layers": [PANE, GAP, PANE]}, 0)
    rfsim.run(scene)
    assert through_and_reflected_db(rfsim) == DOUBLE_GLAZING
    rfsim.run(rfsim.summary()["scene"])
    assert through_and_reflected_db(rfsim) == DOUBLE_GLAZING
    rfsim("scene.yaml", "--export-geometry", "window.glb")
    rfsim.run(scene | {"geometry": [{"file": "window.glb"}], "materials": {}})
    assert through_and_reflected_db(rfsim) == DOUBLE_GLAZING


def test_three_panes_are_five_layers_and_the_two_sides_of_one_pane_are_one(rfsim):
    for places, layers in [((0, 0.008, 0.016), [PANE, GAP, PANE, GAP, PANE]), ((0, 0.004), [PANE])]:
        rfsim.run(window({"layers": layers}, 0))
        right = through_and_reflected_db(rfsim)
        rfsim.run(window(PANE, *places))
        assert through_and_reflected_db(rfsim) == pytest.approx(right, abs=0.01)
        assert not rfsim.warnings("sheets_overlap_partly")


def test_a_run_says_so_where_sheets_cover_each_other_in_part(rfsim):
    scene = window(PANE, 0)
    scene["geometry"] += window(PANE, 0.008, size=100)["geometry"]
    rfsim.run(scene)
    assert "only one of the sheets counts" in rfsim.warnings("sheets_overlap_partly")[0]


@pytest.mark.parametrize(
    ("material", "message"),
    [
        ({"layers": []}, "from 1 to 16"),
        ({"layers": [PANE] * 17}, "from 1 to 16"),
        ({"layers": [{"base": "glass"}]}, "each needs a thickness"),
        ({"layers": [{"thickness": 0.1}]}, "needs a permittivity and a conductivity"),
        ({"layers": [PANE | {"scattering": 0.2}]}, "scattering"),
        ({"layers": [PANE], "thickness": 0.1}, "this wall has layers"),
    ],
)
def test_a_mistake_in_layers_is_named_with_its_line(rfsim, material, message):
    error = rfsim.run(window(material, 0), status=2).stderr
    assert message in error
    assert "scene.yaml:" in error
