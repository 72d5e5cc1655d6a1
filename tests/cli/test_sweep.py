"""--sweep and --compare on the CPU, with axes small enough for a test."""

import json
import resource
import signal
import subprocess

import pytest

BRIEF = "point_time: 1 ms\nsample_warps: 64\ndry_run_rays: 2e4\ndepths: [2]\n"
CITIES = BRIEF + "triangles: [100, 1000]\nrays: [1e3, 1e4]\nmap_side: 8\n"


def sweep(rfsim, settings, *arguments, out="out", **options):
    (rfsim.folder / "sweep.yaml").write_text(settings)
    done = rfsim("--sweep", "sweep.yaml", "--backend", "cpu", "--out", out, *arguments, **options)
    return done, json.loads((rfsim.folder / out / "sweep.json").read_text())


def test_without_a_gpu_it_runs_the_cpu_axes_and_the_model(rfsim):
    done, record = sweep(rfsim, CITIES)
    assert record["complete"]
    assert "No GPU" in done.stdout
    assert done.stdout.startswith("Why can a small job finish sooner on a K40 than on a P100?")
    assert "recorded sweep" in record["answer"]["basis"]
    assert all(bar["ms"] >= 0 for bar in record["answer"]["bars"])
    assert {scene["name"] for scene in record["scenes"]} == {"city-100", "city-1e3", "detail-100", "detail-1e3"}
    assert {scene["cells"] for scene in record["scenes"]} == {64}
    assert len(record["cold_runs"]) >= 2
    assert all(run["wall_ms"] for run in record["cold_runs"])
    rows = rfsim.table("sweep")
    assert len(rows) == len(record["points"])
    assert all(0 < float(row["touched_bytes"]) < 2 * float(row["bvh_bytes"]) for row in rows)
    assert (rfsim.out / "report.html").read_text().count("<svg") >= 5

    # The replay on the host follows the same rays as the solver.
    profiles = {json.dumps(profile["work"]): profile for profile in record["profiles"]}
    for point in record["points"]:
        if point["work"]["rays"] == 1000:
            profile = profiles[json.dumps(point["work"])]
            assert profile["warps"] * profile["segments"] == pytest.approx(point["kernel_segments"], rel=0.05)


def test_compare_overlays_like_work_and_refuses_the_rest(rfsim):
    settings = CITIES + "axes: [rays]\n"
    sweep(rfsim, settings, out="a")
    sweep(rfsim, settings, "--threads", "1", out="b")
    sweep(rfsim, settings + "seed: 2\n", out="c")
    assert "Ray kernel on city-1e3" in rfsim("--compare", "a/sweep.json", "b/sweep.json", "--out", "out").stdout
    assert "<svg" in (rfsim.out / "report.html").read_text()
    assert "cannot be compared" in rfsim("--compare", "a/sweep.json", "c/sweep.json", status=2).stderr


def test_my_own_scene_gets_a_forecast_for_each_card(rfsim, block):
    rfsim.write(block)
    cards = "cards: [{name: tiny, like: K40, memory_gb: 0.1}]\n"
    done, record = sweep(rfsim, BRIEF + cards, "--scene", "scene.yaml", "--set", "solver.rays=3e4")
    assert "Which machine should run this job" in done.stdout
    assert max(point["rays"] for point in record["points"]) == 2 * 30000
    jobs = {job["card"]: job for job in record["predicted_jobs"]}
    assert jobs["H100"]["fits_memory"]
    assert not jobs["tiny"]["fits_memory"]
    assert 0 < jobs["H100"]["whole_s"] < jobs["GTX 480"]["whole_s"]


def test_receivers_count_in_the_forecast_and_unmodelled_work_gets_none(rfsim, block):
    def solver_s(**more):
        rfsim.write(block | more)
        done, record = sweep(rfsim, BRIEF + "axes: []\n", "--scene", "scene.yaml")
        return done.stdout, {job["card"]: job["solver_s"] for job in record["predicted_jobs"]}

    assert solver_s(receivers={"random": {"count": 20000}})[1]["H100"] > 3 * solver_s()[1]["H100"]
    text, forecast = solver_s(receivers={"random": {"count": 5}}, profiles=True)
    assert "No figure is given" in text
    assert not forecast


def test_a_scene_too_big_for_memory_is_skipped_with_the_reason(rfsim):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (16 << 30, 16 << 30))

    if subprocess.run([rfsim.path, "--version"], preexec_fn=cap, capture_output=True).returncode != 0:
        pytest.skip("a sanitizer's shadow memory does not fit under a cap")
    settings = BRIEF + "axes: [regimes]\ntriangles: [100, 1e8]\nrays: 1e3\nreference: {triangles: 100}\nmap_side: 8\n"
    done, record = sweep(rfsim, settings, preexec_fn=cap)
    assert [bool(point["skipped"]) for point in record["points"]] == [False, True]
    assert "host memory" in record["points"][1]["skipped"]
    assert "Skipped city-1e8" in done.stdout


def test_an_interrupted_sweep_keeps_its_finished_points(rfsim):
    settings = (
        "axes: [scenes]\ntriangles: [100, 1e3, 1e4]\nrays: 1e5\nreference: {triangles: 100}\nnoise: 0\nmap_side: 8\n"
    )
    (rfsim.folder / "sweep.yaml").write_text(settings)
    command = [rfsim.path, "--sweep", "sweep.yaml", "--backend", "cpu", "--out", "out"]
    with subprocess.Popen(command, cwd=rfsim.folder, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if "detail-100" in line)
        process.send_signal(signal.SIGINT)
        assert "finished points" in process.stderr.read()
    assert process.returncode == 1
    record = json.loads((rfsim.out / "sweep.json").read_text())
    assert not record["complete"]
    assert record["points"][0]["ray_kernel_ms"]
    assert "stopped early" in rfsim("--compare", "out/sweep.json").stdout
