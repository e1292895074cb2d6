"""A digest as one page, with charts and with the audio of each thread's latest news."""

import base64
import tempfile
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from radioseg_stream.errors import NotFoundError
from radioseg_stream.outputs.digest import Digest
from radioseg_stream.outputs.digest_text import story_link, title_of
from radioseg_stream.pages.page import single_page
from radioseg_stream.store.archive import Archive
from radioseg_stream.store.clips import Range, save_range
from radioseg_stream.store.tape import clip_range
from radioseg_stream.wording import Language, Wording

_HEARD, _LONGEST = 20, 90.0  # threads that have audio; and its seconds


def as_page(
    digest: Digest, archive: Archive, language: Language | None, console: str | None
) -> str:
    stories = [thread.story for thread in digest.threads]
    more = {
        "language": language,
        "links": {story: story_link(console, story) for story in stories} if console else {},
        "audio": {story: audio for story in stories[:_HEARD] if (audio := _audio(archive, story))},
    }
    return single_page("digest", title_of(digest, Wording(language)), asdict(digest) | more)


def _audio(archive: Archive, story: str) -> str | None:
    with suppress(NotFoundError), tempfile.TemporaryDirectory() as folder:
        event = archive.held(story).entry.event
        start, end = clip_range(event)
        asked = Range(station=event.input, start=start, end=min(end, start + _LONGEST))
        save_range(archive.catalogue, asked, path := Path(folder, "audio"), False)
        return f"data:audio/mpeg;base64,{base64.b64encode(path.read_bytes()).decode()}"
    return None
