"""The small inputs in tests/faults, each of which once gave a confident wrong answer."""

import signal
import subprocess
import time

import numpy as np
import pytest
from conftest import FAULTS

pytestmark = pytest.mark.gdal
NO_SCATTERING = "solver.scattering=false"


def run(rfsim, name, *changes):
    return rfsim.run_fault(name, *(word for each in changes for word in ("--set", each)))


@pytest.mark.parametrize(
    ("name", "gains"),
    [
        ("overture_tags/scene", [-83.33]),
        ("overture_tags/parts", [-83.33]),
        ("overture_tags/osm_levels_zero", [-83.33]),
        ("osm_parts/tower", [-86.25]),
        ("heights_in_feet/footprints", [-83.33]),
        ("sionna_materials/scene", [-97.15]),
        ("sionna_materials/asphalt", [-75.04]),
        ("geometry_refused/empty_mitsuba", [-83.33]),
        ("geometry_refused/amf_unit", [-69.35]),
        ("wall_drawn_as_two_lines/scene", [-88.37]),
        ("dxf_hidden_layers/scene", [-69.35]),
        ("site_table_refused/scene", [-83.33]),
        ("site_table_refused/tilt", [-83.33]),
        ("narrow_beam_msi/scene", [-86.16, -86.64, -89.16, -98.16]),  # 0.12 dB of it is the air's.
        ("oxygen_60ghz/scene", [-121.95, -142.67]),
        ("pattern_formats/scene", [-81.57]),
        ("pattern_formats/nsma", [-81.57]),
        ("pattern_formats/hfss", [-81.57]),
    ],
)
def test_the_level_is_right(rfsim, name, gains):
    run(rfsim, name, NO_SCATTERING)
    assert rfsim.gains() == pytest.approx(gains, abs=0.01)


@pytest.mark.parametrize(
    "name",
    [
        "osm_parts/underground_part",
        "osm_parts/roof_height",
        "osm_parts/nodes_last",
        "buildings_3d_flattened/scene",
        "buildings_3d_flattened/rings",
        "buildings_3d_flattened/dxf_faces",
        "geometry_refused/scene",
        "geometry_refused/latitude_first",
    ],
)
def test_the_building_is_in_the_way(rfsim, name):
    run(rfsim, name, NO_SCATTERING)
    assert rfsim.gains() == [-np.inf]


@pytest.mark.parametrize(
    ("name", "z"),
    [
        ("heights_in_feet/scene", 40.44),
        ("heights_in_feet/plain_state_plane", 40.44),
        ("mast_beyond_terrain/scene", 930),
        ("terrain_gap/scene", 110),
        ("site_table_xlsx/scene", 30),
    ],
)
def test_the_mast_is_at_its_height(rfsim, name, z):
    run(rfsim, name, "solver.rays=1e3")
    assert rfsim.summary()["scene"]["transmitters"][0]["position"][2] == pytest.approx(z, abs=0.01)


@pytest.mark.parametrize(
    ("name", "kind", "advice"),
    [
        ("heights_in_feet/plain_state_plane", "unit_assumed", "height_unit"),
        ("heights_in_feet/footprints", "unit_assumed", "height_unit"),
        ("terrain_sea_floor/scene", "below_sea_level", "water_level: 0"),
        ("dxf_unit_implausible/scene", "unit_assumed", "scale"),
        ("log_other_cells/gps_height", "height_suspect", "'Height'"),
        ("site_table_without_pattern/scene", "pattern_missing", "defaults: {pattern: sector}"),
    ],
)
def test_a_warning_says_what_to_write(rfsim, name, kind, advice):
    run(rfsim, name, "solver.rays=1e3")
    assert advice in rfsim.warnings(kind)[0]


@pytest.mark.parametrize(
    ("name", "left_out"),
    [
        ("log_other_cells/scene", "other cells"),
        ("log_other_cells/mapped", "other cells"),
        ("log_other_cells/gps_height", None),
        ("log_no_signal_marks/scene", "no measured value"),
        ("log_no_signal_marks/zero_fix", "no position"),
    ],
)
def test_a_log_is_scored_by_its_good_rows(rfsim, name, left_out):
    run(rfsim, name)
    measured = rfsim.summary()["measurements"]
    assert (measured["points"], measured["scores"]["prediction"]["rmse_db"]) == (6, pytest.approx(1.78, abs=0.01))
    assert [left_out in message for message in rfsim.warnings("rows_left_out")] == [True] * bool(left_out)


def test_a_gap_in_a_terrain_digs_no_pit(rfsim):
    run(
        rfsim,
        "terrain_gap/scene",
        "solver.rays=1e3",
        "receivers={random: {count: 300, height: 2}}",
        "solver.max_depth=0",
    )
    assert [float(row["z"]) for row in rfsim.table("receivers")] == pytest.approx([102] * 300, abs=1e-3)


def test_a_boat_floats_on_the_water_level(rfsim):
    run(rfsim, "terrain_sea_floor/scene", "geometry.0.water_level=0", "solver.max_depth=0")
    assert float(rfsim.table("receivers")[0]["z"]) == 3
    assert rfsim.gains() == pytest.approx([-90.96], abs=0.01)
    assert not rfsim.warnings("below_sea_level")


def test_the_ground_reaches_beyond_the_map_and_the_devices(rfsim):
    run(rfsim, "ground_too_small/scene")
    assert rfsim.table("receivers")[0]["paths"] == "2"
    assert min(rfsim.summary()["scene"]["geometry"][0]["ground"]["size"]) > 10_000


def test_a_plan_has_a_floor_and_a_ceiling(rfsim):
    run(rfsim, "plan_has_no_ceiling/scene", "map.cell=2")
    assert rfsim.gains()[1] == pytest.approx(-172.6, abs=1)
    assert rfsim.array("indoor").all()
    assert not rfsim.warnings("transmitter_covered")


def test_a_transmitter_on_a_wall_is_in_one_place_for_maps_and_receivers(rfsim):
    run(rfsim, "transmitter_on_wall/scene", "solver.rays=1e5")
    assert 10 * np.log10(rfsim.array("path_gain")[0, 12, 7]) == pytest.approx(rfsim.gains()[0], abs=0.5)


def start(rfsim, name, *arguments):
    command = [rfsim.path, FAULTS / f"{name}.yaml", "--backend", "cpu", *arguments]
    return subprocess.Popen(command, cwd=rfsim.folder, stderr=subprocess.PIPE, text=True)


def test_warnings_of_loading_come_before_tracing(rfsim):
    with start(rfsim, "warnings_come_last/scene", "--set", "solver.rays=1e12") as endless:
        first = endless.stderr.readline()
        endless.kill()
    assert "states no unit" in first


def test_ctrl_c_stops_a_long_search_for_paths(rfsim):
    with start(rfsim, "ctrl_c_ignored/scene") as job:
        time.sleep(1.5)
        job.send_signal(signal.SIGINT)
        assert job.communicate(timeout=20)[1].endswith("interrupted\n")
    assert not (rfsim.out / "summary.json").exists()


def test_a_radar_keeps_the_echoes_that_its_leak_would_hide(rfsim):
    for changes, first in (((), "LOS"), (("solver.direct=false",), "D")):
        run(rfsim, "echo_dropped/scene", *changes)
        paths = rfsim.table("paths")
        assert paths[0]["interactions"] == first
        echoes = [path for path in paths if path["interactions"] == "D"]
        field = sum(
            10 ** (float(each["gain_db"]) / 20) * np.exp(1j * np.radians(float(each["phase_deg"]))) for each in echoes
        )
        # What the uniform theory gives for the two upright edges of its near face, with their ends.
        assert 20 * np.log10(abs(field)) == pytest.approx(-101.2, abs=0.1)
