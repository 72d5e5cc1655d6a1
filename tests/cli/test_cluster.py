"""One command under mpirun, on CPU ranks."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest


@pytest.fixture
def mpirun(rfsim):
    """Starts mpirun with one rank for each list of further arguments."""
    if not shutil.which("mpirun") or not Path(rfsim.path).with_name("rfsim_mpi.so").exists():
        pytest.skip("needs Open MPI, and rfsim built with it")

    def run(*ranks):
        command = [
            "mpirun",
            "--oversubscribe",
            "--bind-to",
            "none",
            "--mca",
            "pml",
            "ob1",
            "--mca",
            "btl",
            "self,vader",
        ]
        for arguments in ranks:
            command += ["-n", "1", *arguments, ":"]
        environment = os.environ | {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
        # Open MPI keeps much of its memory to the end.
        environment["ASAN_OPTIONS"] = environment.get("ASAN_OPTIONS", "") + ":detect_leaks=0"
        options = {"cwd": rfsim.folder, "env": environment, "capture_output": True, "text": True, "timeout": 120}
        return subprocess.run(command[:-1], stdin=subprocess.DEVNULL, **options)

    return run


def rank(rfsim, *arguments):
    return [rfsim.path, "scene.yaml", "--backend", "cpu", "--threads", "1", *arguments]


@pytest.mark.parametrize("ranks", [1, 2, 3])
def test_ranks_give_the_bytes_of_one_process(rfsim, mpirun, block, ranks):
    block["solver"] |= {"diffraction": True, "over_roof": True}
    block["receivers"] = [{"name": "a", "position": [30, -30, 1.5]}]
    rfsim.run(block)
    alone, segments = rfsim.snapshot(), rfsim.summary()["segments"]
    shutil.rmtree(rfsim.out)

    done = mpirun(*[rank(rfsim)] * ranks)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("Results") == 1
    for name in ("path_gain.npy", "path_gain_error_db.npy", "paths.csv"):
        assert rfsim.snapshot()[name] == alone[name]
    summary = rfsim.summary()
    assert summary["segments"] == segments
    assert len(summary["workers"]) == ranks
    assert all(worker["timing_ms"]["trace"] > 0 for worker in summary["workers"])


@pytest.mark.parametrize(
    ("mistake", "message"), [("solver.rais=1", "rfsim (rank 1)"), ("solver.seed=7", "another scene")]
)
def test_a_wrong_rank_ends_the_job_and_keeps_the_old_results(rfsim, mpirun, block, mistake, message):
    rfsim.run(block)
    before = rfsim.snapshot()
    done = mpirun(rank(rfsim), rank(rfsim, "--set", mistake))
    assert done.returncode == 2
    assert message in done.stderr
    assert rfsim.snapshot() == before


def test_a_rank_that_is_killed_while_tracing_ends_the_job(rfsim, mpirun, block):
    block["solver"]["rays"] = 1e11
    rfsim.write(block)
    done = mpirun(rank(rfsim), ["timeout", "--foreground", "--signal", "KILL", "2", *rank(rfsim)])
    assert done.returncode != 0
    assert not (rfsim.out / "path_gain.npy").exists()


def test_wrong_uses_of_gpus_are_named(rfsim, block):
    rfsim.write(block)
    assert "numbers such as 0,1" in rfsim("scene.yaml", "--gpus", "first", status=2).stderr
    assert "--backend cpu" in rfsim("scene.yaml", "--gpus", "0", "--backend", "cpu", status=2).stderr


def slurm_task(task, step=0, tasks=2):
    names = {"JOB_ID": 41, "STEP_ID": step, "PROCID": task, "NTASKS": 2, "STEP_NUM_TASKS": tasks}
    return os.environ | {f"SLURM_{name}": str(value) for name, value in names.items() if value is not None}


def test_slurm_tasks_that_share_a_folder_are_told_what_to_do(rfsim, block):
    rfsim.run(block, env=slurm_task(0))
    rfsim.run(block, env=slurm_task(0))
    gains = rfsim.array("path_gain")
    message = rfsim.run(block, "--set", "solver.seed=5", env=slurm_task(1), status=2).stderr
    assert "srun started 2 tasks" in message and "mpirun -n 2" in message
    assert (rfsim.array("path_gain") == gains).all()

    rfsim.run(block, "--out", "own", env=slurm_task(1))
    rfsim.run(block, env=slurm_task(1, step=1))
    assert len(list(rfsim.out.glob(".rfsim-task-*"))) == 1
    rfsim.run(block, env=slurm_task(0, step=1, tasks=None))


def test_ranks_of_another_launcher_do_not_each_run_the_whole_job(rfsim, block):
    hydra = {"PMI_RANK": "1", "PMI_SIZE": "2", "MPI_LOCALRANKID": "1", "MPI_LOCALNRANKS": "2"}
    refusal = rfsim.run(block, status=1, env=os.environ | hydra).stderr
    assert "rfsim (rank 1)" in refusal and "MPI" in refusal
    assert not rfsim.out.exists()
    # srun sets the first two for tasks that are separate jobs.
    rfsim.run(block, env=os.environ | {"PMI_RANK": "1", "PMI_SIZE": "2", "SLURM_STEP_NUM_TASKS": "2"})
