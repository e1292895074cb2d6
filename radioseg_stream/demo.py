"""Voices a made-up bulletin with Open JTalk."""

import wave
from pathlib import Path

import numpy as np

BULLETIN = Path(__file__).parent / "data" / "demo-bulletin.txt"

_SPEED = 1.15  # at its own pace, the voice stops for half a second at every comma
_SENTENCE_PAUSE, _STORY_PAUSE = 0.4, 1.8  # seconds, besides the silence around each sentence


def voice(text: str, path: Path) -> None:
    """Write a WAV file. A line is a sentence, and a blank line ends a story."""
    import pyopenjtalk

    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, 48_000, 0, "NONE", ""))
        for line in text.splitlines():
            if line:
                samples, _ = pyopenjtalk.tts(line, speed=_SPEED, use_vanilla=True)
                file.writeframes(np.clip(samples * 0.5, -32768, 32767).astype("<i2").tobytes())
            file.writeframes(bytes(2 * int(48_000 * (_SENTENCE_PAUSE if line else _STORY_PAUSE))))
