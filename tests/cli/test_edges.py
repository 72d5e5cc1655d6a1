"""Corners, tunnels and layers with default settings. The right values are those of exact solutions."""

import math

import pytest
from conftest import free_space_db


def levels(rfsim, column="coherent_gain_db"):
    return [float(row[column] or "-inf") for row in rfsim.table("receivers")]


def echo_db(dbsm, distance):
    """The radar equation."""
    return free_space_db(distance) + dbsm - 10 * math.log10(4 * math.pi * distance**2)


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
        ("plate_3500", {0: echo_db(11.4, 100)}, 1),
        ("plate_3500_0.5deg", {0: echo_db(11.4, 100)}, 1),
        ("clear_plate_vacuum_100mm", {0: -63.3, 3: -63.4}, 0.2),
    ],
)
def test_the_fields_add_up_to_the_exact_one(rfsim, name, right, within):
    rfsim.run_fault(f"{name}/scene")
    assert {receiver: levels(rfsim)[receiver] for receiver in right} == pytest.approx(right, abs=within)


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
