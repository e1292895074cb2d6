"""What a recogniser's second choices say about the text that it wrote."""

from collections.abc import Sequence
from contextlib import suppress

from radioseg_stream.units import FAINTEST_DOUBT, Doubt

_WORTH_A_LOOK, _UNSURE = -5.0, -2.0  # log odds


class Doubts:
    def __init__(self, text: str, doubts: Sequence[Doubt]) -> None:
        self._text = own = text.encode()
        self._choices = [
            (written, doubt, doubt.before + other, odds)
            for doubt in doubts
            if (written := doubt.before + doubt.token) in own
            for other, odds in zip(doubt.others, doubt.odds, strict=True)
            if doubt.before + other not in own
        ]

    def odds(self, other: str) -> float:
        """Of another text, as far as the first token in which it differs."""
        wanted = other.encode()
        begun = (odds for _, _, start, odds in self._choices if start in wanted)
        return max(begun, default=FAINTEST_DOUBT)

    def runners_up(self) -> list[str]:
        """The text with one token changed."""
        texts = []
        for written, _, other, odds in self._choices:
            if odds > _WORTH_A_LOOK:
                with suppress(UnicodeDecodeError):
                    texts.append(self._text.replace(written, other, 1).decode())
        return texts

    def sure(self) -> str:
        """The text, with a space for each token that could well be another."""
        text = bytearray(self._text)
        for written, doubt, _, odds in self._choices:
            if odds > _UNSURE:
                end = self._text.find(written) + len(written)
                text[end - len(doubt.token) : end] = b" " * len(doubt.token)
        return text.decode(errors="ignore")
