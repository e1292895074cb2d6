import json
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from radioseg_stream import RadiosegError
from radioseg_stream.formats.text import MAX_LINE, decode
from radioseg_stream.japanese.morae import from_phonemes, to_kana
from radioseg_stream.settings import InputOptions
from radioseg_stream.sources.live.messages import LiveUnits
from radioseg_stream.sources.recordings import open_recording
from radioseg_stream.units import Loss, Unit
from tests.support import BANK, FIRE, QUAKE, as_line, only, segment, units_of

TEXT, SPOKEN = (units_of(QUAKE, BANK, FIRE, spoken=spoken) for spoken in (False, True))


def read(path, content, encoding="utf-8", **options):
    path.write_bytes(content.encode(encoding) if isinstance(content, str) else content)
    items = open_recording(path, InputOptions(**options), 0.5).items
    return [item for item in items if isinstance(item, Unit)]


def stamp(seconds, mark):
    return f"00:{int(seconds // 60):02}:{seconds % 60:06.3f}".replace(".", mark)


def labels(line, pause="pau"):
    rows = []
    for unit, following in zip(SPOKEN, [*SPOKEN[1:], Unit(999, 999)], strict=True):
        step = (unit.end - unit.start) / len(unit.phonemes)
        for index, phoneme in enumerate(unit.phonemes):
            rows.append(line(unit.start + index * step, unit.start + (index + 1) * step, phoneme))
        rows.append(line(unit.end, min(following.start, unit.end + 1), pause))
    return "\n".join(rows)


def julius(unit):
    return " ".join(unit.phonemes).replace("o o", "o:").replace("cl", "q")


FORMS = {
    "jsonl": "".join(map(as_line, TEXT)),
    "jsonl without times": "\n".join(json.dumps({"text": unit.text}) for unit in TEXT),
    "plain": "".join(unit.text for unit in TEXT),
    "srt": "\n".join(
        f"{n}\n{stamp(u.start, ',')} --> {stamp(u.end, ',')}\n<i>{u.text[:9]}</i>\n{u.text[9:]}\n"
        for n, u in enumerate(TEXT, 1)
    ),
    "vtt": "WEBVTT\n\nNOTE 野球の試合\n\n"
    + "\n".join(
        f"cue\n{stamp(u.start, '.')[3:]} --> {stamp(u.end, '.')[3:]} line:0\n<v アナ>{u.text}\n"
        for u in TEXT
    ),
    "whisper": json.dumps(
        {"text": "", "segments": [{"start": u.start, "end": u.end, "text": u.text} for u in TEXT]}
    ),
    "whisper.cpp": json.dumps(
        {
            "transcription": [
                {"offsets": {"from": u.start * 1000, "to": u.end * 1000}, "text": u.text}
                for u in TEXT
            ]
        },
        indent=1,
    ),
    "seconds": labels(
        lambda start, end, p: f"{start:.4f}\t{end:.4f}\t{p.replace('cl', 'q')}", "sp"
    ),
    "100 ns": labels(lambda start, end, p: f"{start * 1e7:.0f} {end * 1e7:.0f} {p}"),
    "full context": labels(
        lambda a, b, p: f"{a * 1e7:.0f} {b * 1e7:.0f} x^y-{p}+a=i/A:-2+1+3/B:x-x"
    ),
    "julius": "STAT: ready\n"
    + "".join(f"sentence1: 野球\nphseq1: silB | {julius(u)} | silE\nscore1: -1\n" for u in SPOKEN),
    "unspaced": "\n".join(
        "".join(u.phonemes).replace("sh", "S").replace("cl", "Q") for u in SPOKEN
    ),
    "kana": "\n".join(to_kana(from_phonemes(unit.phonemes)) for unit in SPOKEN),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_stories(form, engine, tmp_path):
    stories = only("story", segment(engine, read(tmp_path / "input", FORMS[form])))
    assert [story.topic for story in stories] == ["WEA", "ECO", "ACC"]
    timed = form not in ("jsonl without times", "plain", "julius", "unspaced", "kana")
    expected = [unit.start for unit in TEXT[::3]]
    assert [story.start for story in stories] == pytest.approx(expected, abs=0.01 if timed else 9)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp932", "euc_jp"])
@pytest.mark.parametrize("form", ["jsonl", "plain", "srt", "seconds"])
def test_encodings_and_line_ends_make_no_difference(form, encoding, tmp_path):
    saved = "\r\n" + FORMS[form].replace("\n", " \r\n") + "\r\n\r\n"
    assert read(tmp_path / "a", saved, encoding) == read(tmp_path / "b", FORMS[form])


def test_width_makes_no_difference(tmp_path):
    narrow = "ｱﾒﾘｶのﾃﾞﾊﾟｰﾄで１２人がけが｡"
    wide = unicodedata.normalize("NFKC", narrow)
    assert read(tmp_path / "a", narrow, "cp932") == read(tmp_path / "b", wide)


def test_options_settle_doubt(tmp_path):
    path = tmp_path / "b"
    path.write_bytes("地震".encode("iso2022_jp"))
    (unit,) = open_recording(path, InputOptions(encoding="iso2022_jp"), 0.5).items
    assert unit.text == "地震"


def test_a_short_pause_does_not_cut_labels(tmp_path):
    rows = "0 1 a\n1 1.4 sp\n1.4 2 i\n2 2.5 sp\n2.5 3 u\n3.5 4 e"
    assert [unit.phonemes for unit in read(tmp_path / "a", rows)] == [("a", "i"), ("u",), ("e",)]


def test_a_thousand_repeats_are_harmless(engine, tmp_path):
    units = read(tmp_path / "a", "あ" * 1000 + "\n" + "地震" + "ア" * 1000)
    assert not only("story", segment(engine, units[:1]))
    assert len(only("unit", segment(engine, units))) >= 2


GOOD = '{"start": 5, "end": 6, "phonemes": "a"}\n'


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (GOOD + '\n{"start": 7', "line 3: not valid JSON"),
        (
            GOOD + '{"start": 7, "end": 8, "phonemes": "a zz"}',
            "line 2: unknown phoneme symbol 'zz'",
        ),
        (GOOD + '{"start": 7, "end": 6, "text": "あ"}', "line 2: it ends"),
        (GOOD + '{"start": 1, "end": 2, "text": "あ"}', "line 2: it starts"),
        (GOOD + '{"start": NaN, "end": 9, "text": "あ"}', "line 2: start must be"),
        (GOOD + '{"start": 7, "end": 8}', "line 2: expected text"),
        ("// 地震\n" + GOOD, "line 1: not valid JSON"),
        (GOOD + '{"text": 5}', "line 2: text must be a string"),
        (GOOD + "[" * 100_000, "line 2: its JSON is nested too deeply"),
        (GOOD + json.dumps({"text": "あ" * 20_001}), "line 2: a unit is over the limit"),
        (GOOD + "x" * (MAX_LINE + 9), "line 2: over the limit"),
        ("0 1 a\n1 2 zz", "line 2: unknown phoneme symbol 'zz'"),
        ("1\n00:00:01,000 --> 00:00:02,000\nあ\n\n2\n00:03 --> x\nい", "line 6: expected a time"),
        ('{"segments": [{"start": 0}]}', "segment 1"),
        ("Dear sir, 12 things.", "not audio, phonemes or a Japanese transcript"),
        (" \n", "empty"),
    ],
    ids=lambda value: ascii(value[-25:]),
)
def test_bad_input_is_named_by_its_line(content, cause, tmp_path):
    with pytest.raises(RadiosegError, match=cause):
        read(tmp_path / "a", content)


JSON = st.none() | st.booleans() | st.floats() | st.integers() | st.text() | st.sampled_from("aiuN")
FIELDS = st.dictionaries(st.sampled_from(["start", "end", "text", "phonemes", "phoneme"]), JSON)


@given(st.lists(FIELDS.map(json.dumps) | st.text()))
def test_no_live_message_does_harm_or_turns_time_back(messages):
    items = LiveUnits(0.5, 100).feed(messages)
    starts = [item.start for item in items if isinstance(item, Unit)]
    assert all(b >= a - 1e-4 for a, b in zip([100, *starts], starts, strict=False))
    assert all(item.reason.startswith("refused") for item in items if isinstance(item, Loss))


@given(st.text(st.sampled_from("津波死亡噴火震当社株 OR\n"), min_size=1), st.booleans())
def test_valid_utf_8_is_never_read_as_anything_else(words, misnamed):
    text = "# charset=shift_jis\n" * misnamed + f'watch=["{words}"]'
    assert decode(text.encode(), "it") == text


@pytest.mark.parametrize(
    "lines",
    [
        ["ベイサイドモーニング、おあいてはケンジです。", "県は橋を閉鎖しました。"],
        ["県は橋を閉鎖しました。", "しばらくはそのままでいいのではないかということです。"],
    ],
)
def test_a_written_sentence_that_happens_to_have_no_kanji_keeps_its_words(tmp_path, lines):
    assert [unit.text for unit in read(tmp_path / "a.txt", "\n".join(lines))] == lines
