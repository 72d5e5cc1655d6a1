"""Carriers, bands, streaming, resuming and optimising, as the command line has them."""

import json
import signal
import subprocess
import time

import numpy as np
import pytest
from conftest import free_space_db


def sectors(x, y, downtilt=6, **more):
    antenna = {"pattern": "sector", "downtilt": downtilt}
    return [
        {"name": f"{x} {y} {i}", "position": [x, y, 35], "power": 43, "antenna": antenna | {"azimuth": 120 * i}} | more
        for i in range(3)
    ]


def town(transmitters, rays=1e4, **map_keys):
    return {
        "frequency": "3.5 GHz",
        "geometry": [{"city": {"blocks": [4, 4]}}],
        "transmitters": transmitters,
        "map": {"center": [0, 0], "size": 400, "cell": 20} | map_keys,
        "solver": {"rays": rays},
    }


def open_air(**transmitter):
    return {"transmitters": [{"position": [0, 0, 20]} | transmitter], "map": {"size": 100, "cell": 50}}


def results(rfsim):
    return {name: data for name, data in rfsim.snapshot().items() if name.endswith((".npy", ".png", ".csv"))}


@pytest.mark.parametrize(
    ("carrier", "technology", "under_db"),
    [
        ({"frequency": "3.5 GHz", "bandwidth": "100 MHz"}, "nr", 35.15),
        ({"frequency": "28 GHz", "bandwidth": "400 MHz", "subcarrier_spacing": "120 kHz"}, "nr", 35.01),
        ({"frequency": "1.8 GHz", "bandwidth": "20 MHz"}, "lte", 30.79),
        ({"frequency": "1.8 GHz", "bandwidth": "20 MHz", "technology": "NR"}, "nr", 31.04),
        ({"frequency": "5.5 GHz", "bandwidth": "20 MHz"}, "other", 30.79),
    ],
)
def test_the_technology_follows_the_carrier_and_sets_the_rsrp(rfsim, carrier, technology, under_db):
    rfsim.run(open_air(**carrier))
    assert rfsim.summary()["carriers"][0]["technology"] == technology
    assert rfsim.array("power_dbm") - rfsim.array("rsrp_dbm") == pytest.approx(under_db, abs=0.006)


def test_a_scene_of_version_1_keeps_its_rsrp(rfsim):
    rfsim.run(open_air(frequency="3.5 GHz", bandwidth="100 MHz") | {"format_version": 1})
    assert rfsim.array("power_dbm") - rfsim.array("rsrp_dbm") == pytest.approx(10 * np.log10(6000), abs=1e-3)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("transmitters.0={position: [0, 0, 9], technology: lte, bandwidth: 40 MHz}", "only 1.4, 3, 5, 10, 15, 20 MHz"),
        ("transmitters.0.antenna.beams=[{azimuth: 5}]", "only an array"),
        ("map.heights=[2, 2]", "twice"),
        ("map.classes={rsrp: [-90]}", "rsrp_dbm"),
        ("optimize={fixed: [nobody]}", "no transmitter has a name like"),
        ("profiles=true", "there are none"),
    ],
)
def test_wrong_settings_are_refused_with_their_cause(rfsim, change, message):
    assert message in rfsim.run(town(sectors(0, 0)), "--set", change, status=2).stderr


def test_a_table_gives_technology_and_feeder_loss_to_maps_and_links(rfsim):
    rfsim.put(
        "sites.csv", "name;x;y;z;RAT;Cable loss (dB);freq (MHz)\nA;0;0;20;5G NR;2,5;1800\nB;0;0;20;LTE FDD;0;800\n"
    )
    rfsim.run({"transmitters": {"file": "sites.csv"}, "receivers": [{"position": [100, 0, 20]}]})
    assert [row["technology"] for row in rfsim.table("transmitters")] == ["nr", "lte"]
    assert float(rfsim.table("receivers")[0]["power_dbm"]) == pytest.approx(27.5 + free_space_db(100, 1.8e9), abs=1e-3)


@pytest.mark.parametrize(("cell", "cause"), [("UMTS", "'UMTS'"), ("4G/5G", "'4G/5G'"), ("LTE", "no carrier of 7 MHz")])
def test_a_table_with_a_technology_that_does_not_fit_opens_with_a_warning(rfsim, cell, cause):
    rfsim.put("sites.csv", f"x,y,z,technology\n0,0,20,{cell}\n9,0,20,{cell}\n")
    rfsim.run(open_air() | {"frequency": "2.1 GHz", "bandwidth": "7 MHz", "transmitters": {"file": "sites.csv"}})
    assert [row["technology"] for row in rfsim.table("transmitters")] == ["other", "other"]
    (warning,) = rfsim.warnings("technology_assumed")
    assert cause in warning


def test_a_receiver_gets_the_best_beam(rfsim):
    antenna = {"array": {"cols": 8}, "beams": [{"azimuth": -45}, {"azimuth": 45}]}
    ends = [{"position": [x, 100, 20]} for x in (100, -100)]
    rfsim.run(open_air(frequency="3.5 GHz", antenna=antenna) | {"receivers": ends, "atmosphere": {"gas": False}})
    assert [row["beam"] for row in rfsim.table("receivers")] == ["1", "0"]
    assert rfsim.gains() == pytest.approx([free_space_db(100 * 2**0.5) + 10 * np.log10(8)] * 2, abs=1e-3)
    assert rfsim.array("best_beam")[1].tolist() == [0, 1]


def test_bands_and_heights_have_the_layers_of_their_own_runs(rfsim):
    low, high = sectors(-100, 0, frequency="800 MHz"), sectors(100, 0)
    rfsim.run(town(low + high, heights=[1.5, 10]), "--check")
    rfsim.run(town(low + high, heights=[1.5, 10]))
    assert [view["suffix"] for view in rfsim.summary()["views"]] == [
        "_800MHz",
        "_3500MHz",
        "_10m",
        "_10m_800MHz",
        "_10m_3500MHz",
    ]
    sinr, coverage = rfsim.array("sinr_db_10m_800MHz"), rfsim.summary()["views"][3]["coverage"]
    assert np.array_equal(
        rfsim.array("rsrp_dbm"), np.fmax(*(rfsim.array(f"rsrp_dbm_{mhz}MHz") for mhz in (800, 3500))), equal_nan=True
    )
    rfsim.run(town(low, height=10))
    assert np.array_equal(rfsim.array("sinr_db"), sinr, equal_nan=True)
    assert rfsim.summary()["coverage"] == coverage


def test_a_large_network_narrows_its_sites_and_bounds_the_loss(rfsim):
    places = range(-1500, 1501, 500)
    sites = [{"position": [x, y, 30], "power": 43} for x in places for y in places]
    scene = town(sites, size=3500, cell=70, per_transmitter=False) | {"prediction": "expected"}
    scene |= {"geometry": [{"ground": {"size": 4000}}], "solver": {"rays": 1e3, "max_depth": 1}}
    # Over open land, far sites are heard.
    rfsim.run(scene)
    assert rfsim.summary()["map"]["left_out"]["traced_share"] > 0.9
    # Thin, so that sites go on fading faster than in free space. The rays buy points, for its slope across a pixel.
    scene |= {"clutter": "town", "clutter_model": {"density": 0.5}, "solver": {"rays": 1.3e6, "max_depth": 0}}
    rfsim.run(scene)
    summary, rsrp, sinr = rfsim.summary(), rfsim.array("rsrp_dbm"), rfsim.array("sinr_db")
    assert not (rfsim.out / "path_gain.npy").exists()
    assert np.array_equal(rfsim.array("strongest")[0], rfsim.array("best_server"))
    assert np.all(np.diff(rfsim.array("strongest_rsrp_dbm"), axis=0) <= 0)
    left_out = summary["map"]["left_out"]
    assert left_out["traced_share"] < 0.5
    rfsim.run(scene, "--set", "map.reach=.inf")
    assert np.median(abs(rfsim.array("rsrp_dbm") - rsrp)) < 0.3
    assert 0 < np.median(sinr - rfsim.array("sinr_db")) < left_out["sinr_loss_db"]["median"] < 1.5


def test_check_estimates_and_a_job_that_cannot_fit_is_refused(rfsim):
    output = rfsim.run(town(sectors(0, 0)), "--check").stdout
    assert "Memory    predicted" in output and "Time      predicted" in output and "1, each over 100%" in output
    huge = town(sectors(0, 0), size=20000, cell=1, floors=100, per_transmitter=False)
    for words in ([], ["--check"]):
        assert "GB of memory" in rfsim.run(huge, *words, status=2).stderr
    assert not rfsim.out.exists()


def test_a_killed_run_resumes_with_the_same_bytes(rfsim):
    scene = town([sector for x in (-100, 0, 100) for y in (0, 100) for sector in sectors(x, y)], rays=2e5)
    rfsim.run(scene)
    whole = results(rfsim)
    assert not (rfsim.out / ".rfsim-sites").exists()

    def kill_midway():
        run = subprocess.Popen(
            [rfsim.path, "scene.yaml", "--backend", "cpu"], cwd=rfsim.folder, stderr=subprocess.DEVNULL
        )
        while len(saved := sorted(rfsim.out.glob(".rfsim-sites/*/*"))) < 3:
            assert run.poll() is None
            time.sleep(0.005)
        run.send_signal(signal.SIGKILL)
        run.wait()
        return saved

    torn = kill_midway()[0]
    torn.write_bytes(torn.read_bytes()[:-100] + bytes(100))
    assert "Resumed" in rfsim.run(scene).stdout
    sites = rfsim.summary()["map"]["sites"]
    assert sites["resumed"] >= 1 and sites["traced"] >= 2
    assert results(rfsim) == whole
    kill_midway()
    rfsim.run(scene, "--set", "solver.seed=1")
    assert rfsim.summary()["map"]["sites"]["resumed"] == 0


def test_optimised_antennas_beat_the_best_common_tilt_on_a_fresh_trace(rfsim):
    scene = town(sectors(-100, -100, 0) + sectors(100, 100, 0), rays=5e4, cell=10)
    rfsim.run(
        scene | {"optimize": {"goal": "sinr", "threshold": "5 dB", "azimuth": 20, "fixed": "100 100 2"}}, "--optimize"
    )
    summary, after = rfsim.summary(), rfsim.array("sinr_db")
    found = summary["optimization"]
    assert found["score_before"] < found["common_tilt"]["score"] < found["score_after"]
    assert found["search"]["seed"] != summary["scene"]["solver"]["seed"]
    assert found["score_after"] == pytest.approx(100 * np.mean(after[rfsim.array("indoor") == 0] >= 5), abs=1e-3)
    changes = rfsim.table("changes")
    assert (changes[-1]["tilt_deg"], changes[-1]["azimuth_deg"]) == ("0", "240")
    for row in changes:
        assert 0 <= float(row["tilt_deg"]) <= 15
        assert abs((float(row["azimuth_deg"]) - float(row["azimuth_before_deg"]) + 180) % 360 - 180) <= 20
    rfsim("out/optimized.yaml", "--backend", "cpu")
    assert np.array_equal(rfsim.array("sinr_db"), after, equal_nan=True)


def test_the_best_sites_are_those_that_trying_all_pairs_finds(rfsim):
    places = [0, -95, -55, 55, 100]  # Greed alone would keep the first.
    sites = [{"name": f"at {x}", "position": [x, 0, 5], "power": 0} for x in places]
    threshold = free_space_db(62) - 10 * np.log10(612)
    scene = {"frequency": "3.5 GHz", "transmitters": sites, "map": {"size": [220, 20], "cell": 2}}
    rfsim.run(scene)
    covers = 10 * np.log10(rfsim.array("path_gain") / 612) >= threshold
    best = max(np.mean(a | b) for a in covers for b in covers)
    rfsim.run(scene | {"optimize": {"goal": "rsrp", "threshold": threshold, "sites": 2}}, "--optimize")
    assert [row["name"] for row in rfsim.table("changes") if row["kept"] == "1"] == ["at -55", "at 55"]
    assert rfsim.summary()["optimization"]["score_after"] == pytest.approx(100 * best, abs=0.5)
    assert "nothing to choose" in rfsim.run(scene, "--optimize", status=2).stderr
    assert "of 5 sites" in rfsim.run(scene | {"optimize": {"sites": 6}}, "--optimize", status=2).stderr


def test_a_saved_scene_keeps_every_setting_of_a_network(rfsim):
    scene = town(
        sectors(0, 0, feeder_loss=2), floors=2, reach=150, per_transmitter=False, classes={"sinr_db": [0, 7.5]}
    )
    rfsim.run(scene | {"network": {"downlink_share": 0.7, "overlap": 3}, "optimize": {"tilt": [2, 9]}})
    first, settings = results(rfsim), rfsim.summary()["scene"]
    rfsim.run(json.loads(json.dumps(settings)))
    assert results(rfsim) == first and rfsim.summary()["scene"] == settings


def test_a_warning_counts_a_transmitter_once_for_all_heights(rfsim):
    rfsim.run(town(sectors(0, 0), floors=2), "--set", "solver.rays=1000")
    (message,) = rfsim.warnings("too_few_rays")
    assert "(and 2 more)" in message


def open_country(across, **map_keys):
    places = [500 * (i - (across - 1) / 2) for i in range(across)]
    sites = [sector for y in places for x in places for sector in sectors(x, y, 4)]
    scene = town(sites, rays=1000, size=500 * across, cell=100, per_transmitter=False, **map_keys)
    return scene | {"geometry": [{"ground": True}], "prediction": "expected"}


def test_a_choice_among_many_sites_gains_nothing_from_where_their_traces_end(rfsim):
    def mean_throughput(**map_keys):
        rfsim.run(open_country(10, **map_keys) | {"optimize": {"sites": 50}}, "--optimize")
        rfsim("out/optimized.yaml", "--backend", "cpu", "--set", "map.reach=.inf")
        return np.mean(rfsim.array("throughput_mbps"))

    assert mean_throughput() > 0.95 * mean_throughput(reach=".inf")


def test_a_check_foresees_how_much_of_a_large_network_is_traced(rfsim):
    foreseen = float(rfsim.run(open_country(16), "--check").stdout.split("each over ")[1].split("%")[0])
    rfsim.run(open_country(16))
    assert foreseen == pytest.approx(100 * rfsim.summary()["map"]["left_out"]["traced_share"], rel=0.25)
    assert foreseen < 20
