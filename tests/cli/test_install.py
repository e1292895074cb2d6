"""The product as users get it: outside the checkout, from a wheel or from git."""

import json
import shutil
import site
import subprocess
import sys
import venv

import pytest

from tests.support import FAST, ROOT, only, program


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_runs(source, bulletin, fast_engine, tmp_path):
    def run(*command):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr
        return done.stdout

    copy = tmp_path / "project"
    shutil.copytree(ROOT / "radioseg_stream", copy / "radioseg_stream")
    for name in ("pyproject.toml", "README.md", "NOTICE", ".gitignore"):
        shutil.copy(ROOT / name, copy)
    if source == "wheel":
        run(sys.executable, "-m", "build", "--wheel", "--outdir", "dist", copy)
        (requirement,) = (tmp_path / "dist").iterdir()
    else:
        git = (
            program("git"),
            "-C",
            copy,
            "-c",
            "user.name=test",
            "-c",
            "user.email=test@localhost",
        )
        for step in (["init"], ["add", "."], ["commit", "-m", "test"]):
            run(*git, *step)
        requirement = f"git+{copy.as_uri()}"
    venv.create(tmp_path / "env")
    python = tmp_path / "env" / "bin" / "python"
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", requirement)
    shutil.rmtree(copy)
    (packages,) = (tmp_path / "env").glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text(site.getsitepackages()[0])

    assert str(packages) in run(python, "-c", "import radioseg_stream as r; print(r.__file__)")
    command = python.with_name("radioseg")
    assert run(command, "replay", bulletin, "--report", "report.html").count("story") == 6
    if source == "wheel":
        demo = run(command, "demo", "--json", "--speed", "50", "--recogniser", FAST)
        assert only("story", map(json.loads, demo.splitlines()))
