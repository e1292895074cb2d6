"""Trains a topic model: the default method's weights and the paper's vectors."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import minimize

from radioseg_stream.errors import RadiosegError
from radioseg_stream.formats.corpora import Article
from radioseg_stream.japanese.morae import fold
from radioseg_stream.japanese.reading import Kind, UserWord
from radioseg_stream.topics import paper
from radioseg_stream.topics.corpus import Corpus, tokenise
from radioseg_stream.topics.language import build_language, count_matrix, entries_of, weigh
from radioseg_stream.topics.model import Language, TopicModel
from radioseg_stream.topics.vocabulary import content_words, inverse_frequency

MAX_TOPICS = 100

_REGULARISATION = 2.0  # the SVM's ridge
_THRESHOLD = 0.6  # the score that an article of no topic falls short of
_SHARPENING = 1.3  # a power on the weights; see _fit_weights
_VECTOR_SHARE = 40  # articles; see _fit_weights
_TYPICAL_STRENGTH = 4.0  # the median article's best score, to which weights are scaled
_OPTIMISER = {"maxiter": 40, "maxcor": 5}  # a short memory, since each step kept is a whole model
_HINT = 3.0  # beside a word's own vector, whose length is 1
_PAIR_REACH = 5  # nouns


def check_topics(topics: Collection[str]) -> None:
    if not 2 <= len(topics) <= MAX_TOPICS:
        raise RadiosegError(f"a model needs 2 to {MAX_TOPICS} topics; the corpus has {len(topics)}")


def train(
    articles: Iterable[Article],
    base: TopicModel | None,
    *,
    user_words: Sequence[UserWord] = (),
    expand: bool = True,
) -> TopicModel:
    """`base` lends its general knowledge of Japanese. Without one, the corpus must be large."""
    return fit(
        tokenise(articles, entries_of(base.language if base else None), user_words),
        base,
        user_words,
        expand,
    )


def fit(
    corpus: Corpus, base: TopicModel | None, user_words: Sequence[UserWord], expand: bool
) -> TopicModel:
    topics = sorted({topic for topic in corpus.topics if topic is not None})
    check_topics(topics)
    language = build_language(corpus, base.language if base else None)
    labels = np.array([-1 if topic is None else topics.index(topic) for topic in corpus.topics])
    labelled = labels[corpus.article] >= 0
    shape = (len(corpus.entries), len(topics))
    by_topic = count_matrix(corpus.entry[labelled], labels[corpus.article[labelled]], shape)
    entry_topics = by_topic.toarray().astype(np.int32)

    meanings = np.arange(len(language.readings))
    numbers = {reading: number for number, reading in enumerate(language.readings)}
    for word in user_words:
        if word.same_as and fold(word.reading) in numbers and fold(word.same_as) in numbers:
            meanings[numbers[fold(word.reading)]] = numbers[fold(word.same_as)]
    token_word = meanings[language.entry_word[corpus.entry]]
    counts = count_matrix(corpus.article, token_word, (len(labels), len(meanings)))
    return TopicModel(
        language=language,
        topics=topics,
        entry_topics=entry_topics,
        weights=_fit_weights(
            language,
            counts[labels >= 0],
            labels[labels >= 0],
            topics,
            _hints(language, base) if base else None,
        ),
        chi_square=_paper_vectors(language, corpus, entry_topics, expand),
        user_words=list(user_words),
    )


def _hints(language: Language, base: TopicModel) -> NDArray[np.float32]:
    """What each word says of the base's own topics. With it, a few words can define a topic."""
    idf = inverse_frequency(base.language.word_articles, base.language.articles)
    leanings = base.weights.astype(np.float32) / (idf[:, None] + 1e-3) * _HINT
    return np.asarray(
        np.pad(leanings, ((0, len(language.readings) - len(idf)), (0, 0))), np.float32
    )


def _fit_weights(
    language: Language,
    counts: sparse.csr_matrix,
    labels: NDArray[np.intp],
    topics: list[str],
    hints: NDArray[np.float32] | None,
) -> NDArray[np.float16]:
    """For each topic, a linear SVM on tf-idf against the rest. All topics weigh the same.

    The words' vectors are features too, and count for more the fewer the articles are: they let a
    small corpus speak for words that it does not contain.
    """
    content = content_words(
        language.readings, language.entry_word, language.entry_kind, language.entry_count
    )
    idf = inverse_frequency(language.word_articles, language.articles) * content
    documents = weigh(counts, idf)
    usable = np.bincount(labels, np.diff(documents.indptr), len(topics))
    if not usable.all():
        raise RadiosegError(f"the topic {topics[usable.argmin()]} has no Japanese text")
    share = min(1.0, _VECTOR_SHARE / len(labels))
    vectors = language.vectors * np.float32(share / 127)
    if hints is not None:
        vectors = np.hstack([vectors, hints * np.float32(share)])
    truth = np.eye(len(topics), dtype=np.float32)[labels]
    balance = (truth / truth.sum(axis=0)).sum(axis=1, keepdims=True) * len(labels) / len(topics)
    words, side = len(idf), 2 * truth - 1

    def per_word(flat: NDArray[Any]) -> NDArray[Any]:
        weights = flat.reshape(-1, len(topics)).astype(np.float32)
        return np.asarray(weights[:words] + vectors @ weights[words:])

    def loss(flat: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        shortfall = np.maximum(0, 1 - side * (documents @ per_word(flat) - _THRESHOLD))
        slope = documents.T @ (-2 * shortfall * side * balance)
        value = (shortfall**2 * balance).sum() + _REGULARISATION / 2 * flat @ flat
        return value, np.vstack([slope, vectors.T @ slope]).ravel() + _REGULARISATION * flat

    start = np.zeros((words + vectors.shape[1]) * len(topics))
    weights = per_word(minimize(loss, start, jac=True, method="L-BFGS-B", options=_OPTIMISER).x)
    # A few telling words should outweigh many vague ones, or the broadest topic takes too much.
    weights = np.sign(weights) * np.abs(weights) ** _SHARPENING
    # One scale for every corpus, so that the tracker needs no retuning.
    weights *= _TYPICAL_STRENGTH / max(1e-6, np.median((documents @ weights).max(axis=1)))
    return np.asarray(weights * idf[:, None], np.float16)


def _paper_vectors(
    language: Language, corpus: Corpus, entry_topics: NDArray[np.int32], expand: bool
) -> NDArray[np.float32]:
    nouns = language.entry_kind >= Kind.NOUN
    frequent = nouns & (entry_topics.sum(axis=1) >= paper.MIN_COUNT)
    vectors = np.zeros(entry_topics.shape)
    vectors[frequent] = paper.chi_square(entry_topics[frequent].astype(np.float64))
    if expand:
        long = np.array([len(entry.reading) >= paper.SHORTEST_NEW_WORD for entry in corpus.entries])
        vectors = paper.expand(
            vectors, *_related_pairs(corpus, nouns & (frequent | long), frequent)
        )
    by_word = np.zeros((len(language.readings), entry_topics.shape[-1]), np.float32)
    np.maximum.at(by_word, language.entry_word, vectors)  # of homophones, a topic takes its best
    return by_word


def _related_pairs(
    corpus: Corpus, nouns: NDArray[np.bool_], frequent: NDArray[np.bool_]
) -> tuple[NDArray[np.integer], NDArray[np.integer], paper.Matrix]:
    """Pairs (α, β), in that order in a sentence, of which only β has a vector."""
    entry, sentence = corpus.entry[nouns[corpus.entry]], corpus.sentence[nouns[corpus.entry]]
    shape = (len(nouns), len(nouns))
    pairs = sparse.csr_matrix(shape, dtype=np.float32)
    for step in range(1, _PAIR_REACH + 1):
        first, second = entry[:-step], entry[step:]
        wanted = (sentence[:-step] == sentence[step:]) & ~frequent[first] & frequent[second]
        pairs += count_matrix(first[wanted], second[wanted], shape)
    pairs = pairs.tocoo()
    alone = np.bincount(entry, minlength=len(nouns)).astype(np.float64)
    together = pairs.data.astype(np.float64)
    bits = paper.mutual_information(
        together / _PAIR_REACH, alone[pairs.row], alone[pairs.col], len(entry)
    )
    kept = (together >= paper.MIN_PAIR_COUNT) & (bits >= paper.MIN_MUTUAL_INFORMATION)
    return pairs.row[kept], pairs.col[kept], together[kept]
