"""Makes sentences of text that was cut to fit a screen or a page."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from radioseg_stream.japanese.reading import read
from radioseg_stream.japanese.sentences import SENTENCE, has_stop, punctuated

_LONGEST_SENTENCE = 300  # characters; text that runs on longer has no stops to wait for
_LONGEST_BREAK = 2.0  # seconds between two cues of one sentence
_CONTEXT = 8  # characters on each side of a break


class Cue(NamedTuple):
    text: str
    start: float = 0.0
    end: float = 0.0


def sentences(cues: Iterable[Cue | None]) -> Iterator[Cue]:
    """None stands for a paragraph's end. A sentence takes its share of each cue's time."""
    held: list[Cue] = []
    for cue in cues:
        if held and (cue is None or cue.start - held[-1].end > _LONGEST_BREAK):
            yield from _unfinished(held)
            held = []
        for part in _parts(cue) if cue else ():
            held.append(part)
            if has_stop(part.text):
                yield _joined(held)
                held = []
            elif sum(len(each.text) for each in held) > _LONGEST_SENTENCE:
                *done, last = _unfinished(held)
                yield from done or [last]
                held = [last] if done else []
    yield from _unfinished(held)


def _parts(cue: Cue) -> Iterator[Cue]:
    text = cue.text.strip()
    parts = SENTENCE.findall(text if has_stop(text) else punctuated(text)) or [text] * bool(text)
    done, total = 0, sum(map(len, parts))
    for part in parts:
        begins, done = done, done + len(part)
        yield Cue(
            part,
            *(round(cue.start + (cue.end - cue.start) * at / total, 3) for at in (begins, done)),
        )


def _joined(cues: list[Cue]) -> Cue:
    return Cue("".join(cue.text for cue in cues), cues[0].start, max(cue.end for cue in cues))


def _unfinished(cues: list[Cue]) -> list[Cue]:
    """With no stop to go by, cues are joined only where a word runs across."""
    result = cues[:1]
    for cue in cues[1:]:
        before, after = result[-1].text[-_CONTEXT:], cue.text[:_CONTEXT]
        apart = len(read(before)) + len(read(after))
        if len(read(before + after)) < apart and len(result[-1].text) < _LONGEST_SENTENCE:
            result[-1] = _joined([result[-1], cue])
        else:
            result.append(cue)
    return result
