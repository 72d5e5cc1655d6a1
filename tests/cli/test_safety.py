"""No run loses a user's file or a part of its scene, or hides what it compares."""

import json
import os
import shutil
import subprocess

import numpy as np
import pytest
import yaml
from conftest import FAULTS
from PIL import Image


@pytest.mark.gdal
@pytest.mark.parametrize("name", ["scene", "crash"])
def test_an_origin_and_rasters_keep_the_ground(rfsim, name):
    rfsim.run_fault(f"origin_and_raster/{name}", "--set", "population=null")
    plain = rfsim.array("path_gain"), rfsim.summary()["triangles"]
    for more in ([], ["--set", 'land_cover={file: cover.asc, crs: "EPSG:4326"}']):
        rfsim.run_fault(f"origin_and_raster/{name}", *more)
        assert np.array_equal(rfsim.array("path_gain"), plain[0])
        assert rfsim.summary()["triangles"] == plain[1]


def edit_one_digit(file):
    file.write_text(file.read_text().replace(",40,", ",41,"))


def test_a_run_replaces_neither_its_input_nor_an_edited_result(rfsim, block):
    rfsim.run(block)
    before = rfsim.snapshot()
    (rfsim.folder / "link.csv").symlink_to("out/transmitters.csv")
    for table in ("out/transmitters.csv", "link.csv"):
        refusal = rfsim.run(block | {"transmitters": {"file": table}}, status=2).stderr
        assert "out/transmitters.csv, which this run reads" in refusal
    assert rfsim.snapshot() == before
    edit_one_digit(rfsim.out / "transmitters.csv")
    edited = rfsim.snapshot()
    assert edited != before
    # With these rays it would not return, had it begun to trace.
    assert "has been changed" in rfsim.run(block, "--set", "solver.rays=1e13", status=2).stderr
    assert rfsim.snapshot() == edited


def test_a_result_that_a_run_reads_or_that_was_edited_is_not_cleared_away(rfsim, block):
    rfsim.run(block | {"receivers": [[30, 0, 2]]})
    (rfsim.out / "paths.csv").write_text((rfsim.out / "paths.csv").read_text().replace("west", "WEST"))
    points = {"file": "out/receivers.csv", "columns": {"value": "power_dbm"}}
    rfsim.run(block | {"measurements": points})
    assert {"paths.csv", "receivers.csv"} <= rfsim.snapshot().keys()


def test_a_copied_folder_still_takes_new_results(rfsim, block):
    rfsim.run(block)
    shutil.copytree(rfsim.out, rfsim.folder / "copy", copy_function=shutil.copy)
    rfsim.run(block, "--out", "copy", "--set", "transmitters.west.power=1")
    assert ",1," in (rfsim.folder / "copy/transmitters.csv").read_text()


def test_an_edit_shows_in_a_folder_of_an_earlier_release(rfsim, block):
    rfsim.run(block)
    sizes = "".join(f"scene {len(data)} {name}\n" for name, data in rfsim.snapshot().items() if name[0] != ".")
    (rfsim.out / ".rfsim-files").write_text("format_version 1\n" + sizes)
    table = rfsim.out / "transmitters.csv"
    edit_one_digit(table)
    os.utime(table, (table.stat().st_mtime + 60,) * 2)
    assert "transmitters.csv, which has been changed" in rfsim.run(block, status=2).stderr


def test_an_optimisation_does_not_replace_the_scene_that_it_starts_from(rfsim, block):
    rfsim.run(block | {"optimize": {"sites": 1}}, "--optimize")
    again = rfsim("out/optimized.yaml", "--optimize", "--set", "optimize.sites=1", status=2)
    assert "optimized.yaml, which this run reads" in again.stderr


def test_an_export_replaces_only_an_untouched_export(rfsim, block):
    def export(scene, status):
        rfsim.write(scene)
        return rfsim("scene.yaml", "--export-geometry", "town.glb", status=status).stderr

    file = rfsim.folder / "town.glb"
    export(block, 0)
    export(block, 0)
    assert "the scene reads" in export(block | {"geometry": [{"file": "town.glb"}]}, 2)
    for content in (file.read_bytes().replace(b"concrete", b"Concrete"), b"my own model"):
        file.write_bytes(content)
        assert "not as rfsim exported it" in export(block, 2)
        assert file.read_bytes() == content


def test_a_difference_counts_and_draws_lost_and_gained_coverage(rfsim):
    rfsim.run_fault("diff_lost_cells/scene", "--out", "both")
    rfsim.run_fault("diff_lost_cells/scene", "--out", "west", "--set", "transmitters.east=null")
    for runs, counts, code in ((["both", "west"], (100, 0), 0), (["west", "both"], (0, 100), 2)):
        done = rfsim("--diff", *runs, "--out", "out")
        found = json.loads((rfsim.out / "difference.json").read_text())
        assert (found["pixels_lost"], found["pixels_gained"]) == counts
        assert f"{counts[0]} pixels lost all signal, and {counts[1]} gained" in done.stdout
        assert rfsim.array("coverage_change").tolist() == [[1] * 10 + [code] * 10] * 10
        assert [change["key"] for change in found["settings"]] == ["transmitters.east"] and not done.stderr
        for picture in ("coverage_change", "rsrp_change_db", "sinr_change_significant_db"):
            with Image.open(rfsim.out / f"{picture}.png") as image:
                red, _, blue = image.convert("RGB").getpixel((image.width * 2 // 3, image.height // 3))
            assert (red - blue) * (code - 1) > 90, picture


def test_a_difference_says_what_differs_between_its_runs(rfsim, block):
    rfsim.run(block, "--out", "a")
    changes = ("prediction=expected", "map.height=10", "transmitters.west.power=43")
    rfsim.run(block, "--out", "b", *(f"--set={change}" for change in changes))
    done = rfsim("--diff", "a", "b")
    assert 'prediction from "traced" to "expected"' in done.stderr and "map.height from 1.5 to 10" in done.stderr
    assert "transmitters.west.power from 40 to 43" in done.stdout and "power" not in done.stderr


@pytest.mark.gdal
def test_the_goal_of_a_wifi_network_is_the_power_that_its_report_shows(rfsim):
    assert "a power of -67 dBm" in rfsim.run_fault("wifi_goal/scene", "--optimize").stdout
    found = rfsim.summary()["optimization"]
    assert found["score_after"] == 100 * np.mean(rfsim.array("power_dbm")[rfsim.array("indoor") == 1] >= -67) == 100
    assert found["search"]["score"] > 99


def test_the_noise_of_a_narrow_carrier_is_that_of_its_blocks(rfsim):
    rfsim.run_fault("sinr_noise_bandwidth/scene")
    assert rfsim.array("sinr_db") == pytest.approx(46.13, abs=0.01)


@pytest.mark.gdal
@pytest.mark.parametrize(
    ("name", "gain_db", "within"),
    [("arcade", -92.07, 0.3), ("citygml_roof_overhang", -77, 1), ("citygml_open_hall", -77, 1)],
)
def test_a_receiver_in_plain_sight_under_a_roof_has_its_paths(rfsim, name, gain_db, within):
    rfsim.run_fault(f"{name}/scene")
    assert rfsim.gains() == pytest.approx([gain_db] * len(rfsim.gains()), abs=within)


def test_time_steps_go_to_disk_and_do_not_gather_in_memory(rfsim):
    def peak_mb(steps):
        words = [rfsim.path, FAULTS / "steps_memory/scene.yaml", "--backend", "cpu", "--set", f"time.steps={steps}"]
        with subprocess.Popen(words, cwd=rfsim.folder, stdout=subprocess.PIPE) as process:
            usage = os.wait4(process.pid, 0)[2]
        assert rfsim.array("steps_rsrp_dbm").shape == (steps, 200, 200)
        return usage.ru_maxrss / 1e3

    # Each step's maps are 2.2 MB.
    assert peak_mb(200) < peak_mb(2) + 50


def test_receivers_get_an_estimate_of_memory_and_too_many_are_refused_at_once(rfsim, block):
    def predicted_mb(count):
        scene = block | {"map": None, "receivers": {"random": {"count": count}}}
        return float(rfsim.run(scene, "--check").stdout.split("Memory    predicted: ")[1].split(" MB")[0])

    assert predicted_mb(20_000) > predicted_mb(10) + 20
    crowd = {"transmitters": [{"position": [x, 0, 30]} for x in range(5000)], "receivers": {"random": {"count": 5e6}}}
    for words in ([], ["--check"]):
        assert "GB of memory" in rfsim.run(block | {"map": None} | crowd, *words, status=2).stderr


def test_null_takes_a_key_out_and_a_bare_key_asks_for_its_defaults(rfsim, block):
    block |= {"receivers": [[30, 0, 2]], "channel": {}}
    for scene, words in (
        (block, ["--set", "map=null", "--set", "channel=~"]),
        (block | {"map": None, "channel": None}, []),
    ):
        rfsim.run(scene, *words)
        assert not {"path_gain.npy", "cfr.npy"} & rfsim.snapshot().keys()
    rfsim.run(block, "--set", "solver.max_depth=null", "--set", "time.steps=null")
    assert rfsim.summary()["scene"]["solver"]["max_depth"] == 5
    assert "value is missing" in rfsim.run(block, "--set", "solver.rays=", status=2).stderr
    del block["map"]
    rfsim(rfsim.put("bare.yaml", "map:\n" + yaml.safe_dump(block)), "--backend", "cpu")
    assert rfsim.array("path_gain").shape == (2, 400, 400)


def test_a_channel_has_a_million_steps_at_most(rfsim, block):
    block |= {"receivers": [[30, 0, 2]], "channel": {"num_time_steps": 1_000_000, "sampling_frequency": 1}}
    rfsim.run(block, "--check")
    assert "out of range" in rfsim.run(block, "--check", "--set", "channel.num_time_steps=1000001", status=2).stderr


@pytest.mark.parametrize("frequency", ["868 MHz", "28 GHz"])
def test_only_a_material_that_the_user_chose_warns_of_its_range(rfsim, block, frequency):
    for geometry in ([{"ground": True}], [{"city": {"blocks": [1, 1]}}]):
        rfsim.run(block | {"frequency": frequency, "geometry": geometry})
        assert not rfsim.warnings("material_extrapolated")
        rfsim.run(rfsim.summary()["scene"])
        assert not rfsim.warnings("material_extrapolated")
    rfsim.run(block | {"frequency": frequency, "geometry": [{"ground": True, "material": "medium_dry_ground"}]})
    assert len(rfsim.warnings("material_extrapolated")) == 1


def test_an_optimised_scene_keeps_latitudes_and_longitudes(rfsim, block):
    rfsim.put("sites.csv", "name,lat,lon,height\nA,60.1712,24.9425,35\nB,60°10'20\"N,24.9431,98 ft\n")
    sites = {"file": "sites.csv", "defaults": {"pattern": "sector"}}
    rfsim.run(block | {"origin": {"lat": 60.1714, "lon": 24.9427}, "transmitters": sites}, "--optimize")
    places = [each["position"] for each in yaml.safe_load((rfsim.out / "optimized.yaml").read_text())["transmitters"]]
    assert places[0] == {"lat": 60.1712, "lon": 24.9425, "height": 35}
    assert places[1] == pytest.approx({"lat": 60 + 10 / 60 + 20 / 3600, "lon": 24.9431, "height": 29.8704})
    gains = rfsim.array("path_gain")
    rfsim("out/optimized.yaml", "--backend", "cpu")
    assert np.array_equal(rfsim.array("path_gain"), gains)


def test_a_deepmimo_scenario_states_limits_that_its_paths_keep(rfsim):
    town = {"frequency": "3.5 GHz", "geometry": [{"city": {"blocks": [3, 3]}}], "deepmimo": True}
    devices = {"transmitters": [{"position": [0, 0, 20]}], "receivers": [[100, 140, 1.5], [5, 60, 1.5]]}
    rfsim.run(town | devices | {"solver": {"rays": 2e4}, "channel": {"subcarriers": 1, "max_paths": 400}})
    limits = json.loads((rfsim.out / "params.json").read_text())["rt_params"]
    codes = [f"{code:.0f}" for code in rfsim.array("inter_t000_tx000_r001").ravel() if code > 0]
    assert limits["max_scattering"] == max(code.count("3") for code in codes) == 2
    assert limits["max_diffractions"] == max(code.count("2") for code in codes) > 1


def test_a_machine_without_a_gpu_is_not_told_to_get_a_toolkit(rfsim):
    if any(os.path.exists(node) for node in ("/dev/nvidiactl", "/dev/dxg", "/dev/nvmap")):
        pytest.skip("this machine has a GPU")
    listing = rfsim("--devices").stdout
    assert "NVIDIA" in listing and "toolkit" not in listing


def test_random_receivers_stay_where_they_were_when_the_first_site_is_left_out(rfsim, block):
    block["transmitters"][0]["power"] = -50
    drop = {"receivers": {"random": {"count": 3, "radius": 20}}, "optimize": {"sites": 1}}
    rfsim.run(block | drop, "--optimize")
    links = rfsim.table("receivers")
    assert {link["tx"] for link in links} == {"east"}
    rfsim("out/optimized.yaml", "--backend", "cpu")
    assert rfsim.table("receivers") == links


def test_a_calibrated_scene_gives_unmet_buildings_the_materials_that_its_run_gave_them(rfsim, block):
    far = {"file": rfsim.put("far.obj", "o shed\nv 0 0 -9\nv 1 0 -9\nv 0 1 -9\nf 1 2 3\n"), "material": "concrete"}
    block["geometry"].append(far | {"own_materials": True})
    rows = "".join(f"west,{x},30,1.5,{-50 - x % 7}\n" for x in range(-60, 60, 5))
    block["measurements"] = {"file": rfsim.put("drive.csv", "tx,x,y,z,value\n" + rows)}
    rfsim.run(block, "--calibrate", "--fit", "permittivity=6:30", "--set", "solver.transmission=false")
    materials = rfsim.summary()["scene"]["materials"]
    assert materials["concrete|shed"]["permittivity"] == materials["concrete"]["permittivity"] >= 6
