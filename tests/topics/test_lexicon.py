from hypothesis import given
from hypothesis import strategies as st

from radioseg_stream.japanese.reading import reading_of
from radioseg_stream.topics.lexicon import UNKNOWN, UNKNOWN_COST, Lexicon

WORDS, COSTS = ["カ", "カキ", "キク", "クカキ", "ウカ", "コオ"], [5.0, 7.0, 3.0, 9.5, 4.0, 2.0]


def cheapest(morae):
    if not morae:
        return 0
    known = [
        c + cheapest(morae[len(w) :])
        for w, c in zip(WORDS, COSTS, strict=True)
        if morae.startswith(w)
    ]
    return min([UNKNOWN_COST + cheapest(morae[1:]), *known])


@given(st.text("カキクサ", max_size=9))
def test_decoding_covers_the_morae_at_the_least_cost(morae):
    lexicon = Lexicon(WORDS, COSTS)
    path = lexicon.decode(morae)
    assert "".join(morae[start:end] for start, end, _ in path) == morae
    assert sum(UNKNOWN_COST if w == UNKNOWN else COSTS[w] for *_, w in path) == cheapest(morae)
    assert set(path) <= set(lexicon.plausible(morae, 0.1))


@given(st.text("カキクサ", max_size=9), st.sampled_from([0.25, 4.25, 20.25]))
def test_plausible_words_are_those_on_a_nearly_cheapest_path(morae, slack):
    lexicon = Lexicon(WORDS, COSTS)
    spans = {(start, start + 1, UNKNOWN): UNKNOWN_COST for start in range(len(morae))}
    spans |= {span: COSTS[span[2]] for span in lexicon.candidates(morae)}
    assert lexicon.plausible(morae, slack) == [
        (start, end, word)
        for (start, end, word), cost in sorted(spans.items())
        if cheapest(morae[:start]) + cost + cheapest(morae[end:]) <= cheapest(morae) + slack
    ]


def test_long_vowels_fold_inside_a_word_but_not_across_words():
    lexicon = Lexicon(WORDS, COSTS)
    assert lexicon.decode("コウ") == [(0, 2, 5)]
    assert lexicon.decode("ノウカ")[-1] == (1, 3, 4)


def test_tomorrow_is_not_found_in_a_polite_ending(engine):
    vocabulary = engine.vocabulary
    words = [word for *_, word in vocabulary.lexicon.decode(reading_of("首相が発表しました"))]
    assert vocabulary.lexicon.number("アシタ") not in words


def test_morae_are_spelled_as_people_write(engine):
    sentence = "警察は事故の原因を調べています"
    assert engine.vocabulary.speller.spell(reading_of(sentence), "ACC") == sentence
