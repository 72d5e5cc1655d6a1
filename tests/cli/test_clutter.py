"""Clutter as the data places it, the levels that follow, and what a run says it assumed."""

import subprocess
import sys

import numpy as np
import pytest
import yaml
from conftest import FAULTS, ROOT, SHARED

needs_shared = pytest.mark.skipif(not (SHARED / "measured").exists(), reason=f"{SHARED} is absent")


def column(rfsim, name, table="receivers"):
    return np.array([float(row[name] or "nan") for row in rfsim.table(table)])


def test_a_clear_street_reads_as_the_standard_has_it(rfsim):
    rfsim.run_fault("street_los/scene")
    assert np.all(column(rfsim, "expected_gain_db")[:4] > np.array([-97, -103, -110, -115]) - 5)
    assert column(rfsim, "expected_power_dbm") == pytest.approx(column(rfsim, "expected_gain_db") + 30, abs=1e-3)


@pytest.mark.gdal
def test_a_closed_courtyard_reads_weaker_than_a_clear_link(rfsim):
    rfsim.run_fault("courtyard/scene")
    courtyard, clear = column(rfsim, "expected_gain_db")
    assert courtyard < -140
    assert clear == pytest.approx(-113, abs=5)


@pytest.mark.gdal
@pytest.mark.parametrize("more", [[], ["--set", "land_cover=null"]])
def test_over_the_sea_the_level_is_that_of_p1812(rfsim, more):
    rfsim.run_fault("expected_over_sea/scene", *more)
    assert column(rfsim, "expected_gain_db")[[2, 4, 5]] == pytest.approx([-91.5, -108.8, -121.5], abs=4)


def test_the_median_acts_only_within_its_range(rfsim):
    def levels(*overrides):
        by_weight = []
        for weight in (0, 1):
            sets = (word for each in (f"blend.median_weight={weight}", *overrides) for word in ("--set", each))
            rfsim.run_fault("expected_rma_ranges/scene", *sets)
            by_weight.append(column(rfsim, "expected_gain_db"))
        return np.abs(by_weight[1] - by_weight[0])

    assert np.all(levels()[1:] == 0)
    behind = "receivers=[[1100, 0, 1.5], [6000, 0, 1.5]]"
    assert list(levels(behind) > 1) == [True, False]
    for beyond in (
        "frequency=39 GHz",
        "frequency=400 MHz",
        "transmitters.0.position=[0, 0, 8]",
        "transmitters.0.position=[0, 0, 160]",
    ):
        assert np.all(levels(behind, beyond) == 0), beyond


class Osm:
    """Draws a map in metres east and north of its origin."""

    def __init__(self):
        self.nodes, self.ways = [], []

    def node(self, x, y, **tags):
        place = f'lat="{y / 110574:.8f}" lon="{x / 111319:.8f}"'
        self.nodes.append(f'<node id="{len(self.nodes) + 1}" {place}>{self.tags(tags)}</node>')
        return len(self.nodes)

    def way(self, points, closed=False, **tags):
        ids = [self.node(*point) for point in points]
        corners = "".join(f'<nd ref="{each}"/>' for each in ids + ids[:1] * closed)
        self.ways.append(f'<way id="{len(self.ways) + 1}">{corners}{self.tags(tags)}</way>')

    def area(self, west, south, east, north, **tags):
        self.way([(west, south), (east, south), (east, north), (west, north)], closed=True, **tags)

    @staticmethod
    def tags(tags):
        return "".join(f'<tag k="{key}" v="{value}"/>' for key, value in tags.items())

    def text(self):
        return "\n".join(['<osm version="0.6">', *self.nodes, *self.ways, "</osm>"])


def suburb():
    """Low houses, which leave a strip along y = 0 free."""
    town = Osm()
    for x in range(-300, 301, 60):
        for y in (-160, -100, -40, 30, 90, 150):
            town.area(x, y, x + 10, y + 10, building="house", height=5)
    return town


LINK = {
    "frequency": "3.5 GHz",
    "origin": {"lat": 0, "lon": 0},
    "geometry": [{"file": "town.osm"}],
    "transmitters": [{"position": [-50, 2, 6]}],
    "receivers": [[50, 2, 4]],
    "solver": {"rays": 1e3, "reflection": False, "diffraction": False, "scattering": False, "over_roof": False},
}
FREE_DB = -83.33
TOWN_DB = 0.14 * 3.5**0.284 * 100


def loss_db(rfsim, town, scene=LINK):
    (rfsim.folder / "town.osm").write_text(town.text())
    rfsim.run(scene)
    return FREE_DB - column(rfsim, "gain_db")[0]


@pytest.mark.gdal
@pytest.mark.parametrize(
    ("draw", "wanted_db", "source"),
    [
        (lambda town: None, TOWN_DB, None),
        (lambda town: town.area(-90, -20, 90, 20, natural="water"), 0, "water and open land"),
        (lambda town: town.area(-90, -20, 0, 20, landuse="farmland"), TOWN_DB / 2, "water and open land"),
        (lambda town: town.area(-10, -20, 10, 20, leisure="park"), TOWN_DB * 1.2, "parks"),
        (lambda town: town.way([(-200, 0), (200, 0)], highway="residential"), 5, "roads"),
        (lambda town: town.way([(-200, 0), (200, 0)], highway="primary", tunnel="yes"), TOWN_DB, None),
        (lambda town: town.way([(-400, 20), (400, 20)], natural="coastline"), 0, "the coastline"),
        (lambda town: town.way([(400, 20), (-400, 20)], natural="coastline"), TOWN_DB, "the coastline"),
    ],
)
def test_the_map_says_where_clutter_stands(rfsim, draw, wanted_db, source):
    town = suburb()
    draw(town)
    assert loss_db(rfsim, town) == pytest.approx(wanted_db, abs=0.3)
    clutter = rfsim.summary()["clutter"]
    assert (clutter["kind"], clutter["from_data"]) == ("auto", [source] if source else [])
    assert "among buildings" in clutter["assumed"]

    rfsim("scene.yaml", "--export-geometry", "town.glb")
    assert loss_db(rfsim, town, LINK | {"geometry": [{"file": "town.glb"}]}) == pytest.approx(wanted_db, abs=0.3)


@pytest.mark.gdal
def test_in_open_country_only_what_is_mapped_stands(rfsim):
    def field():
        land = Osm()
        land.area(0, 100, 10, 110, building="barn", height=5)
        return land

    assert loss_db(rfsim, field()) == pytest.approx(0, abs=0.01)
    # A crown fills one cell of 5 m, at ITU-R P.833's 0.63 dB/m.
    tree, row, low, homes = field(), field(), field(), field()
    tree.node(2.5, 2.5, natural="tree")
    row.way([(2.5, -50), (2.5, 50)], natural="tree_row")
    low.node(2.5, 2.5, natural="tree", height=3)
    homes.area(-100, -50, 100, 50, landuse="residential")
    losses = [loss_db(rfsim, land) for land in (tree, row, low, homes)]
    assert losses == pytest.approx([3.15, 3.15, 0, TOWN_DB], abs=0.1)
    assert loss_db(rfsim, tree, LINK | {"prediction": "traced"}) == pytest.approx(0, abs=0.01)
    assert rfsim.summary()["clutter"] == {"kind": "none", "from_data": [], "assumed": ""}


@pytest.mark.gdal
def test_a_floor_plan_is_furnished_also_after_an_export(rfsim):
    plan = FAULTS / "plan_has_no_ceiling/scene.yaml"
    assert "furniture" in rfsim(plan, "--backend", "cpu").stdout
    rfsim(plan, "--export-geometry", "plan.glb")
    exported = yaml.safe_load(plan.read_text()) | {"geometry": [{"file": "plan.glb"}]}
    exported.pop("materials", None)
    for more, kind in (({}, "furnished"), ({"prediction": "traced"}, "none"), ({"format_version": 2}, "none")):
        rfsim.run(exported | more)
        assert rfsim.summary()["scene"]["clutter"] == kind


TOWN = {
    "frequency": "2.6 GHz",
    "prediction": "expected",
    "geometry": [{"ground": {"size": 2000}}],
    "transmitters": [{"name": "mast", "position": [0, 0, 40]}],
    "solver": {"rays": 1e3},
}


def test_a_scene_calibrated_with_version_2_opens_and_is_told_to_calibrate_again(rfsim):
    stored = TOWN | {"format_version": 2, "receivers": [[100, 0, 1.5]], "blend": {"median_weight": 0.6}}
    assert "calibrate" not in rfsim.run(stored).stderr
    assert [each["kind"] for each in rfsim.summary()["warning_details"]] == ["results_corrected"]
    assert "calibrate it again" in rfsim.run(stored | {"blend": {"median_weight": 0.43}}).stderr
    scene = rfsim.summary()["scene"]
    assert (scene["clutter"], scene["blend"]["median_weight"]) == ("none", 0.43)
    assert "calibrate" not in rfsim.run(scene).stderr


def test_calibration_recovers_the_clutter(rfsim):
    places = np.random.default_rng(1).uniform(-700, 700, (150, 2))
    scene = TOWN | {"clutter": "town", "measurements": {"file": "drive.csv", "height": 1.5, "floor": -160}}

    def write_drive(values):
        rows = (f"{x},{y},{value}\n" for (x, y), value in zip(places, values, strict=True))
        (rfsim.folder / "drive.csv").write_text("x,y,value\n" + "".join(rows))

    write_drive([-90] * len(places))
    rfsim.run(scene | {"clutter_model": {"density": 1.6, "scattering": -5}})
    write_drive(column(rfsim, "predicted_dbm", "residuals"))
    held = ("clutter", "floor", "scattering", "median_weight", "offset")
    rfsim.run(scene, "--calibrate", *(word for name in held for word in ("--fit", f"{name}=fixed")))
    model = yaml.safe_load((rfsim.out / "calibrated.yaml").read_text())["clutter_model"]
    assert model["density"] == pytest.approx(1.6, abs=0.25)
    assert model["scattering"] == pytest.approx(-5, abs=1)


def test_measurements_take_the_antenna_that_receivers_would(rfsim):
    rows = "".join(f"{200 + 10 * i},{i},1.5,{15 * i},-70\n" for i in range(24))
    (rfsim.folder / "drive.csv").write_text("x,y,z,azimuth,value\n" + rows)
    horn = {"pattern": "sector", "gain": 15}
    receivers = {"file": "drive.csv", "ignore": ["value"], "defaults": horn}
    scene = TOWN | {"receivers": receivers, "measurements": {"file": "drive.csv", "antenna": horn}}
    rfsim.run(scene)
    wanted = column(rfsim, "expected_power_dbm")
    assert np.ptp(wanted) > 20
    assert column(rfsim, "predicted_dbm", "residuals") == pytest.approx(wanted, abs=0.01)

    values = zip(rows.splitlines(), wanted, strict=True)
    (rfsim.folder / "drive.csv").write_text("x,y,z,azimuth,value\n" + "".join(f"{r[:-3]}{v}\n" for r, v in values))
    rfsim.run(scene, "--calibrate", "--fit", "scattering=fixed")
    assert rfsim.summary()["measurements"]["scores"]["in_sample"]["rmse_db"] < 0.3


@needs_shared
@pytest.mark.gdal
def test_places_that_are_quick_to_score_meet_their_measurements(rfsim):
    def scores(*arguments):
        script = [sys.executable, ROOT / "bench/drive_tests.py", rfsim.path, "--set", "solver.rays=1e5", *arguments]
        lines = subprocess.run(script, capture_output=True, text=True, check=True).stdout.splitlines()
        return {words[0]: (float(words[2]), float(words[3])) for words in map(str.split, lines[1:])}

    suburb, wood = (SHARED / "measured" / name / "scene.yaml" for name in ("boulder_3500", "boulder_wood_28g"))
    default = scores(suburb, wood)
    assert default["boulder_3500"][1] <= 8
    assert abs(default["boulder_wood_28g"][0]) < 8
    assert scores(suburb, "--set", "clutter=leafy")["boulder_3500"][1] <= 5.5
