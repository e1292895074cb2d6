import shutil
import subprocess
from pathlib import Path

from distributed import Client, LocalCluster

from tests.support import COMMAND, FAST, radioseg, refusal, wait_for


def results(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*.jsonl")}


def test_a_rerun_skips_what_is_done_and_a_bad_file_stops_nothing(bulletin, tmp_path):
    folder = tmp_path / "archive"
    (folder / "三月").mkdir(parents=True)
    for name in ("a.jsonl", "三月/a.jsonl"):
        shutil.copy(bulletin, folder / name)
    (folder / "bad.jsonl").write_text("{oops")
    (folder / "notes.docx").write_text("not a recording")
    out = folder / "out"
    done = radioseg("replay", folder, "--out", out, status=2)
    assert "bad.jsonl, line 1" in done.stderr and "2 done, 0 already done, 1 failed" in done.stderr
    assert (
        results(out)["a.events.jsonl"].decode()
        == radioseg("replay", folder / "a.jsonl", "--json").stdout
    )
    assert set(results(out)) == {"a.events.jsonl", "三月/a.events.jsonl"}

    (folder / "bad.jsonl").unlink()
    done = radioseg("replay", folder, "--out", out, "--mentions", "地震")
    assert "0 done, 2 already done" in done.stderr and done.stdout.count("WEA") == 2
    assert "other settings" in refusal("replay", folder, "--out", out, "--method", "paper")
    assert (
        "2 done"
        in radioseg("replay", folder, "--out", out, "--method", "paper", "--overwrite").stderr
    )


def test_a_cluster_that_loses_a_worker_matches_a_local_run(recording, fast_engine, tmp_path):
    (tmp_path / "in").mkdir()
    for number in range(6):
        data = recording.read_bytes()
        (tmp_path / "in" / f"{number}.wav").write_bytes(data[:999] + bytes([number]) + data[1000:])
    arguments = ["replay", tmp_path / "in", "--recogniser", FAST, "--out"]
    radioseg(*arguments, tmp_path / "local")
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        ) as cluster,
        Client(cluster) as client,
        subprocess.Popen(
            [*COMMAND, *arguments, tmp_path / "far", "--scheduler", cluster.scheduler_address]
        ) as run,
    ):
        wait_for(lambda: Path(tmp_path / "far").exists() and results(tmp_path / "far"), 120)
        assert len(results(tmp_path / "far")) < 6
        cluster.workers[0].process.process._process.kill()
        assert run.wait(240) == 0
        assert len(client.get_events("radioseg")) <= 3  # a load for each worker there has been
    assert results(tmp_path / "far") == results(tmp_path / "local")
