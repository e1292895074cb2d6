"""A model made ready for use, with the user's words added. It is shared between streams."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from radioseg_stream.errors import RadiosegError
from radioseg_stream.formats.word_lists import read_words
from radioseg_stream.japanese.listed import Listed
from radioseg_stream.japanese.morae import fold
from radioseg_stream.japanese.reading import Kind, Reader, UserWord, Word
from radioseg_stream.topic_names import is_among
from radioseg_stream.topics.encoder import WIDTH, direction, shipped_encoder
from radioseg_stream.topics.lexicon import UNKNOWN, Lexicon
from radioseg_stream.topics.model import TopicModel, load_model
from radioseg_stream.topics.speller import Speller
from radioseg_stream.topics.usage import Usage

_USER_WORD_COUNT = 30  # as if seen this often: enough to beat a chain of short words
_USER_WORD_RANK = 20  # a word given a topic is as telling as the topic's word of this rank
_UNSEEN_COUNT = 0.01
_COMMON, _RARITY_RANGE = 1.5, 5  # inverse frequency of a word of no rarity, and from there to full
_TRUSTED_LENGTH = 4  # morae; a shorter reading is often found by accident
_TYPICAL_WORDS, _TOGETHER = 24, 4  # that stand for a topic, and that the encoder reads at a time
_BY_NOUNS, _AS_TRAINED = 3.0, 1.8  # the weights of the two directions that a topic may have


def content_words(
    readings: Sequence[str],
    entry_word: NDArray[np.int32],
    entry_kind: NDArray[np.uint8],
    entry_count: NDArray[np.int32],
) -> NDArray[np.bool_]:
    """Readings of two morae or more that mostly stand for words with a meaning of their own."""
    votes = np.where(entry_kind >= Kind.SUFFIX, entry_count, -entry_count)
    lengths = np.array([len(reading) for reading in readings])
    return np.asarray((np.bincount(entry_word, votes, len(readings)) > 0) & (lengths > 1))


def inverse_frequency(word_articles: NDArray[np.int32], articles: int) -> NDArray[np.float32]:
    return np.asarray(np.log((articles + 1) / (word_articles + 1)), np.float32)


class Vocabulary:
    def __init__(
        self,
        model: TopicModel,
        user_words: Sequence[UserWord] = (),
        former: Sequence[UserWord] = (),
    ) -> None:
        """`former` words keep their numbers, which the open stories of a daemon still hold."""
        self._base, self._own = model, list(user_words)
        user_words = [*model.user_words, *user_words]
        self._listed = [*former, *user_words]
        self.model = model = _with_entries(model, self._listed)
        language = model.language
        self.topics = model.topics
        self.reader = Reader(user_words)
        words = len(language.readings)
        counts = np.bincount(language.entry_word, language.entry_count, words) + _UNSEEN_COUNT
        self.costs: list[float] = np.log(counts.sum() / counts).tolist()
        self.lexicon = Lexicon(language.readings, self.costs)

        commonest = np.zeros(words, np.intp)
        order = np.argsort(language.entry_count, kind="stable")
        commonest[language.entry_word[order]] = order
        self.spellings = [language.spellings[entry] for entry in commonest.tolist()]
        self.kinds: list[int] = language.entry_kind[commonest].tolist()
        content = content_words(
            language.readings, language.entry_word, language.entry_kind, language.entry_count
        )
        # By word: the content word it counts as (itself, unless it is an alias), or -1.
        self.meanings: list[int] = np.where(content, np.arange(words), -1).tolist()
        self.idf = inverse_frequency(language.word_articles, language.articles)
        self.weights = model.weights.astype(np.float32)
        self.chi_square = model.chi_square.copy()
        for word in user_words:
            self._apply(word)

        lengths = np.array([len(reading) for reading in language.readings])
        trust = ((lengths - 1) / (_TRUSTED_LENGTH - 1)).clip(0, 1)
        self.rarity = ((self.idf - _COMMON).clip(0) / _RARITY_RANGE * trust).astype("f4")
        self.lead_odds: list[float] = language.lead_odds[:, 0].tolist()
        self.first_word_odds: list[float] = language.lead_odds[:, 1].tolist()
        scale = self.rarity[:, None] / np.float32(127)
        self.vectors = np.multiply(language.vectors, scale, order="C")  # read a row at a time
        self.gram_rarity = np.asarray(language.gram_rarity / np.float32(255), np.float32)

    def with_words(self, user_words: Sequence[UserWord]) -> "Vocabulary":
        if list(user_words) == self._own:
            return self
        former = list({fold(word.reading): word for word in self._listed}.values())
        return Vocabulary(self._base, user_words, former)

    def become(self, other: "Vocabulary") -> None:
        """At one stroke, for every stream. `other` comes from `with_words`."""
        self.__dict__ = other.__dict__

    @cached_property
    def topic_gists(self) -> NDArray[np.float32]:
        """A row for each topic: how the gist of its most typical nouns differs from the others'."""
        usual = np.sqrt(np.log1p(self.model.language.word_articles)) / (self.idf + 1e-3)
        usual *= (np.array(self.kinds) >= Kind.NOUN) & (self.rarity > 0)
        encoder, gists = shipped_encoder(), []
        for worth in self.weights.T * usual:
            words = [self.spellings[n] for n in np.argsort(-worth)[:_TYPICAL_WORDS] if worth[n] > 0]
            texts = [
                "、".join(words[at : at + _TOGETHER]) for at in range(0, len(words), _TOGETHER)
            ]
            vectors = [direction(encoder.read(text).vector) for text in texts]
            gists.append(direction(sum(vectors, np.zeros(WIDTH, np.float32))))
        by_nouns: NDArray[np.float32] = _BY_NOUNS * np.asarray(gists - np.mean(gists, axis=0))
        if not set(self.topics) <= encoder.topics.keys():
            return by_nouns
        return by_nouns + _AS_TRAINED * np.array(
            [encoder.topics[t] for t in self.topics], np.float32
        )

    @cached_property
    def usage(self) -> Usage:
        return Usage(self.model.language)

    @cached_property
    def listed(self) -> Listed:
        return Listed(self.reader)

    @cached_property
    def speller(self) -> Speller:
        return Speller(self.model, self.lexicon)

    @cached_property
    def paper_lexicon(self) -> tuple[Lexicon, NDArray[np.intp]]:
        """The nouns of the paper's vectors, and their numbers among all words."""
        nouns = np.flatnonzero(self.chi_square.any(axis=1))
        return Lexicon([self.model.language.readings[noun] for noun in nouns]), nouns

    def telling(self, text: str, words: Sequence[Word], topic: str) -> dict[str, float]:
        """Its words that speak for a topic, with their weights. A weight belongs to a sound, and so
        is not given to a spelling that the corpus never had for it.
        """
        column, found = self.weights[:, self.topics.index(topic)], {}
        for word in (each for each in words if each.kind >= Kind.VERB and each.spelling in text):
            number = self.lexicon.number(word.reading)
            if number != UNKNOWN and self.meanings[number] >= 0 and word.spelling in self._known:
                found[word.spelling] = column.item(self.meanings[number])
        return {spelling: weight for spelling, weight in found.items() if weight > 0}

    @cached_property
    def _known(self) -> frozenset[str]:
        return frozenset(self.model.language.spellings)

    def _apply(self, word: UserWord) -> None:
        number = self.lexicon.number(word.reading)
        self.meanings[number] = meaning = self.lexicon.number(word.same_as or word.reading)
        column = next((n for n, t in enumerate(self.topics) if is_among(word.topic, [t])), None)
        if word.topic is not None and column is None:
            raise RadiosegError(
                f"the word {word.spelling} names the topic {word.topic}, "
                f"but the model has only {', '.join(self.topics)}"
            )
        for table in (self.weights, self.chi_square):
            row = max(table[meaning], table[number], key=np.max).copy()
            if column is not None:
                row[:] = 0
                row[column] = np.sort(table[:, column])[-_USER_WORD_RANK:][0]
            table[meaning] = table[number] = row


def load_vocabulary(model: Path | None, words: Path | None) -> Vocabulary:
    return Vocabulary(load_model(model), read_words(words) if words else [])


def _with_entries(model: TopicModel, user_words: Sequence[UserWord]) -> TopicModel:
    """Give each user's word an entry, and make it the commonest spelling of its reading."""
    if not user_words:
        return model
    language = model.language
    numbers = {reading: number for number, reading in enumerate(language.readings)}
    added = [numbers.setdefault(fold(word.reading), len(numbers)) for word in user_words]
    usual = np.bincount(language.entry_word, language.entry_count, len(numbers))

    def grown(table: NDArray[Any], rows: int) -> NDArray[Any]:
        return np.concatenate([table, np.zeros((rows - len(table), *table.shape[1:]), table.dtype)])

    spellings = language.spellings + [word.spelling for word in user_words]
    language = replace(
        language,
        readings=list(numbers),
        spellings=spellings,
        entry_word=np.append(language.entry_word, added).astype(np.int32),
        entry_kind=np.append(language.entry_kind, [Kind.NAME] * len(added)).astype(np.uint8),
        entry_count=np.append(language.entry_count, usual[added] + _USER_WORD_COUNT).astype("i4"),
        word_articles=grown(language.word_articles, len(numbers)),
        vectors=grown(language.vectors, len(numbers)),
        lead_odds=grown(language.lead_odds, len(numbers)),
    )
    return replace(
        model,
        language=language,
        entry_topics=grown(model.entry_topics, len(spellings)),
        weights=grown(model.weights, len(numbers)),
        chi_square=grown(model.chi_square, len(numbers)),
    )
