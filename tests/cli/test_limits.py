"""Past a limit, input is refused at once, before it has filled the memory."""

import json
import resource

import pytest

SCENE = "frequency: 1 GHz\ntransmitters: [{position: [0, 0, 9]}]\nmap: {size: 10}\n"
ALIASES = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12)
)
PLY = "ply\nformat ascii 1.0\nelement face 200000000\nproperty list uchar int vertex_indices\nend_header\n"
TRIANGLES = "v 0 0 0\nv 1 0 0\nv 0 1 0\n" + "f 1 2 3\n" * 20_000


def xml(*elements):
    return "<scene>" + "".join(elements) + "</scene>"


def geometry(name):
    return f"{SCENE}geometry: [{{file: {name}}}]"


def instances(members, copies):
    group = f'<shape type="shapegroup" id="g">{members}</shape>'
    return xml(group, '<shape type="instance"><ref id="g"/></shape>' * copies)


def gltf_of_many_nodes():
    mesh = {"primitives": [{"attributes": {"POSITION": 0}}]}
    return json.dumps(
        {
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": list(range(2000))}],
            "scene": 0,
            "nodes": [{"mesh": 0}] * 2000,
            "meshes": [mesh],
            "accessors": [{"bufferView": 0, "componentType": 5126, "count": 300_000, "type": "VEC3"}],
            "bufferViews": [{"buffer": 0, "byteLength": 3_600_000}],
            "buffers": [{"byteLength": 3_600_000, "uri": "a.bin"}],
        }
    )


# The scene, the files beside it (a number is the size of a file of zeros), and what the message must say.
CASES = {
    "scene size": ("", {"scene.yaml": 33 << 20}, "limit for its kind is 32 MiB"),
    "mesh size": (geometry("a.ply"), {"a.ply": 5 << 30}, "limit for its kind is 4096 MiB"),
    "table size": (SCENE + "receivers: {file: a.csv}", {"a.csv": 600 << 20}, "limit for its kind is 512 MiB"),
    "XML size": (geometry("a.xml"), {"a.xml": 300 << 20}, "limit for its kind is 256 MiB"),
    "pattern size": (SCENE.replace("9]", "9], antenna: {pattern: a.msi}"), {"a.msi": 33 << 20}, "is 32 MiB"),
    "brackets": ("a: " + "[" * 5_000_000, {}, "nested more than 64 deep"),
    "dashes": ("- " * 5_000_000, {}, "nested more than 64 deep"),
    "aliases": (ALIASES, {}, "aliases expand past the limit"),
    "JSON nesting": (geometry("a.json"), {"a.json": '{"CityObjects":' + "[" * 1_000_000}, "nested more than 64"),
    "include loop": (geometry("a.xml"), {"a.xml": xml('<include filename="a.xml"/>')}, "includes pass the limit"),
    "include fan": (
        geometry("0.xml"),
        {f"{n}.xml": xml(f'<include filename="{n + 1}.xml"/>' * 50 * (n < 9)) for n in range(10)},
        "includes pass the limit",
    ),
    "XML shapes": (geometry("a.xml"), {"a.xml": instances('<shape type="cube"/>' * 2000, 2000)}, "more shapes than"),
    "XML triangles": (
        geometry("a.xml"),
        {
            "a.xml": instances('<shape type="obj"><string name="filename" value="a.obj"/></shape>', 6000),
            "a.obj": TRIANGLES,
        },
        "triangles are more than the limit",
    ),
    "PLY triangles": (geometry("a.ply"), {"a.ply": PLY}, "triangles are more than the limit"),
    "glTF triangles": (geometry("a.gltf"), {"a.gltf": gltf_of_many_nodes(), "a.bin": 3_600_000}, "more than the limit"),
    "city triangles": (SCENE + "geometry: [{city: {blocks: [2000, 2000]}}]", {}, "triangles are more than the limit"),
    "corners": (geometry("a.obj"), {"a.obj": "v 0 0 0\nf" + " 1" * 60_000}, "the limit is 50000"),
    "coordinates": (geometry("a.obj"), {"a.obj": "v 0 0 1e9"}, "beyond the limit"),
    "cells": (SCENE.replace("size: 10", "size: 1 km, cell: 1 mm"), {}, "pixels are more than the limit"),
    "depth": (SCENE + "solver: {max_depth: 33}", {}, "limit of 32"),
    "rays": (SCENE + "solver: {rays: 1e14}", {}, "limit of 10000000000000"),
    "route": (SCENE + "receivers: {route: {points: [[0, 0], [1e7, 0]]}}", {}, "receivers are more than the limit"),
    "drop": (SCENE + "receivers: {random: {count: 1e9}}", {}, "limit of 5000000"),
    "array": (SCENE.replace("9]", "9], antenna: {array: {rows: 99, cols: 99}}"), {}, "elements are more than"),
    "transmitters": (
        SCENE.replace("[{position: [0, 0, 9]}]", "{file: a.csv}"),
        {"a.csv": "x,y,z\n" + "1,2,3\n" * 10_001},
        "more transmitters than the limit",
    ),
    "columns": (SCENE + "receivers: {file: a.csv}", {"a.csv": "x,y,z\n" + "1," * 3000}, "more columns than the limit"),
}
TERRAIN = (
    SCENE + "geometry: [{terrain: a.asc, crs: local, cell: 1 mm}]",
    {"a.asc": "ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 99\n1 2\n3 4\n"},
    "terrain posts are more than the limit",
)


def cap_memory():
    resource.setrlimit(resource.RLIMIT_AS, (500 << 20,) * 2)


def cap_memory_and_time():
    cap_memory()
    resource.setrlimit(resource.RLIMIT_CPU, (1, 1))  # Processor time, which a busy machine does not stretch.


@pytest.mark.parametrize(
    ("scene", "files", "message"),
    [pytest.param(*case, id=name) for name, case in CASES.items()]
    + [pytest.param(*TERRAIN, id="terrain", marks=pytest.mark.gdal)],
)
def test_a_limit_is_named_within_a_second_and_500_mb(rfsim, scene, files, message):
    for name, content in ({"scene.yaml": scene} | files).items():
        with (rfsim.folder / name).open("w") as file:
            file.truncate(content) if isinstance(content, int) else file.write(content)
    done = rfsim("scene.yaml", "--backend", "cpu", "--threads", "1", status=2, preexec_fn=cap_memory_and_time)
    assert message in done.stderr
    assert not rfsim.out.exists()


def test_running_out_of_memory_is_a_message_and_keeps_the_previous_results(rfsim, block):
    rfsim.run(block)
    before = rfsim.snapshot()
    block["geometry"] = [{"city": {"triangles": 9e7, "blocks": [2, 2]}}]
    done = rfsim.run(block, "--threads", "1", status=1, preexec_fn=cap_memory)
    assert "out of memory" in done.stderr
    assert rfsim.snapshot() == before
