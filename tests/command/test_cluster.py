"""A batch on a real Dask cluster, which the test starts on the loopback address."""

import subprocess
from pathlib import Path

import psutil
from distributed import LocalCluster

import models
from running import COMMAND, QUICK, contents, skerry, statuses, wait_for


def test_a_batch_survives_the_death_of_a_worker():
    names = [f"{number:02}.obj" for number in range(16)]
    for number, name in enumerate(names):
        models.write(f"in/{name}", models.quads_obj(3 + number))
    models.write("in/broken.glb", "glTF")

    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        workers = [psutil.Process(nanny.pid) for nanny in cluster.workers.values()]
        words = [
            "pack",
            "in",
            "-o",
            "out",
            "--scheduler",
            cluster.scheduler_address,
            "--report",
            "report.json",
        ]
        with subprocess.Popen([*COMMAND, *words, *QUICK]) as command:
            try:
                wait_for(
                    lambda: list(Path("out").glob("*.obj")) and all(each.children() for each in workers),
                    command,
                )
                (orphan,) = workers[0].children()
                workers[0].kill()
                assert len(list(Path("out").glob("*.obj"))) < len(names)
                assert command.wait(200) == 1
            finally:
                command.kill()
        assert workers[1].children() == []
    wait_for(lambda: not orphan.is_running() or orphan.status() == psutil.STATUS_ZOMBIE)

    found = statuses("report.json")
    assert {name for name in found if found[name] == "failed"} == {"broken.glb"}
    skerry("pack", "in", "-o", "alone", "-j", 1, *QUICK)
    assert contents("out") == contents("alone")
    assert sorted(contents("out")) == names
