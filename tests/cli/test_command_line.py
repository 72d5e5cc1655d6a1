import os
import pty
import re
import select
import signal
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def test_help_version_and_devices(rfsim):
    assert "--calibrate" in rfsim("--help").stdout
    assert re.fullmatch(r"rfsim \d+\.\d+\.\d+\n", rfsim("--version").stdout)
    assert "cpu" in rfsim("--devices").stdout.lower()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "--init"),
        (["absent.yaml"], "absent.yaml"),
        (["scene.yaml", "scene.yaml"], "one scene file"),
        (["scene.yaml", "--thread", "2"], "did you mean '--threads'"),
        (["scene.yaml", "--threads", "-1"], "--threads"),
        (["scene.yaml", "--backend", "cuda"], "auto, cpu or gpu"),
        (["scene.yaml", "--quick"], "only for --sweep"),
        (["scene.yaml", "--check", "--sweep"], "cannot be used with"),
        (["scene.yaml", "--set", "solver.ray=5"], "did you mean 'rays'"),
        (["scene.yaml", "--calibrate"], "measurements"),
        (["scene.yaml", "--fit", "tilt=0:5"], "--calibrate"),
        (["scene.yaml", "--calibrate", "--fit", "tlt=0:5"], "did you mean 'tilt'"),
        (["scene.yaml", "--calibrate", "--fit", "tilt=5:0"], "LOW:HIGH"),
        (["scene.yaml", "--out", "scene.yaml"], "output folder"),
    ],
)
def test_wrong_input_gives_its_cause_and_status_2(rfsim, block, arguments, cause):
    rfsim.write(block)
    done = rfsim(*arguments, status=2)
    assert cause in done.stderr
    assert not done.stdout
    assert not rfsim.out.exists()


def test_check_tells_the_size_and_writes_nothing(rfsim, block):
    done = rfsim.run(block, "--check", "--set", "map.cell=0.1", "--set", "solver.rays=1e12")
    assert re.search(r"path_gain.npy +7.7 MB", done.stdout)  # 2 x 800 x 1200 floats.
    assert not rfsim.out.exists()


def test_init_writes_a_scene_that_runs_and_overwrites_nothing(rfsim):
    rfsim("--init")
    assert "exists" in rfsim("--init", status=2).stderr
    done = rfsim("scene.yaml", "--backend", "cpu", "--set", "solver.rays=1e4", "--set", "map.cell=10")
    assert [warning["kind"] for warning in rfsim.summary()["warning_details"]] == ["too_few_rays"]
    assert "raise solver.rays" in done.stderr
    assert rfsim.array("path_gain").any()


@pytest.mark.parametrize("scene", sorted((ROOT / "scenes").glob("*.yaml")), ids=lambda path: path.name)
def test_example_scenes_load_without_warnings(rfsim, scene):
    assert not rfsim(scene, "--check").stderr


def test_a_long_run_shows_progress_at_a_terminal(rfsim, block):
    rfsim.write(block)
    screen, terminal = pty.openpty()
    command = [rfsim.path, "scene.yaml", "--backend", "cpu", "--set", "solver.rays=1e11"]
    with subprocess.Popen(command, cwd=rfsim.folder, stderr=terminal) as process:
        shown = os.read(screen, 1000) if select.select([screen], [], [], 30)[0] else b""
        process.send_signal(signal.SIGINT)
    os.close(screen)
    os.close(terminal)
    assert re.match(rb"\r\[[# ]+\] +\d+%", shown)


def test_the_readme_links_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in (ROOT / "docs").glob("*.md") if f"(docs/{page.name})" not in readme] == []


def test_links_in_the_docs_lead_to_files_and_headings():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
        return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}

    for page in [*ROOT.glob("*.md"), *(ROOT / "docs").glob("*.md")]:
        for target in re.findall(r"\]\((?!https?:)([^)]+)", page.read_text(encoding="utf-8")):
            file, _, anchor = target.partition("#")
            other = page.parent / file if file else page
            assert other.exists() and (not anchor or anchor in anchors(other)), f"{page.name} links to {target}"
