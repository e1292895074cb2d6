import hashlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from radioseg_stream.japanese import morae

SYMBOLS = st.lists(st.sampled_from([*morae.VOWELS * 4, *morae.CONSONANTS, "N", "cl"]))


def read(written):
    return morae.fold(morae.from_phonemes(morae.parse_phonemes(written)))


@pytest.mark.parametrize(
    "written",
    [
        "sil h a cl py o o sh I m a sh I t a pau",
        "silB h a q py o: sh i m a sh i t a silE",
        "haQpyo:SimaSita",
        "happyoushimashita",
        "はっぴょうしました",
        "ハッピョーシマシタ。",
        "ﾊｯﾋﾟｮｰｼﾏｼﾀ",
    ],
)
def test_every_spelling_gives_the_same_morae(written):
    assert morae.to_kana(read(written)) == "ハッピョオシマシタ"


def test_an_unknown_symbol_is_named():
    with pytest.raises(ValueError, match="'xx'"):
        morae.parse_phonemes("a xx i")


@given(SYMBOLS)
def test_any_phonemes_survive_the_trip_through_morae(symbols):
    assert morae.to_phonemes(morae.from_phonemes(symbols)).split() == symbols


@given(SYMBOLS)
def test_folding_keeps_the_length(symbols):
    reading = morae.from_phonemes(symbols)
    assert len(morae.fold(reading)) == len(reading)


@given(st.text(st.characters(min_codepoint=0x3041, max_codepoint=0x30FF)))
def test_any_kana_has_phonemes(kana):
    reading = morae.from_kana(kana)
    assert morae.from_phonemes(morae.to_phonemes(reading).split()) == reading


def test_the_alphabet_that_model_files_store_never_changes():
    symbols = [s for c in morae.CONSONANTS[:32] for v in morae.VOWELS for s in (c, v, c)]
    digest = hashlib.sha256(morae.from_phonemes(symbols).encode()).hexdigest()
    assert digest[:16] == "b9995818bc3f199a"
