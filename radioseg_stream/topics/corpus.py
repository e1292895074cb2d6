"""A corpus read into numbered words, compact enough to hold a large one in memory."""

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from radioseg_stream.formats.corpora import Article
from radioseg_stream.japanese.morae import fold
from radioseg_stream.japanese.reading import Kind, Reader, UserWord, Word


@dataclass(frozen=True)
class Corpus:
    entries: list[Word]  # with folded readings
    topics: list[str | None]  # by article
    # By token:
    entry: NDArray[np.int32]
    article: NDArray[np.int32]
    sentence: NDArray[np.int32]  # numbered through the corpus
    place: NDArray[np.int32]  # 0 in a title, 1 in the first sentence, and so on


def tokenise(
    articles: Iterable[Article], known: Sequence[Word], user_words: Sequence[UserWord]
) -> Corpus:
    """Entries keep the numbers they have in `known`; new ones follow."""
    reader = Reader(user_words)
    entries = {word: number for number, word in enumerate(known)}
    numbers: dict[Word, int] = {}  # the same, before folding
    tokens = array("i")
    sentences: list[tuple[int, int, int]] = []  # article, place, tokens
    topics: list[str | None] = []
    for article in articles:
        for place, sentence in enumerate(_sentences(article, reader)):
            for word in sentence:
                if word not in numbers:
                    entry = Word(word.spelling, fold(word.reading), Kind(word.kind))
                    numbers[word] = entries.setdefault(entry, len(entries))
                tokens.append(numbers[word])
            sentences.append((len(topics), place, len(sentence)))
        topics.append(article.topic)
    owner, places, lengths = np.array(sentences, np.int32).reshape(-1, 3).T
    return Corpus(
        list(entries),
        topics,
        np.array(tokens, np.int32),
        np.repeat(owner, lengths),
        np.repeat(np.arange(len(lengths), dtype=np.int32), lengths),
        np.repeat(places, lengths),
    )


def _sentences(article: Article, reader: Reader) -> Iterable[list[Word]]:
    yield [word for word in reader.read(article.title) if word.reading]
    sentence: list[Word] = []
    for word in reader.read(article.text):
        if word.reading:
            sentence.append(word)
        elif word.spelling in ("。", "!", "?") and sentence:
            yield sentence
            sentence = []
    yield sentence
