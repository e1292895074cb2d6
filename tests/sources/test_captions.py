"""Captions and transcripts as their makers save them."""

import json

import pytest

from radioseg_stream.settings import InputOptions
from radioseg_stream.sources.recordings import open_recording
from radioseg_stream.units import Unit
from tests.support import BANK, QUAKE, events_of, only, radioseg

LINES = [*QUAKE, *BANK]
HALVES = [half for line in LINES for half in (line[:19], line[19:])]


def cues(texts, length=4, step=4, mark=","):
    def stamp(seconds):
        return f"00:{seconds // 60:02}:{seconds % 60:02}{mark}000"

    return "".join(
        f"{n + 1}\n{stamp(n * step)} --> {stamp(n * step + length)}\n{text}\n\n"
        for n, text in enumerate(texts)
    )


def ass():
    head = "[Script Info]\nScriptType: v4.00+\n\n[Events]\n"
    head += "Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text\n"
    return head + "".join(
        f"Dialogue: 0,0:00:{8 * n:02}.00,0:00:{8 * n + 7:02}.00,Default,,0,0,0,,{{\\an2}}{line}\n"
        for n, line in enumerate(LINES)
    )


def whisper_json(padding):
    segments = [
        {"start": 8 * n, "end": 8 * n + 7, "text": line, "tokens": [1] * padding}
        for n, line in enumerate(LINES)
    ]
    return json.dumps({"text": "".join(LINES), "segments": segments})


ROLLING = [f"{before}\n{now}".strip() for before, now in zip(["", *HALVES], HALVES, strict=False)]
FORMS = {
    "split": cues(HALVES),
    "rolling": cues(ROLLING),
    "rolling with blanks": cues([*ROLLING, HALVES[-1]], length=3),
    "rolling WebVTT": "WEBVTT\n\n" + cues(ROLLING, mark="."),
    "overlapping": cues(LINES, length=9, step=7),
    "speakers": cues(f"（アナウンサー）{line}" for line in LINES),
    "damaged arrow": cues(LINES).replace("04,000 --> ", "04,000 -> "),
    "ruby": "WEBVTT\n\n"
    + cues(LINES, mark=".").replace("津波", "<ruby>津波<rt>つなみ</rt></ruby>"),
    "ass": ass(),
    "wrapped": "\n".join("".join(LINES)[at : at + 31] for at in range(0, 400, 31)),
    "long Whisper JSON": whisper_json(100_000),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_word_is_read_once_and_whole(form, tmp_path):
    (tmp_path / "a").write_text(FORMS[form], encoding="utf-8")
    items = open_recording(tmp_path / "a", InputOptions(), 0.5).items
    texts = [item.text for item in items if isinstance(item, Unit)]
    assert "".join(texts) == "".join(LINES)
    assert len(texts) > 3 and all(text[-1] in "、。" for text in texts)


def test_saved_events_are_analysed_again(bulletin, tmp_path):
    (tmp_path / "saved").write_text(radioseg("replay", bulletin, "--json").stdout, encoding="utf-8")
    events = events_of("replay", tmp_path / "saved", "--watch", "津波")
    assert (len(only("story", events)), len(only("alert", events))) == (6, 1)


def test_a_replay_without_a_story_says_so(tmp_path):
    (tmp_path / "a.txt").write_text("こんばんは。", encoding="utf-8")
    assert "No story was found" in radioseg("replay", tmp_path / "a.txt").stderr


def test_a_warning_that_is_shown_again_is_read_again(tmp_path):
    (tmp_path / "a.srt").write_text(cues(["逃げてください。"] * 3, length=3), encoding="utf-8")
    assert len(list(open_recording(tmp_path / "a.srt", InputOptions(), 0.5).items)) == 3
