import pytest

from radioseg_stream import Engine, RadiosegError, Settings
from tests.support import only, segment, units_of


@pytest.fixture(scope="module")
def watching():
    return Engine(Settings(watch=("火事", "京都", "地震", "ゾルバニア", "明日")))


@pytest.mark.parametrize("spoken", [False, True])
@pytest.mark.parametrize(
    ("sentence", "words"),
    [
        ("住宅で火事がありました。", ["火事"]),
        ("住宅で家事がありました。", ["火事"]),
        ("山火事と巨大地震に備えます。", ["火事", "地震"]),
        ("ゾルバニアの大統領が京都を訪れました。", ["京都", "ゾルバニア"]),
        ("東京都がカジノの計画を発表しました。", []),
        ("開催するかじっくり検討します。", []),
    ],
)
def test_words_are_found_by_sound_and_only_whole(watching, sentence, words, spoken):
    events = segment(watching, units_of([sentence], spoken=spoken))
    assert [alert.word for alert in only("alert", events)] == words
    assert [event.type for event in events[: 1 + len(words)]] == ["unit"] + ["alert"] * len(words)


def test_a_word_with_no_reading_is_refused():
    with pytest.raises(RadiosegError, match="no reading"):
        Engine(Settings(watch=("!!",)))
