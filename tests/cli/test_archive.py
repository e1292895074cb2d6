import shutil
import subprocess
from contextlib import closing
from pathlib import Path

from distributed import Client, LocalCluster

from radioseg_stream import Engine, Settings
from radioseg_stream.batch.jobs import process
from radioseg_stream.batch.plan import plan
from radioseg_stream.recognition.whisper.cache import model_folder
from radioseg_stream.settings import InputOptions
from tests.support import COMMAND, FAST, Stopwatch, radioseg, refusal, wait_for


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
    (tmp_path / "mine").symlink_to(model_folder(FAST))  # a relative path, unknown to the workers
    # Workers share no memory of audio, and these recordings sound alike.
    arguments = ["replay", tmp_path / "in", "--recogniser", "mine", "--remember", "0", "--out"]
    radioseg(*arguments, tmp_path / "local", cwd=tmp_path)
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        ) as cluster,
        Client(cluster) as client,
        subprocess.Popen(
            [*COMMAND, *arguments, tmp_path / "far", "--scheduler", cluster.scheduler_address],
            cwd=tmp_path,
        ) as run,
    ):
        wait_for(lambda: Path(tmp_path / "far").exists() and results(tmp_path / "far"), 120)
        assert len(results(tmp_path / "far")) < 6
        cluster.workers[0].process.process._process.kill()
        assert run.wait(240) == 0
        assert len(client.get_events("radioseg")) <= 3  # a load for each worker there has been
    assert results(tmp_path / "far") == results(tmp_path / "local")


def test_a_recording_is_known_by_its_content(tmp_path):
    for day, line in (("mon", "強い地震がありました"), ("tue", "家で火事がありました")):
        (tmp_path / day).mkdir()
        (tmp_path / day / "news.txt").write_text(line * 3, encoding="utf-8")
    arguments = ("--out", tmp_path / "out")
    for day in ("mon", "tue"):
        assert "1 done" in radioseg("replay", tmp_path / day / "news.txt", *arguments).stderr
    assert ["火事".encode() in saved for _, saved in sorted(results(tmp_path / "out").items())] == [
        False,
        True,
    ]
    (tmp_path / "mon").rename(tmp_path / "moved")
    idle = ("--vad", "webrtc", "--threads", 1, "--pause", 0.5)
    for day in ("moved", "tue"):
        assert "1 already" in radioseg("replay", tmp_path / day, *arguments, *idle).stderr
    (tmp_path / "moved" / "news.txt").write_text("弱い地震がありました" * 3, encoding="utf-8")
    assert "another version" in refusal("replay", tmp_path / "moved", *arguments)


def test_results_of_release_0_1_count_as_done(tmp_path):
    shutil.copytree(Path(__file__).parent.parent / "released-0.1" / "archive", tmp_path / "a")
    for _ in range(2):
        done = radioseg("replay", tmp_path / "a", "--out", tmp_path / "a" / "out", "--topic", "WEA")
        assert "1 already done" in done.stderr and "地震" in done.stdout


def test_a_truncated_file_fails_on_every_run(recording, fast_engine, tmp_path):
    (tmp_path / "cut.wav").write_bytes(recording.read_bytes()[:200_000])
    for _ in range(2):
        done = radioseg(
            "replay", tmp_path, "--out", tmp_path / "out", "--recogniser", FAST, status=2
        )
        assert "truncated" in done.stderr and "0 already done, 1 failed" in done.stderr


async def test_a_recogniser_that_raises_fails_the_file(recording, tmp_path):
    recogniser = Stopwatch()
    recogniser.transcribe = lambda clips: 1 / 0
    (job,) = plan([recording], tmp_path, Settings(), InputOptions(), None)
    with closing(Engine(Settings(), recogniser)) as engine:
        outcome = await process(engine, job, InputOptions(), {})
    assert outcome.events is None and "recognition failed" in outcome.error


def test_links_odd_names_and_our_own_outputs(bulletin, tmp_path):
    folder, long = tmp_path / "in", "長" * 83
    for name in ("in/a/b", "in/a_b", f"in/{long}", "elsewhere/c"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(bulletin, tmp_path / f"{name}.jsonl")
    (folder / "linked").symlink_to(tmp_path / "elsewhere")
    (folder / "a" / "loop").symlink_to(folder)
    outputs = [
        f"--{k}={folder}/{{name}}.chapter.{s}"
        for k, s in (("vtt", "vtt"), ("labels", "txt"), ("chapters", "json"))
    ]
    arguments = ("replay", folder, "--out", tmp_path / "out", *outputs, "--overwrite")
    assert "4 done" in radioseg(*arguments).stderr
    assert "0 done, 4 already done" in radioseg(*arguments).stderr
    assert len(list(folder.glob("*.vtt"))) == 4


def test_an_input_is_never_an_output(bulletin, tmp_path):
    saved = tmp_path / "saved"
    saved.write_text(radioseg("replay", bulletin, "--json").stdout, encoding="utf-8")
    (tmp_path / "alias").symlink_to(bulletin)
    for arguments in (
        ("replay", bulletin, "--vtt", tmp_path / "alias"),
        ("replay", bulletin, "--out", tmp_path / "out", "--csv", bulletin),
        ("export", saved, "--report", saved),
        ("train", bulletin, "--out", bulletin),
    ):
        assert "is an input" in refusal(*arguments, "--overwrite")
