"""Builds the topic-free half of a model: words, their counts, their vectors and their habits."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import svds

from radioseg_stream.japanese.morae import fold, from_kana
from radioseg_stream.japanese.phrases import SPOKEN_FORMS
from radioseg_stream.japanese.reading import Kind, Word
from radioseg_stream.topics import grams
from radioseg_stream.topics.corpus import Corpus
from radioseg_stream.topics.model import Language
from radioseg_stream.topics.vocabulary import content_words, inverse_frequency

DIMENSIONS = 96
_VECTOR_HALF_TRUST = 2  # articles; the vector of a word seen in fewer is mostly chance
_LEAD_SMOOTHING, _FIRST_WORD_SMOOTHING = 30, 8  # uses that a word is assumed to have on each side
_COMMON_RUN, _RARITY_RANGE = 3, 5  # inverse frequency of a run of no rarity, and from there to full
SPOKEN_ENTRIES = {
    Word(spelling, fold(from_kana(kana)), Kind.FUNCTION): rate
    for spelling, kana, rate in SPOKEN_FORMS
}


def entries_of(language: Language | None) -> list[Word]:
    if language is None:
        return list(SPOKEN_ENTRIES)
    columns = language.spellings, language.entry_word.tolist(), language.entry_kind.tolist()
    return [Word(s, language.readings[w], Kind(k)) for s, w, k in zip(*columns, strict=True)]


def build_language(corpus: Corpus, base: Language | None) -> Language:
    """Add a corpus to `base`, whose vectors and habits are kept: a small corpus cannot give them.

    The corpus must have been tokenised with `entries_of(base)`.
    """
    words: dict[str, int] = {}
    entry_word = np.array([words.setdefault(e.reading, len(words)) for e in corpus.entries], "i4")
    entry_kind = np.array([entry.kind for entry in corpus.entries], np.uint8)
    entry_count = np.bincount(corpus.entry, minlength=len(corpus.entries)).astype(np.int32)
    spoken = [corpus.entries.index(entry) for entry in SPOKEN_ENTRIES if entry in corpus.entries]
    for entry in spoken:
        entry_count[entry] += 1 + SPOKEN_ENTRIES[corpus.entries[entry]] * len(corpus.entry) // 10**6
    token_word = entry_word[corpus.entry]
    counts = count_matrix(corpus.article, token_word, (len(corpus.topics), len(words)))
    word_articles = np.bincount(counts.indices, minlength=len(words)).astype(np.int32)
    joined = corpus.sentence[1:] == corpus.sentence[:-1]
    shape = (len(corpus.entries),) * 2
    pairs = count_matrix(corpus.entry[:-1][joined], corpus.entry[1:][joined], shape)
    articles = len(corpus.topics)

    if base is None:
        content = content_words(list(words), entry_word, entry_kind, entry_count)
        idf = inverse_frequency(word_articles, articles) * content
        vectors = _vectors(weigh(counts, idf), word_articles)
        lead_odds = _lead_odds(corpus, token_word, len(words))
        gram_rarity = _gram_rarity(corpus)
    else:
        articles += base.articles
        entry_count[: len(base.entry_count)] += base.entry_count
        word_articles[: len(base.word_articles)] += base.word_articles
        pairs += sparse.csr_matrix((base.pairs[2], (base.pairs[0], base.pairs[1])), shape)
        new_words = ((0, len(words) - len(base.readings)), (0, 0))
        vectors, lead_odds = np.pad(base.vectors, new_words), np.pad(base.lead_odds, new_words)
        gram_rarity = base.gram_rarity
    pairs = pairs.tocoo()
    return Language(
        articles=articles,
        readings=list(words),
        spellings=[entry.spelling for entry in corpus.entries],
        entry_word=entry_word,
        entry_kind=entry_kind,
        entry_count=entry_count,
        pairs=np.array([pairs.row, pairs.col, pairs.data], np.int32),
        word_articles=word_articles,
        vectors=vectors,
        lead_odds=lead_odds,
        gram_rarity=gram_rarity,
    )


def count_matrix(
    rows: NDArray[np.integer], columns: NDArray[np.integer], shape: tuple[int, ...]
) -> sparse.csr_matrix:
    return sparse.csr_matrix((np.ones(len(rows), np.float32), (rows, columns)), shape)


def weigh(counts: sparse.csr_matrix, idf: NDArray[np.floating]) -> sparse.csr_matrix:
    """Tf-idf with damped counts and rows of length one."""
    damped = counts.copy()
    damped.data = ((1 + np.log(damped.data)) * idf[damped.indices]).astype(np.float32)
    damped.eliminate_zeros()
    lengths = np.sqrt(damped.multiply(damped).sum(axis=1).A1)
    damped.data /= np.repeat(lengths, np.diff(damped.indptr))
    return damped


def _vectors(documents: sparse.csr_matrix, word_articles: NDArray[np.int32]) -> NDArray[np.int8]:
    _, strengths, axes = svds(documents, min(DIMENSIONS, min(documents.shape) - 1), random_state=0)
    vectors = axes.T * strengths
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-6)
    trust = np.sqrt(word_articles / (word_articles + _VECTOR_HALF_TRUST))
    return np.asarray(np.rint(127 * vectors * trust[:, None]), np.int8)


def _lead_odds(corpus: Corpus, token_word: NDArray[np.int32], words: int) -> NDArray[np.float16]:
    first = np.diff(corpus.sentence, prepend=-1) > 0
    columns = []
    for chosen, smoothing in (
        (np.ones_like(first), _LEAD_SMOOTHING),
        (first, _FIRST_WORD_SMOOTHING),
    ):
        lead = np.bincount(token_word[chosen & (corpus.place == 1)], minlength=words)
        rest = np.bincount(token_word[chosen & (corpus.place > 1)], minlength=words)
        share = (lead.sum() + 1) / (lead.sum() + rest.sum() + 2)
        columns.append(np.log((lead / share + smoothing) / (rest / (1 - share) + smoothing)))
    return np.stack(columns, axis=1).astype(np.float16)


def _gram_rarity(corpus: Corpus) -> NDArray[np.uint8]:
    articles = np.split(corpus.entry, np.flatnonzero(np.diff(corpus.article)) + 1)
    counts = np.zeros(grams.TABLE_SIZE)
    for entries in articles:
        morae = "".join([corpus.entries[entry].reading for entry in entries.tolist()])
        counts[grams.gram_slots(fold(morae))] += 1  # once, however often the run occurs
    rarity = (np.log(len(articles) / (counts + 1)) - _COMMON_RUN) / _RARITY_RANGE
    for entry in SPOKEN_ENTRIES:
        rarity[grams.gram_slots(entry.reading)] = 0
    return np.asarray(np.rint(255 * rarity.clip(0, 1)), np.uint8)
