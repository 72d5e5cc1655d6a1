"""Keeps the JSON Schema in step with the parser, whose messages list the keys and names that it takes."""

import json
import re
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
import yaml

ROOT = Path(__file__).resolve().parents[2]
SCHEMA = json.loads((ROOT / "schema/scene.schema.json").read_text(encoding="utf-8"))
VALIDATOR = jsonschema.Draft202012Validator(SCHEMA)

TABLE = {"file": "points.csv", "columns": {"x": "x"}, "decimal": "auto"}
BOX = {"min": [0, 0, 0], "max": [1, 1, 1]}
ANTENNA = {"pattern": "dipole", "polarization": "V", "array": {"cols": 2}, "steering": {"azimuth": 5}}
BASE = {"frequency": "1 GHz", "transmitters": [{"position": [0, 0, 9]}], "map": {"size": 10}}
# Between them, these have every mapping and every choice of the schema.
SECTIONS = [
    {
        "origin": {"lat": 1, "lon": 2},
        "solver": {"sampling": "aimed"},
        "technology": "lte",
        "launch": {},
        "network": {},
        "atmosphere": {},
    },
    {
        "geometry": [
            {"file": "a.obj", "up": "z", "rcs": "car"},
            {"box": BOX, "rcs": "agv"},
            {"ground": {"center": {"x": 0, "y": 0}}},
        ]
    },
    {"geometry": [{"city": {"blocks": [1, 1]}}], "materials": {"own": {"base": "wood", "lobe": "directive"}}},
    {"materials": {"own": {"layers": [{"base": "wood", "thickness": 0.02}]}}},
    {"blend": {"median_weight": 0.5, "in_sight": 0.5, "pattern_depth": "25 dB"}},
    {"buildings": {"model": "shell", "entry": "efficient"}, "prediction": "traced", "earth": {"k": 1}},
    {"vegetation": [{"box": BOX}, {"file": "a.obj"}]},
    {"map": {"size": 10, "classes": {"sinr_db": [0, 5]}}, "optimize": {"goal": "sinr", "cells": "all"}},
    {"transmitters": [{"position": {"x": 0, "y": 0, "z": 9}, "antenna": ANTENNA, "technology": "lte"}]},
    {"transmitters": TABLE | {"defaults": {"pattern": "sector", "polarization": "H", "technology": "nr"}}},
    {"receivers": TABLE | {"defaults": {"pattern": "sector", "polarization": "H"}}, "channel": {}},
    {"receivers": [{"position": [1, 1, 1]}], "measurements": TABLE | {"antenna": {}}},
    {"clutter": "leafy", "clutter_model": {"density": 2}},
    {"receivers": {"route": {"points": [[0, 0], [1, 0]]}}},
    {"receivers": {"random": {"count": 1}}},
    {"receivers": [[1, 1, 1]], "channel": {"taps": {"bandwidth": 1e6, "l_min": -1, "l_max": 1}}},
    {"objects": {"car": {"file": "a.obj", "up": "z", "route": {"points": [[0, 0], [1, 0]], "speed": 1}}}},
    {"objects": {"crate": {"box": BOX, "rcs": "human"}}, "time": {"steps": 2, "step": "1 ms"}},
]
GEODATA_SECTIONS = [
    {"population": {"file": "a.asc", "crs": "local", "per": "km2"}},
    {"geometry": [{"terrain": "a.asc", "crs": "local", "height_unit": "m"}]},
    {"land_cover": {"file": "a.asc", "crs": "local", "heights": {"1": 0, "2": 0, "3": 5, "4": 5}}},
    {"geometry": [{"file": "a.geojson", "height_unit": "m"}]},
    {"vegetation": [{"file": "a.geojson", "height_unit": "m"}]},
]
FILES = {
    "points.csv": "x,y,z,value\n1,2,3,-80\n",
    "a.obj": "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\nf 1 2 4\nf 1 3 4\nf 2 3 4\n",
    "a.asc": "ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 9\n1 2\n3 4\n",
    "a.geojson": '{"type": "Polygon", "coordinates": [[[0, 0], [1e-4, 0], [0, 1e-4], [0, 0]]]}',
}


def closed_sets(schema, value, path=()):
    """Where a scene has fixed keys or a choice among names, each with its part of the schema."""
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2]
        yield from closed_sets(SCHEMA["$defs"][name], value, path)
    for branch in schema.get("anyOf", []):
        if VALIDATOR.evolve(schema=branch).is_valid(value):
            yield from closed_sets(branch, value, path)
    if "enum" in schema or "properties" in schema:
        yield path, schema
    if isinstance(value, dict):
        for key, child in value.items():
            part = schema.get("properties", {}).get(key) or schema.get("additionalProperties")
            yield from closed_sets(part or {}, child, (*path, key))
    if isinstance(value, list):
        for index, child in enumerate(value):
            yield from closed_sets(schema.get("items", {}), child, (*path, index))


def spoiled(scene, path, is_choice):
    scene = json.loads(json.dumps(scene))
    parent = scene
    for step in path[:-1] if is_choice else path:
        parent = parent[step]
    parent[path[-1] if is_choice else "zzzzzz"] = "zzzzzz"
    return scene


def all_closed_sets(part):
    if isinstance(part, dict) and ("enum" in part or "properties" in part):
        yield part
    for child in part.values() if isinstance(part, dict) else part if isinstance(part, list) else []:
        yield from all_closed_sets(child)


def test_the_samples_reach_all_of_the_schema():
    jsonschema.Draft202012Validator.check_schema(SCHEMA)
    reached = [part for sections in SECTIONS + GEODATA_SECTIONS for _, part in closed_sets(SCHEMA, BASE | sections)]
    assert [part for part in all_closed_sets(SCHEMA) if part not in reached] == []


@pytest.mark.parametrize(
    "sections", SECTIONS + [pytest.param(sections, marks=pytest.mark.gdal) for sections in GEODATA_SECTIONS]
)
def test_schema_and_parser_take_the_same_keys_and_names(rfsim, sections):
    for name, text in FILES.items():
        (rfsim.folder / name).write_text(text)
    scene = BASE | sections
    VALIDATOR.validate(scene)
    rfsim.run(scene, "--check")
    for path, part in closed_sets(SCHEMA, scene):
        if sections is not SECTIONS[0] and not (path and path[0] in sections):
            continue
        wrong = spoiled(scene, path, "enum" in part)
        assert not VALIDATOR.is_valid(wrong)
        names = re.search(r"(?:Allowed here:|is not one of) (.*)", rfsim.run(wrong, "--check", status=2).stderr)[1]
        assert sorted(names.split(", ")) == sorted(part.get("enum") or part["properties"]), path


def test_the_projects_scenes_and_a_scene_with_all_defaults_are_valid(rfsim, block):
    for file in (ROOT / "scenes").rglob("*.yaml"):
        VALIDATOR.validate(yaml.safe_load(file.read_text(encoding="utf-8")))
    rfsim.run(block | {"receivers": {"random": {"count": 1}}, "channel": {"subcarriers": 2}})
    VALIDATOR.validate(rfsim.summary()["scene"])


def test_the_schema_and_the_reference_follow_the_table_of_keys(rfsim):
    subprocess.run([sys.executable, ROOT / "scripts/keys.py", "--check", rfsim.path], check=True)
    page = (ROOT / "docs/keys.md").read_text(encoding="utf-8")
    keys = {key for part in all_closed_sets(SCHEMA) for key in part.get("properties", [])}
    assert sorted(key for key in keys if f"`{key}`" not in page) == []
