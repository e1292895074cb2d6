"""What the commands that ask stored stories have in common."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument

from radioseg_stream.plumbing.files import default_journal
from radioseg_stream.settings import Settings
from radioseg_stream.store.library import Library
from radioseg_stream.topics.vocabulary import Vocabulary, load_vocabulary

Sources = Annotated[
    list[Path] | None,
    Argument(help="Journals, results folders or saved events.  [default: the daemon's journal]"),
]

_TELL_EVERY = 2000  # stories


def open_libraries(
    sources: list[Path] | None, settings: Settings
) -> tuple[list[Library], Vocabulary]:
    """With their indexes up to date; and the vocabulary that has the user's own words."""
    built_in, added = load_vocabulary(None, None), 0

    def progress(stories: int) -> None:
        nonlocal added
        if (added + stories) // _TELL_EVERY > added // _TELL_EVERY:
            print(f"Indexed {added + stories:,} stories; this happens once", file=sys.stderr)
        added += stories

    libraries = [Library(path, built_in) for path in dict.fromkeys(sources or [default_journal()])]
    for library in libraries:
        library.update(progress)
    own = settings.model or settings.words
    return libraries, load_vocabulary(settings.model, settings.words) if own else built_in
