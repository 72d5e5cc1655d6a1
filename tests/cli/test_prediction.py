"""The expected level in result files, and buildings of real cities."""

from statistics import NormalDist

import numpy as np
import pytest
import yaml
from conftest import SHARED

needs_shared = pytest.mark.skipif(not SHARED.exists(), reason=f"{SHARED} is absent")

TOWN = {
    "frequency": "2.6 GHz",
    "prediction": "expected",
    "geometry": [{"city": {"blocks": [2, 2]}}],
    "transmitters": [{"name": "mast", "position": [0, 0, 30], "power": 20}],
    "receivers": [{"position": [100, 50, 1.5]}],
    "map": {"cell": 8},
    "solver": {"rays": 2e4, "receiver_rays": 512},
}


def decibels(gain):
    return 10 * np.log10(gain)


def test_levels_follow_the_prediction_and_traced_results_stay(rfsim):
    assert "expected" in rfsim.run(TOWN).stdout
    assert rfsim.summary()["prediction"] == "expected"
    assert rfsim.array("power_dbm") == pytest.approx(20 + decibels(rfsim.array("expected_gain")[0]), abs=1e-3)
    assert np.all((rfsim.array("prediction_error_db") >= 4) & (rfsim.array("prediction_error_db") < 12))
    expected = rfsim.snapshot()

    assert "expected" not in rfsim.run(TOWN, "--set", "prediction=traced", "--set", "clutter=auto").stdout
    assert rfsim.summary()["prediction"] == "traced"
    assert rfsim.array("power_dbm") == pytest.approx(20 + decibels(rfsim.array("path_gain")[0]), abs=1e-3)
    traced = rfsim.snapshot()
    assert "expected_gain.npy" not in traced
    for name in ("path_gain.npy", "path_gain_error_db.npy", "paths.csv", "receivers.csv"):
        assert traced[name] == expected[name], name


def test_coverage_is_counted_at_the_location_probability(rfsim):
    rfsim.run(TOWN, "--set", "network.location_probability=95%")
    summary = rfsim.summary()
    assert summary["location_probability"] == 0.95
    assert "assured_rsrp_dbm.png" in summary["files"]
    outdoors = rfsim.array("indoor") == 0
    assured = rfsim.array("rsrp_dbm") - NormalDist().inv_cdf(0.95) * rfsim.array("prediction_error_db")
    shares = summary["coverage"]["outdoor"]["rsrp_dbm"]["percent_at_least"]
    assert any(0 < share < 100 for share in shares.values())
    for level, share in shares.items():
        assert share == pytest.approx(100 * np.mean(assured[outdoors] >= float(level)), abs=0.1)


def test_residuals_hold_both_levels(rfsim):
    (rfsim.folder / "drive.csv").write_text("x,y,z,value\n100,50,1.5,-80\n0,60,1.5,-60\n")
    scene = TOWN | {"measurements": {"file": "drive.csv"}}
    rfsim.run(scene)
    expected = rfsim.table("residuals")
    rfsim.run(scene, "--set", "prediction=traced", "--set", "clutter=auto")
    for one, other in zip(expected, rfsim.table("residuals"), strict=True):
        assert one["traced_dbm"] == other["traced_dbm"] == other["predicted_dbm"]
    assert expected[0]["predicted_dbm"] != expected[0]["traced_dbm"]


def test_calibration_recovers_the_blend_and_saves_it(rfsim):
    places = np.random.default_rng(1).uniform(-1500, 1500, (400, 2))
    screen = [([x, -20, 0], [x + 1, 20, 31]) for x in (-20, 19)] + [([-20, y, 0], [20, y + 1, 31]) for y in (-20, 19)]
    scene = {
        "frequency": "2.6 GHz",
        "prediction": "expected",
        # A screen round the mast hides it, as the median needs.
        "geometry": [{"ground": {"size": 4000}}, *({"box": {"min": low, "max": high}} for low, high in screen)],
        "transmitters": [{"position": [0, 0, 30], "antenna": {"pattern": "sector"}}],
        "measurements": {"file": "drive.csv", "height": 1.5, "floor": -160},
        "solver": {"rays": 1e3, "scattering": False},
    }

    def write_drive(values):
        rows = (f"{x},{y},{value}\n" for (x, y), value in zip(places, values, strict=True))
        (rfsim.folder / "drive.csv").write_text("x,y,value\n" + "".join(rows))

    write_drive([-90] * len(places))
    rfsim.run(scene | {"blend": {"median_weight": 0.6, "pattern_depth": "12 dB"}})
    write_drive([row["predicted_dbm"] for row in rfsim.table("residuals")])
    held = ("clutter", "clutter_density", "front_to_back", "floor")
    rfsim.run(scene, "--calibrate", *(word for name in held for word in ("--fit", f"{name}=fixed")))
    blend = yaml.safe_load((rfsim.out / "calibrated.yaml").read_text())["blend"]
    assert blend["median_weight"] == pytest.approx(0.6, abs=0.05)
    assert blend["pattern_depth"] == pytest.approx(12, abs=2.5)


def cells_inside(indoor, steps):
    """Cells whose nearest outdoor cell is that many steps along a row or column, with that cell."""
    rows, columns = np.mgrid[-steps : steps + 1, -steps : steps + 1]
    nearer = np.hypot(rows, columns) < steps - 0.5
    windows = np.lib.stride_tricks.sliding_window_view(indoor, nearer.shape)
    for row, column in np.argwhere(windows[..., nearer].all(axis=-1)) + steps:
        for up, right in ((steps, 0), (-steps, 0), (0, steps), (0, -steps)):
            if not indoor[row + up, column + right]:
                yield row, column, row + up, column + right


@needs_shared
@pytest.mark.gdal
@pytest.mark.parametrize(("frequency", "low_loss_db"), [("850 MHz", 13.5), ("1800 MHz", 14.65), ("3500 MHz", 15.7)])
def test_entry_loss_in_helsinki_is_that_of_the_low_loss_model(rfsim, frequency, low_loss_db):
    """3GPP TR 38.901 Table 7.4.3-2, 6 m inside. The wall lies about half a cell from the outdoor cell's centre."""
    scene = {
        "frequency": frequency,
        "geometry": [{"file": str(SHARED / "data/osm/Helsinki.osm.pbf"), "default_height": 18}],
        "transmitters": [{"position": {"lat": 60.1705, "lon": 24.9445, "height": 35}}],
        "map": {"center": {"lat": 60.1690, "lon": 24.9445}, "size": 300, "cell": 1.7},
        "solver": {"rays": 3e6},
    }
    rfsim.run(scene)
    indoor = rfsim.array("indoor") > 0
    row, column, street_row, street_column = np.array(list(cells_inside(indoor, 4))).T
    assert len(row) > 500
    for name in ("path_gain", "expected_gain"):
        gain = rfsim.array(name)[0]
        assert np.all(gain[indoor] > 0), name
        loss_db = np.median(decibels(gain[street_row, street_column] / gain[row, column]))
        print(f"{frequency} {name}: {loss_db:.1f} dB")
        assert loss_db == pytest.approx(low_loss_db, abs=4), name


@needs_shared
def test_crowded_ridges_in_munich_give_levels_like_their_neighbours(rfsim):
    rfsim(SHARED / "faults/roof_nan/scene.yaml", "--backend", "cpu")
    gain = rfsim.array("path_gain")[0]
    assert np.all(np.isfinite(gain))
    blocks = np.lib.stride_tricks.sliding_window_view(gain, (3, 3))
    in_open = np.lib.stride_tricks.sliding_window_view(rfsim.array("indoor") == 0, (3, 3)).all(axis=(2, 3))
    levels = decibels(blocks[in_open]).reshape(-1, 9)
    assert len(levels) > 1000
    # A few cells straddle the outline of a spire, where the profile itself jumps.
    assert np.percentile(np.abs(levels[:, 4] - np.median(levels, axis=1)), 99) < 3
