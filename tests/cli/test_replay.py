import os
import pty
import signal
import subprocess
import sys
import time

import pytest

from tests.support import (
    COMMAND,
    FAST,
    QUAKE,
    STORIES,
    TOPICS,
    as_line,
    events_of,
    only,
    radioseg,
    refusal,
    units_of,
    write_units,
)


def test_the_demo_finds_its_stories_with_the_default_recogniser():
    events = events_of("demo", "--speed", 50)
    assert [story["topic"] for story in only("story", events)] == TOPICS
    assert [event["seq"] for event in events] == list(range(1, len(events) + 1))


def test_events_come_before_the_input_ends_and_ctrl_c_closes_the_story(start):
    running = start("replay", "-", "--json")
    for count, unit in enumerate(units_of(QUAKE), 1):
        running.write(as_line(unit))
        running.wait_for("unit", count)
    assert running.stop(signal.SIGINT) == 0
    assert [(story["topic"], story["station"]) for story in running.events("story")] == [
        ("WEA", "stdin")
    ]


def test_audio_on_a_pipe_gives_events_before_it_ends(start, recording, fast_engine):
    running = start("replay", "-", "--json", "--recogniser", FAST)
    running.write(recording.read_bytes()[:500_000])
    running.wait_for("boundary")
    assert running.stop(signal.SIGINT) == 0
    assert running.events()[-1]["type"] == "story"


def test_speed_holds_events_back(tmp_path):
    units = units_of(QUAKE, spoken=True)
    began = time.monotonic()
    radioseg("replay", write_units(tmp_path / "a", units), "--speed", 10)
    assert time.monotonic() - began > units[-1].end / 10


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "No such file"), (b"", "is empty"), (bytes(range(256)) * 9, "is not audio")],
    ids=["missing", "empty", "binary"],
)
def test_a_bad_file_gives_one_message(content, cause, tmp_path):
    if content is not None:
        (tmp_path / "a").write_bytes(content)
    assert cause in refusal("replay", tmp_path / "a")


def test_bad_settings_give_one_message(bulletin):
    assert "damaged" in refusal("replay", bulletin, "--model", bulletin)
    assert "patience" in refusal("replay", bulletin, "--patience", 99)
    assert "method" in refusal("replay", bulletin, "--method", "guess")
    assert "no topic" in refusal("replay", bulletin, "--topic", "XYZ")


def test_what_came_before_a_bad_line_is_kept_and_later_files_are_read(bulletin, tmp_path):
    bad = write_units(tmp_path / "bad.jsonl", units_of(QUAKE))
    bad.write_text(bad.read_text(encoding="utf-8") + "oops\n", encoding="utf-8")
    done = radioseg("replay", bad, bulletin, status=2)
    assert "bad.jsonl, line 4" in done.stderr
    assert [line.split()[0] for line in done.stdout.splitlines()] == ["bad"] + ["bulletin"] * 6


def test_piped_output_is_plain_and_a_closed_pipe_is_quiet(tmp_path):
    units = units_of(["\x1b[2J\x9b" + QUAKE[0]], *STORIES * 99)
    path = write_units(tmp_path / "a.jsonl", units)
    for flags in ([], ["--json"]):
        command = [*COMMAND, "replay", path, *flags]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            line = process.stdout.readline().decode()
            process.stdout.close()
            assert process.stderr.read() == b""
        assert "地震" in line and line.strip().isprintable()


def test_a_terminal_gets_progress_and_a_table(bulletin):
    ours, theirs = pty.openpty()
    command = [*COMMAND, "replay", bulletin, "--speed", "60"]
    env = os.environ | {"TERM": "xterm", "COLUMNS": "120"}
    with subprocess.Popen(command, stdout=theirs, stderr=theirs, env=env):
        os.close(theirs)
        screen = b""
        with pytest.raises(OSError):
            while True:
                screen += os.read(ours, 9999)
    os.close(ours)
    assert all(word in screen.decode() for word in ("left", "story", "Headline", "ECO"))


@pytest.mark.parametrize("arguments", [["--help"], ["replay", "{}"]])
def test_light_commands_load_no_speech_library(arguments, bulletin):
    command = [
        sys.executable,
        "-X",
        "importtime",
        *COMMAND[1:],
        *(a.format(bulletin) for a in arguments),
    ]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr.split()
    assert "radioseg_stream.cli" in imported
    assert not {"av", "ctranslate2", "onnxruntime", "pyopenjtalk", "scipy"} & set(imported)


def test_ctrl_c_writes_the_report_so_far_and_says_so(start, tmp_path):
    running = start("replay", "-", "--json", "--report", tmp_path / "r.html")
    running.write("".join(map(as_line, units_of(QUAKE))))
    running.wait_for("unit", 3)
    assert running.stop(signal.SIGINT) == 130 and "only what had been heard" in running.log
    assert "津波" in (tmp_path / "r.html").read_text(encoding="utf-8")
