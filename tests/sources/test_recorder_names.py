from datetime import datetime
from pathlib import Path

import pytest

from radioseg_stream.plumbing.recorder_names import read_name
from tests.support import BANK, QUAKE, events_of, only, radioseg, units_of, write_units

SIX = "2026-04-05T18:00+09:00"


@pytest.mark.parametrize(
    ("name", "station", "time"),
    [
        ("20260405180000-TBS", "TBS", SIX),
        ("20260405180000-JOAK-FM-evening", "JOAK-FM", SIX),
        ("J-WAVE_20260405_1800_JST", "J-WAVE", SIX),
        ("2026-04-05_06-00_PM_TBS", "TBS", SIX),
        ("20260405_0900_UTC-802", "802", SIX),
        ("QRR_20260405180000_20260405183000", "QRR", SIX),
        ("夕方のニュース_LFR_202604051800", "LFR", SIX),
        ("[260405-1800][GR26][NHKEテレ]手話ニュース", "NHKEテレ", SIX),
        ("42-1775379600.5_160125000", "42", SIX),
        ("2026年/4月/文化放送/news_20260405_1800", "文化放送", SIX),
        ("news_2026-03-01_07-30", "news", "2026-03-01T07:30+09:00"),
        ("2026年3月1日25時00分", None, "2026-03-02T01:00+09:00"),
        ("20260301T090000Z", None, "2026-03-01T09:00Z"),
        ("TBS_20260301", None, None),
        ("0800", None, None),
        ("20261301_1800", None, None),
        ("20260301_1800-20260308_1900", None, None),
        ("20260301_1800-20260301_1700", None, None),
    ],
)
def test_a_name_gives_its_station_and_air_time_or_nothing(name, station, time):
    assert read_name(Path(name)) == (station, time and datetime.fromisoformat(time))


def test_recordings_of_one_station_stay_apart(tmp_path):
    (folder := tmp_path / "in").mkdir()
    for name, story in (("20260405070000-TBS", QUAKE), ("TBS_20260405120000", BANK)):
        write_units(folder / f"{name}.jsonl", units_of(story))
    (saved := tmp_path / "all.jsonl").write_text(radioseg("replay", folder, "--json").stdout)
    assert len(events_of("search", "地震 OR 金利", saved, "--station", "TBS")) == 2
    assert len(events_of("search", "地震 OR 金利", saved, "--station", "TBS_20260405120000")) == 1
    radioseg("export", saved, "--station", "TBS", "--transcript", tmp_path / "{name}.txt")
    assert BANK[0] in (tmp_path / "TBS_20260405120000.txt").read_text()
    assert BANK[0] not in (tmp_path / "20260405070000-TBS.txt").read_text()
    stories = only("story", events_of("replay", folder, "--station", "赤坂"))
    assert [(s["station"], s["aired"][11:13]) for s in stories] == [("赤坂", "07"), ("赤坂", "12")]
