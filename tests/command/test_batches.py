"""Folders: resuming, collisions, crashes and Ctrl+C."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

import models
from running import COMMAND, QUICK, contents, listing, reports, skerry, statuses, wait_for

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="it needs POSIX signals or scripts")
BATCH = ["pack", "in", "-o", "out", "-j", "1", "--report", "report.json"]
ENDLESS = ["--effort", "best", "--rotation", "any", "--attempts", "65536", "--threads", "1"]


def write_assets(names):
    for name in names:
        models.write(f"in/{name}.obj", f"mtllib {name}.mtl\nusemtl paint\n{models.quads_obj()}")
        models.write(f"in/{name}.mtl", f"newmtl paint\nKd 1 0 0\nmap_Kd {name}.png\n")


def edit_in_disguise(file, old, new):
    """The size and the date stay."""
    file = Path(file)
    status = file.stat()
    file.write_bytes(file.read_bytes().replace(old, new))
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))


def test_a_second_run_does_only_what_changed():
    changed = ["input", "library", "texture", "output", "lost", "record"]
    write_assets([*changed, "same", "touched"])
    assert skerry(*BATCH, *QUICK).status == 0
    first, written = reports("report.json"), Path("out/same.obj").stat().st_mtime_ns

    edit_in_disguise("in/input.obj", b"v 0 0 0", b"v 0 0 1")
    edit_in_disguise("in/library.mtl", b"Kd 1 0 0", b"Kd 0 1 0")
    models.gradient(Path("in/texture.png").absolute())
    edit_in_disguise("out/output.obj", b"vt 0.", b"vt 1.")
    Path("out/lost.mtl").unlink()
    models.write("out/.skerry/record.obj.json", "[")
    Path("in/touched.obj").touch()
    ran = skerry(*BATCH, *QUICK)

    assert (ran.status, ran.out[-1].split(", ")[:2]) == (0, ["8 files: 6 packed", "2 skipped"])
    assert {name for name, status in statuses("report.json").items() if status == "packed"} == {
        f"{name}.obj" for name in changed
    }
    assert reports("report.json")["same.obj"] == first["same.obj"] | {"status": "skipped"}
    assert Path("out/same.obj").stat().st_mtime_ns == written


def test_other_options_or_force_do_the_work_again():
    write_assets("a")
    for more, status in [([], "packed"), (["--seed=1"], "packed"), (["--seed=1", "--force"], "packed")]:
        skerry(*BATCH, *QUICK, *more)
        assert statuses("report.json") == {"a.obj": status}
    # What is finished needs no Blender.
    assert skerry(*BATCH, *QUICK, "--seed=1", "--blender", "absent").out[0].startswith("1 file: 1 skipped")


def test_an_output_folder_inside_the_input_is_not_read():
    write_assets("a")
    models.write("in/._a.obj", "macOS leaves these")
    for status in ("packed", "skipped"):
        skerry("pack", "in", "-o", "in/packed", "--report", "report.json", *QUICK)
        assert statuses("report.json") == {"a.obj": status}


def test_packing_in_place_leaves_shared_side_files_alone():
    write_assets("a")
    shared = Path("in/a.mtl").read_bytes()
    models.write("in/b.obj", Path("in/a.obj").read_bytes())
    for status in ("packed", "skipped"):
        skerry("pack", "in", "--overwrite", "-j", 1, "--report", "report.json", *QUICK)
        assert statuses("report.json") == {"a.obj": status, "b.obj": status}
    assert Path("in/a.mtl").read_bytes() == shared
    assert "mtllib a-2.mtl" in Path("in/a.obj").read_text("utf-8")
    assert listing("in") == ["a-2.mtl", "a.mtl", "a.obj", "b.mtl", "b.obj"]


def test_outputs_that_would_collide_are_refused():
    models.write("in/a.obj", "")
    if Path("in/a.OBJ").exists():
        pytest.skip("this disk cannot hold both")
    models.write("in/a.OBJ", "")
    assert "would collide with that of in/a.OBJ" in skerry(*BATCH).err[1]


def test_a_failure_to_publish_puts_the_old_files_back(monkeypatch):
    from skerry._command import staging

    moves = [
        (models.write(f"stage/{name}", "new"), Path("out", name)) for name in ("a.bin", "a.png", "a.gltf")
    ]
    models.write("out/a.bin", "old")
    models.write("out/a.gltf", "old")
    replace = Path.replace

    def locked(file, target):
        if target.name == "a.gltf":
            raise PermissionError
        return replace(file, target)

    monkeypatch.setattr(Path, "replace", locked)
    with pytest.raises(PermissionError):
        staging.publish(moves, [])
    assert contents("out") == {"a.bin": b"old", "a.gltf": b"old"}


def test_the_draft_of_a_worker_that_died_is_swept(monkeypatch):
    from skerry._command import staging

    def die(_):
        staging.sweep([Path("out/a.obj")], "run")
        raise SystemExit(listing("out"))

    monkeypatch.setattr(os, "fsync", die)
    with pytest.raises(SystemExit, match=r"\[\]"):
        staging.publish([(models.write("stage/a.obj", "new"), Path("out/a.obj"))], [], "run")


@posix_only
def test_a_named_program_is_started_once_and_again_after_a_crash():
    """The program is bpy behind Blender's command line, and aborts when it opens crash.obj."""
    program = models.write(
        "my blender",
        f"""#!{sys.executable}
import os, resource, runpy, sys
assert {{"--background", "--factory-startup", "--disable-autoexec"}} < set(sys.argv)
print("Blender says hello", end="")
open("starts", "a").write(os.environ["BLENDER_USER_RESOURCES"] + "\\n")
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
sys.addaudithook(lambda event, args: event == "open" and str(args[0]).endswith("crash.obj") and os.abort())
runpy.run_path(sys.argv[sys.argv.index("--python") + 1], run_name="__main__")
""",
    )
    program.chmod(0o755)
    write_assets(["a", "b", "crash", "y", "z"])
    for library in Path("in").glob("*.mtl"):
        library.write_text("newmtl paint\n")
    ran = skerry(*BATCH, *QUICK, "--carry-textures", "--blender", program.absolute())

    assert ran.status == 1
    assert any(line.startswith("in/crash.obj: error: Blender crashed") for line in ran.err)
    assert [name for name in listing("out") if ".mtl" not in name] == ["a.obj", "b.obj", "y.obj", "z.obj"]
    profiles = Path("starts").read_text("utf-8").splitlines()
    assert len(profiles) == 2
    assert not any(
        Path(profile).exists() or profile == os.environ["BLENDER_USER_RESOURCES"] for profile in profiles
    )


def test_a_file_that_takes_too_long_is_stopped():
    models.write("in/slow.obj", models.quads_obj(60))
    ran = skerry(*BATCH, *ENDLESS, "--timeout", 1)
    assert (ran.status, listing("out")) == (1, [])
    assert "more than 1 s" in ran.err[0]


@posix_only
def test_ctrl_c_ends_the_workers_and_leaves_no_part_of_a_file():
    models.write("in/a.obj", models.quads_obj(1))
    for name in "bc":
        models.write(f"in/{name}.obj", models.quads_obj(60))
    with subprocess.Popen([*COMMAND, *BATCH, *ENDLESS], stderr=subprocess.PIPE, text=True) as command:
        try:
            wait_for(
                lambda: Path("out/.skerry/a.obj.json").exists() and list(Path("out").glob(".skerry-*")),
                command,
            )
            (worker,) = psutil.Process(command.pid).children()
            command.send_signal(signal.SIGINT)
            assert command.wait(60) == 130
        finally:
            command.kill()
        assert "Traceback" not in command.stderr.read()
    assert not worker.is_running()
    assert sorted(file.name for file in Path("out").iterdir()) == [".skerry", "a.obj"]
