import pytest
from hypothesis import given
from hypothesis import strategies as st

from radioseg_stream.japanese import phrases
from radioseg_stream.japanese.morae import from_kana, to_phonemes
from radioseg_stream.japanese.reading import Reader, UserWord, reading_of


def test_homophones_and_widths_read_alike():
    assert reading_of("火事") == reading_of("家事") == "カジ"
    assert reading_of("ｱﾒﾘｶで１２人") == reading_of("アメリカで12人")


@pytest.mark.parametrize(
    "text",
    [
        "ア" * 9000,
        "アイ" * 5000,
        "ぁ" * 999,
        "x" * 9000,
        "9" * 999,
        "ー" * 500,
        "\0\ud800😀",
        "鬱" * 7000,
    ],
    ids=lambda text: ascii(text[:2]),
)
def test_no_text_crashes_the_reader(text):
    assert reading_of(f"{text}。地震").endswith("ジシン")


@given(st.text() | st.text("あアーッャ一十9.,、。%A "))
def test_any_text_reads_as_morae(text):
    reading = reading_of(text)
    assert len(to_phonemes(reading).split()) >= len(reading)


def test_a_users_reading_replaces_whole_words_only():
    words = Reader([UserWord("米", "ベエ"), UserWord("月見里", "ヤマナシ")]).read(
        "月見里大臣は米国で"
    )
    assert [(w.spelling, w.reading) for w in words[:1]] == [("月見里", "ヤマナシ")]
    assert "米国" in [word.spelling for word in words]


def test_a_misheard_ending_still_sounds_like_one():
    likeness = [
        phrases.ending_likeness(from_kana(k)) for k in ("しました", "しまりた", "けんきゅう")
    ]
    assert likeness[0] == 1 > likeness[1] > likeness[2]


def edits_to_nearest_suffix(ending, heard):
    column = list(range(len(ending) + 1))
    for phoneme in heard:
        before, column = column, [0]
        for at, wanted in enumerate(ending):
            column.append(min(before[at] + (phoneme != wanted), before[at + 1] + 1, column[at] + 1))
    return column[-1]


@given(st.text("イエオンマシタスデリ", max_size=6))
def test_ending_likeness_follows_the_edit_distance(tail):
    heard, endings = to_phonemes(tail).split(), phrases._ENDINGS
    least = min(edits_to_nearest_suffix(ending, heard) / len(ending) for ending in endings)
    assert phrases.ending_likeness(tail) == max(0, 1 - 2 * least)
