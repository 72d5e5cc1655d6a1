"""Site tables and logs as planning tools and phones export them."""

import shutil
import subprocess

import pytest
from conftest import seed

SITES = {"frequency": "3.5 GHz", "receivers": [{"position": [0, 100, 30]}]}
LOG = {"frequency": "2 GHz", "origin": {"lat": 48, "lon": 11}, "solver": {"rays": 1e3}}


def sites(rfsim, text, status=0, **keys):
    done = rfsim.run(SITES | {"transmitters": {"file": rfsim.put("sites.csv", text)} | keys}, status=status)
    return done.stderr if status else rfsim.summary()["scene"]["transmitters"]


def log(rfsim, text, names=("101",), status=0, **keys):
    masts = [{"name": name, "position": [0, 0, 30]} for name in names]
    measurements = {"file": rfsim.put("log.csv", text), "height": 1.5} | keys
    done = rfsim.run(LOG | {"transmitters": masts, "measurements": measurements}, status=status)
    return done.stderr if status else [float(row["measured_dbm"]) for row in rfsim.table("residuals")]


def test_a_planning_tools_headers_are_understood(rfsim):
    rfsim.put("K742.adf", seed("nsma/seed"))
    header = (
        "Transmitter;X;Y;Height (m);Antenna;Azimuth (°);Mechanical Downtilt (°);E-Tilt;Max Power (dBm);Polarisation"
    )
    [site] = sites(rfsim, f"{header}\nA_1;0;0;30,5;k742;120;2;10;43;X-Pol\n")
    antenna = site["antenna"]
    assert (site["name"], site["position"][2], site["power"]) == ("A_1", 30.5, 43)
    assert [antenna[key] for key in ("azimuth", "downtilt", "electrical_tilt", "polarization")] == [120, 2, 10, "cross"]
    assert antenna["pattern"].endswith("K742.adf")
    assert rfsim.summary()["warnings"] == []


def test_antenna_models_are_mapped_to_patterns_or_warned_of(rfsim):
    table = "name,x,y,z,Antenna Model\na,0,0,30,AQQA 64T\nb,0,0,30,Whip\n"
    found = sites(rfsim, table, patterns={"AQQA*": "tr38901"})
    assert [site["antenna"]["pattern"] for site in found] == ["tr38901", "isotropic"]
    assert "'Whip'" in rfsim.warnings("antenna_column_unused")[0]


@pytest.mark.parametrize("header", ["Total Tilt", "RET value tilt", "AntennaPort", "Beam"])
def test_an_unused_column_of_the_antenna_is_warned_of_until_it_is_ignored(rfsim, header):
    table = f"name,x,y,z,{header}\na,0,0,30,4\n"
    sites(rfsim, table)
    assert header in rfsim.warnings("antenna_column_unused")[0]
    sites(rfsim, table, ignore=header)
    assert rfsim.summary()["warnings"] == []


@pytest.mark.parametrize("keys", [{"ignore": "Power"}, {"ignore": ["pow*"]}, {"columns": {"power": None}}])
def test_a_recognised_column_can_be_switched_off(rfsim, keys):
    table = "name,x,y,z,Power\na,0,0,30,mains\n"
    assert "sites.csv:2" in sites(rfsim, table, status=2)
    assert sites(rfsim, table, **keys)[0]["power"] == 30


@pytest.mark.gdal
@pytest.mark.skipif(not shutil.which("ogr2ogr"), reason="GDAL's programs are not installed")
@pytest.mark.parametrize("name", ["sites.xlsx", "sites.ods"])
def test_a_workbook_is_read_as_its_csv(rfsim, name):
    expected = sites(rfsim, 'Cell ID,x,y,Height (ft),Power\n"Töölö, ""1""",0.125,-3,100,20 W\nb,1e3,4,50,\n')
    subprocess.run(["ogr2ogr", name, "sites.csv", "-oo", "AUTODETECT_TYPE=YES"], cwd=rfsim.folder, check=True)
    rfsim.run(SITES | {"transmitters": {"file": name}})
    assert rfsim.summary()["scene"]["transmitters"] == expected
    assert "sites" in rfsim.run(SITES | {"transmitters": {"file": name, "sheet": "Cells"}}, status=2).stderr


def test_marks_for_no_reading_and_no_fix_are_left_out_and_counted(rfsim):
    levels = ["-80", "2147483647", "-200", "n/a", "#DIV/0!", "0", "99", "", "-90.5"]
    places = ["0,0", ",", "NaN,NaN", "-1,-1", "0.0,0.0"]
    rows = [f"48.001,11.00{i},{level}" for i, level in enumerate(levels)] + [f"{place},-70" for place in places]
    assert log(rfsim, "\n".join(["Latitude,Longitude,RSRP", *rows])) == [-80, -90.5]
    assert [message.split(" rows")[0][-1] for message in rfsim.warnings("rows_left_out")] == ["7", "5"]


def test_the_column_that_names_the_transmitters_is_found_among_several(rfsim):
    text = "Timestamp\tLongitude\tLatitude\tNode\tCellID\tPSC\tLevel\tAltitude\n" + "".join(
        f"12.00.0{i}\t11.001\t48.00{i}\t7\t1\t{pci}\t-8{i}\t520\n"
        for i, pci in enumerate(["101", "55", "101.0", "102"])
    )
    assert log(rfsim, text, names=["101", "102"]) == [-80, -82, -83]


def test_a_log_of_several_cells_is_never_scored_against_one(rfsim):
    text = "lat,lon,PCI,rsrp\n48.001,11,7,-80\n48.002,11,8,-90\n48.003,11,7,-85\n"
    assert "'7' (2 rows), '8' (1 rows)" in log(rfsim, text, status=2)
    assert log(rfsim, text, ignore="PCI") == [-80, -90, -85]
