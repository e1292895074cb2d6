"""radioseg train"""

import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from radioseg_stream.cli.options import Only
from radioseg_stream.errors import RadiosegError
from radioseg_stream.formats.corpora import Article, read_corpus, read_unlabelled
from radioseg_stream.formats.word_lists import read_words
from radioseg_stream.japanese.reading import clean
from radioseg_stream.outputs import terminal
from radioseg_stream.plumbing.files import refuse_existing, refuse_input
from radioseg_stream.plumbing.plain import one_line
from radioseg_stream.settings import InputOptions, Settings
from radioseg_stream.topics import training
from radioseg_stream.topics.model import load_model


def train(
    corpus: Annotated[
        Path, Argument(help="JSON Lines, CSV or TSV with topic and text, or a folder per topic.")
    ],
    out: Annotated[Path, Option(help="The model to write.")],
    topics: Annotated[str | None, Option(help="Use only these, as in POL,ECO,INT.")] = None,
    unlabelled: Annotated[
        Path | None, Option(help="More text without topics, to widen the vocabulary.")
    ] = None,
    *,
    settings: Annotated[Settings, Only("words")],
    expand: Annotated[bool, Option(help="The paper's vocabulary expansion.")] = True,
    from_scratch: Annotated[
        bool,
        Option(
            "--from-scratch",
            help="Learn the language from CORPUS too, not from the built-in model. "
            "It takes thousands of articles.",
        ),
    ] = False,
    reading: Annotated[InputOptions, Only("encoding")],
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the model.")] = False,
) -> None:
    words, encoding = settings.words, reading.encoding

    refuse_input(out, [corpus, unlabelled, words])
    refuse_existing(out, overwrite)
    articles = read_corpus(corpus, encoding)
    if topics:
        wanted = {name.strip() for name in clean(topics).split(",")} - {""}
        present = {str(article.topic) for article in articles}
        for name in sorted(wanted - present):
            raise RadiosegError(
                f"{corpus} has no topic {name}; it has {', '.join(sorted(present))}"
            )
        articles = [article for article in articles if article.topic in wanted]
    sizes = Counter(str(article.topic) for article in articles)
    training.check_topics(sizes)
    user_words = read_words(words, encoding) if words else []
    for word in user_words:
        if word.topic and word.topic not in sizes:
            raise RadiosegError(f"{words}: {word.spelling} names the unknown topic {word.topic}")
    articles += read_unlabelled(unlabelled, encoding) if unlabelled else []
    base = None if from_scratch else load_model()
    training.train(_with_progress(articles), base, user_words=user_words, expand=expand).save(
        out, overwrite=overwrite
    )
    listed = ", ".join(f"{topic} ({count})" for topic, count in sorted(sizes.items()))
    print(one_line(f"Wrote {out}. Topics (articles): {listed}"), file=sys.stderr)


def _with_progress(articles: list[Article]) -> Iterator[Article]:
    with terminal.progress_bar() as bar:
        for number, article in enumerate(bar.track(articles, description="Reading"), 1):
            yield article
            if bar.disable and number % max(500, len(articles) // 10) == 0:
                print(f"Read {number} of {len(articles)} articles", file=sys.stderr)
    print("Fitting the topics", file=sys.stderr)
