"""The topic model and its file: a zip of NumPy arrays and one JSON header, with no pickle."""

import json
import zipfile
import zlib
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from radioseg_stream.errors import RadiosegError, reason
from radioseg_stream.japanese.reading import UserWord
from radioseg_stream.plumbing.files import atomic_path
from radioseg_stream.topics.grams import TABLE_SIZE

FORMAT = "radioseg-model"
FORMAT_VERSION = 1
DEFAULT_MODEL = Path(__file__).parent.parent / "data" / "default.model"
MAX_UNPACKED_BYTES = 1 << 30


@dataclass(frozen=True, eq=False)
class Language:
    """What is known of Japanese, whatever the topics. A word is a reading; an entry spells one."""

    articles: int
    readings: list[str]
    spellings: list[str]
    entry_word: NDArray[np.int32]
    entry_kind: NDArray[np.uint8]
    entry_count: NDArray[np.int32]
    pairs: NDArray[np.int32]  # three rows: an entry, the entry after it, how often
    word_articles: NDArray[np.int32]  # in how many articles each word occurs
    vectors: NDArray[np.int8]  # latent semantic vectors, 127 to the unit
    lead_odds: NDArray[np.float16]  # log odds: [of being in, of starting] an article's lead
    gram_rarity: NDArray[np.uint8]  # by hash of a run of morae, 255 for the rarest


@dataclass(frozen=True, eq=False)
class TopicModel:
    language: Language
    topics: list[str]
    entry_topics: NDArray[np.int32]  # entries × topics: counts
    weights: NDArray[np.float16]  # words × topics: the default method's evidence
    chi_square: NDArray[np.float32]  # words × topics: the paper's vectors
    user_words: list[UserWord]

    def save(self, path: Path, *, overwrite: bool = False) -> None:
        parts = {**vars(self.language), **vars(self)}
        del parts["language"]
        arrays = {name: part for name, part in parts.items() if isinstance(part, np.ndarray)}
        header = {name: part for name, part in parts.items() if name not in arrays}
        header |= {"format": FORMAT, "version": FORMAT_VERSION}
        arrays["header"] = np.frombuffer(json.dumps(header, ensure_ascii=False).encode(), np.uint8)
        with atomic_path(path, overwrite=overwrite) as scratch, scratch.open("wb") as file:
            np.savez_compressed(file, allow_pickle=False, **arrays)


def load_model(path: Path | None = None) -> TopicModel:
    path = path or DEFAULT_MODEL
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise RadiosegError(f"{path} unpacks to more than 1 GiB, the limit for a model")
        with np.load(path, allow_pickle=False) as arrays:
            parts: dict[str, Any] = json.loads(arrays["header"].tobytes())
            if parts["format"] != FORMAT:
                raise ValueError("another format")
            if parts["version"] > FORMAT_VERSION:
                raise RadiosegError(
                    f"{path} has model format {parts['version']}, newer than this release reads "
                    f"({FORMAT_VERSION}); upgrade radioseg"
                )
            parts |= {name: arrays[name] for name in arrays if name != "header"}
        parts["language"] = Language(**{f.name: parts[f.name] for f in fields(Language)})
        parts["user_words"] = [UserWord(*word) for word in parts["user_words"]]
        model = TopicModel(**{f.name: parts[f.name] for f in fields(TopicModel)})
        _check(model)
    except OSError as error:
        raise RadiosegError(f"cannot read the model {path}: {reason(error)}") from error
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        LookupError,
        MemoryError,
        RuntimeError,
        TypeError,
        ValueError,
    ) as error:
        raise RadiosegError(f"{path} is damaged, or is not a radioseg model ({error})") from error
    return model


def _check(model: TopicModel) -> None:
    language = model.language
    words, entries, topics = len(language.readings), len(language.spellings), len(model.topics)
    shapes = (
        (language.entry_word, (entries,)),
        (language.entry_kind, (entries,)),
        (language.entry_count, (entries,)),
        (language.pairs, (3, language.pairs.shape[1])),
        (language.word_articles, (words,)),
        (language.vectors, (words, language.vectors.shape[1])),
        (language.lead_odds, (words, 2)),
        (language.gram_rarity, (TABLE_SIZE,)),
        (model.entry_topics, (entries, topics)),
        (model.weights, (words, topics)),
        (model.chi_square, (words, topics)),
    )
    if any(array.shape != shape or not np.isfinite(array).all() for array, shape in shapes):
        raise ValueError("its tables do not fit together")
    if not 0 <= language.entry_word.min() <= language.entry_word.max() < words:
        raise ValueError("a spelling belongs to no word")
