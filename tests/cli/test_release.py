"""What users stored with each earlier release still opens whole."""

import json
import shutil
import tarfile
from pathlib import Path

import numpy as np
import pytest

RELEASE = Path(__file__).parents[1] / "releases"


@pytest.fixture(autouse=True, params=["0a21a43", "9b88eca"])
def release(rfsim, request):
    shutil.copytree(RELEASE / "town", rfsim.folder, dirs_exist_ok=True)
    with tarfile.open(RELEASE / f"{request.param}.tar.xz") as archive:
        archive.extractall(rfsim.folder)
    return request.param


def moved_here(rfsim, file):
    return (rfsim.folder / file).read_text().replace("/srv/town", str(rfsim.folder))


def assert_holds_all_of(now, then):
    """A later release may add keys."""
    if isinstance(then, dict):
        for key, value in then.items():
            assert_holds_all_of(now[key], value)
    elif isinstance(then, list):
        for ours, theirs in zip(now, then, strict=True):
            assert_holds_all_of(ours, theirs)
    else:
        assert now == (pytest.approx(then) if isinstance(then, float) else then)


def assert_same_map(rfsim, folder):
    """Within the stated errors, since which rays are launched is no part of the promise."""
    now, then = (np.load(rfsim.folder / name / "path_gain.npy") for name in ("again", folder))
    error_db = np.hypot(*(np.load(rfsim.folder / name / "path_gain_error_db.npy") for name in ("again", folder)))
    assert np.all(np.abs(10 * np.log10(now / then)) < 4 * error_db + 0.01)


@pytest.mark.gdal
@pytest.mark.parametrize("folder", ["out", "fitted"])
def test_a_saved_scene_repeats_its_run(rfsim, folder):
    then = json.loads(moved_here(rfsim, f"{folder}/summary.json"))
    saved = moved_here(rfsim, "fitted/calibrated.yaml") if folder == "fitted" else json.dumps(then["scene"])
    (rfsim.folder / "saved.yaml").write_text(saved)
    rfsim("saved.yaml", "--backend", "cpu", "--out", "again")
    now = json.loads((rfsim.folder / "again/summary.json").read_text())
    assert_holds_all_of(now["scene"], then["scene"] | {"format_version": 3})
    assert set(now) >= set(then)
    assert_same_map(rfsim, folder)
    gains = [np.abs(np.load(rfsim.folder / name / "cir_a.npy")).max(axis=4) for name in ("again", folder)]
    assert gains[0] == pytest.approx(gains[1], rel=1e-3, abs=1e-12)


def test_stored_results_can_be_compared_with_new_ones(rfsim, release):
    rfsim("glb.yaml", "--backend", "cpu", "--out", "again")
    rfsim("--diff", "out", "again", "--out", "change")
    errors = np.load(rfsim.folder / "change/sinr_change_error_db.npy")
    assert np.nanmedian(errors) > 0
    now, then = (np.load(rfsim.folder / name / "rsrp_dbm.npy") for name in ("again", "out"))
    change = json.loads((rfsim.folder / "change/difference.json").read_text())["rsrp_dbm"]
    outdoors = np.load(rfsim.folder / "again/indoor.npy") == 0
    assert change["median_db"] == pytest.approx(np.quantile((now - then)[outdoors], 0.5, method="lower"), abs=0.002)
    # Release 0.1 reported traced levels, and spread the power over 100 blocks of 15 kHz; NR has 51 of 30 kHz in these
    # 20 MHz. The later one leaned on a median in sight too, which put the levels too low.
    if release == "0a21a43":
        assert change["median_db"] == pytest.approx(10 * np.log10(100 / 51), abs=0.1)
    else:
        assert change["median_db"] > 3


@pytest.mark.gdal
def test_the_same_scene_shows_no_changed_setting_but_the_release(rfsim, release):
    stored = json.loads(moved_here(rfsim, "out/summary.json"))
    (rfsim.out / "summary.json").write_text(json.dumps(stored))
    (rfsim.folder / "saved.yaml").write_text(json.dumps(stored["scene"]))
    rfsim("saved.yaml", "--backend", "cpu", "--out", "again")
    rfsim("--diff", "out", "again", "--out", "change")
    changes = json.loads((rfsim.folder / "change/difference.json").read_text())["settings"]
    assert [change["key"] for change in changes] == ["rfsim_version"]


def test_exported_geometry_stands_in_for_its_geodata(rfsim):
    rfsim("glb.yaml", "--backend", "cpu", "--out", "again")
    now, then = json.loads((rfsim.folder / "again/summary.json").read_text()), rfsim.summary()
    assert now["triangles"] == then["triangles"]
    for key in ("origin", "materials", "transmitters"):
        assert_holds_all_of(now["scene"][key], then["scene"][key])
    assert_same_map(rfsim, "out")


def test_a_sweep_compares_with_a_new_one_and_not_with_other_work(rfsim):
    rfsim("--sweep", "sweep.yaml", "--backend", "cpu", "--out", "new")
    assert "Ray kernel on city-1e3" in rfsim("--compare", "sweep/sweep.json", "new/sweep.json").stdout
    (rfsim.folder / "other.yaml").write_text((rfsim.folder / "sweep.yaml").read_text() + "seed: 2\n")
    rfsim("--sweep", "other.yaml", "--backend", "cpu", "--out", "other")
    assert "cannot be compared" in rfsim("--compare", "sweep/sweep.json", "other/sweep.json", status=2).stderr


def test_a_result_folder_takes_a_new_run_and_keeps_its_users_files(rfsim, block):
    (rfsim.out / "notes.txt").write_text("mine")
    assert "cir_a.npy" in rfsim.snapshot()
    rfsim.run(block)
    assert set(rfsim.snapshot()) == {*rfsim.summary()["files"], ".rfsim-files", "notes.txt"}
    assert rfsim.array("path_gain").shape == (2, 20, 30)
