import json
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image


def test_warnings_have_a_kind_and_a_place(rfsim, block):
    block["transmitters"][0]["position"] = [0, 0, 5]
    printed = rfsim.run(block, "--set", "solver.rays=1e6").stderr
    (warning,) = rfsim.summary()["warning_details"]
    assert warning["kind"] == "transmitter_covered"
    assert printed == f"warning: {warning['file']}:{warning['line']}: {warning['message']}\n"


def test_the_summary_describes_the_run(rfsim, block):
    done = rfsim.run(block, "--set", "solver.rays=1e6")
    summary = rfsim.summary()
    assert not done.stderr
    assert (summary["format_version"], summary["backend"], summary["triangles"]) == (1, "cpu", 14)
    assert summary["segments"] > 0
    assert (summary["map"]["corner"], summary["map"]["cell"], summary["map"]["shape"]) == ([-60, -40], 4, [20, 30])
    for accuracy in summary["map"]["accuracy"]:
        assert accuracy["rays"] == 1e6
        assert 0.9 * accuracy["cells"] < accuracy["cells_on_target"] <= accuracy["cells"] - accuracy["cells_unknown"]
    assert "have a sampling error of 1 dB or less" in done.stdout
    timing = summary["timing_ms"]
    parts = ["load", "build", "device_init", "upload", "trace", "download", "write"]
    assert 0 < sum(timing[part] for part in parts) <= timing["total"] + 0.01
    assert summary["files"] == sorted(name for name in rfsim.snapshot() if not name.startswith("."))


def test_the_scene_in_the_summary_repeats_the_run(rfsim, block):
    rfsim.run(block, "--set", "solver.seed=7")
    gain = rfsim.array("path_gain")
    rfsim.run(rfsim.summary()["scene"], "--threads", "1")
    assert np.array_equal(rfsim.array("path_gain"), gain)


def test_check_counts_the_files_that_a_run_writes(rfsim, block):
    block |= {"receivers": [{"name": "a", "position": [30, 0, 1.5]}], "channel": {"subcarriers": 8}}
    block["map"]["delay_spread"] = True
    block["origin"] = {"lat": 48, "lon": 11}
    rfsim.run(block)
    assert f"{len(rfsim.summary()['files'])} files" in rfsim.run(block, "--check").stdout


def test_network_layers_follow_from_the_gains(rfsim, block):
    rfsim.run(block, "--set", "solver.transmission=false")
    gain = rfsim.array("path_gain")
    assert (gain.dtype, gain.shape) == (np.float32, (2, 20, 30))
    power_mw = gain * 10 ** np.array([4.0, 3.3])[:, None, None]
    best_mw, served = power_mw.max(axis=0), power_mw.any(axis=0)
    assert np.array_equal(rfsim.array("best_server"), np.where(served, power_mw.argmax(axis=0), -1))
    assert np.array_equal(np.isnan(rfsim.array("power_dbm")), ~served)
    assert not served[10, 15]
    assert rfsim.array("indoor")[10, 15]
    noise_mw = 1.380649e-20 * 290 * 51 * 12 * 30e3 * 10**0.7
    sinr = best_mw / (power_mw.sum(axis=0) - best_mw + noise_mw)
    assert rfsim.array("sinr_db")[served] == pytest.approx(10 * np.log10(sinr[served]), abs=1e-3)

    outdoors = rfsim.array("sinr_db")[rfsim.array("indoor") == 0]
    coverage = rfsim.summary()["coverage"]["outdoor"]["sinr_db"]
    assert coverage["percent_at_least"]["10"] == pytest.approx(100 * np.mean(outdoors >= 10), abs=1e-3)
    expected = [100 * np.mean(~(outdoors >= level)) for level in coverage["cdf"]["level"]]
    assert coverage["cdf"]["percent_below"] == pytest.approx(expected, abs=1e-3)


def test_pictures_have_north_up_and_east_right(rfsim, block):
    block |= {"geometry": [], "transmitters": [{"name": "corner", "position": [45, 25, 10]}]}
    rfsim.run(block)
    for picture in rfsim.out.glob("*.png"):
        with Image.open(picture) as image:
            image.verify()
    with Image.open(rfsim.out / "map.png") as image:
        pixels = np.array(image)[:, : int(0.8 * image.width)].astype(int)
    rows, columns = np.nonzero((pixels[..., 0] > 200) & (pixels[..., 1] > 200) & (pixels[..., 2] < 60))  # Yellow.
    assert rows.mean() < 0.4 * pixels.shape[0]
    assert columns.mean() > 0.7 * pixels.shape[1]


@pytest.mark.skipif(not shutil.which("gdallocationinfo"), reason="GDAL's programs are not installed")
def test_geotiffs_hold_the_arrays_at_the_right_latitude_and_longitude(rfsim, block):
    rfsim.run(block | {"origin": {"lat": 0, "lon": 30}})
    # On the equator a degree is 111,319.5 m east and 110,574.3 m north. The cell is centred at (42, -26).
    place = [str(30 + 42 / 111319.5), str(-26 / 110574.3)]

    def read(name):
        command = ["gdallocationinfo", "-valonly", "-wgs84", rfsim.out / f"{name}.tif", *place]
        return [float(word) for word in subprocess.check_output(command).split()]

    assert read("path_gain") == pytest.approx(rfsim.array("path_gain")[:, 3, 25], rel=1e-6, abs=0)
    for name in ("power_dbm", "rsrp_dbm", "sinr_db", "best_server", "line_of_sight", "indoor"):
        assert read(name) == pytest.approx([rfsim.array(name)[3, 25]], rel=1e-6)


def test_exported_geometry_gives_the_same_map(rfsim, block):
    rfsim.run(block)
    gain = rfsim.array("path_gain")
    assert ".glb" in rfsim("scene.yaml", "--export-geometry", "city.obj", status=2).stderr
    rfsim("scene.yaml", "--export-geometry", "city.glb")
    rfsim.run(block | {"geometry": [{"file": "city.glb"}]})
    assert rfsim.array("path_gain") == pytest.approx(gain, rel=1e-3, abs=0)


def test_names_stay_text_in_tables(rfsim, block):
    block["transmitters"][0]["name"] = '=SUM(1,2) "Süd"'
    rfsim.run(block)
    assert [row["name"] for row in rfsim.table("transmitters")] == ['\'=SUM(1,2) "Süd"', "east"]


def test_a_run_removes_the_last_ones_files_and_no_others(rfsim, block):
    rfsim.run(block)
    (rfsim.out / "notes.txt").write_text("mine")
    del block["map"]
    rfsim.run(block | {"receivers": [{"name": "a", "position": [30, 0, 1.5]}]})
    assert set(rfsim.snapshot()) == {*rfsim.summary()["files"], "notes.txt", ".rfsim-files"}
    assert not (rfsim.out / "path_gain.npy").exists()


def test_an_input_is_never_replaced_by_a_result(rfsim, block):
    table = "name,x,y,z\na,30,0,1.5\n"
    (rfsim.folder / "receivers.csv").write_text(table)
    done = rfsim.run(block | {"receivers": {"file": "receivers.csv"}}, "--out", ".", status=2)
    assert "receivers.csv" in done.stderr
    assert (rfsim.folder / "receivers.csv").read_text() == table


def test_a_failed_write_leaves_the_previous_results(rfsim, block):
    rfsim.run(block)
    before = rfsim.snapshot()
    done = rfsim.run(
        block,
        "--set",
        "solver.seed=1",
        status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9000,) * 2),
    )
    assert "cannot write" in done.stderr
    assert rfsim.snapshot() == before
    assert not (rfsim.out / ".rfsim-work").exists()


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 1), (signal.SIGTERM, 1), (signal.SIGKILL, -9)])
def test_a_stopped_run_leaves_the_previous_results(rfsim, block, stop, status):
    rfsim.run(block)
    before = rfsim.snapshot()
    command = [rfsim.path, "scene.yaml", "--backend", "cpu", "--set", "solver.rays=1e11"]
    with subprocess.Popen(command, cwd=rfsim.folder, stderr=subprocess.DEVNULL) as process:
        try:
            while process.poll() is None and not (rfsim.out / ".rfsim-work").exists():
                time.sleep(0.01)
            process.send_signal(stop)
            assert process.wait(timeout=30) == status
        finally:
            process.kill()
    assert rfsim.snapshot() == before
    assert (rfsim.out / ".rfsim-work").exists() == (stop == signal.SIGKILL)
    rfsim.run(block)
    assert json.loads(before["summary.json"])["segments"] == rfsim.summary()["segments"]
    assert not (rfsim.out / ".rfsim-work").exists()


@pytest.mark.skipif(
    not Path("/usr/share/fonts/truetype/lohit-devanagari").exists(), reason="no Devanagari font is installed"
)
def test_letters_that_the_built_in_font_lacks_are_not_boxes(rfsim, block):
    pictures = set()
    for name in ("कमल", "नगर"):
        block["transmitters"][0]["name"] = name
        rfsim.run(block)
        pictures.add((rfsim.out / "map.png").read_bytes())
    assert len(pictures) == 2
