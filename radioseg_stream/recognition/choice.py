"""The recogniser that a name stands for: a Whisper model, or a factory of the user's own."""

import pkgutil
import re
from pathlib import Path

from radioseg_stream.errors import RecogniserError
from radioseg_stream.recognition.protocol import Recogniser

_FACTORY = re.compile(r"[^\W\d][\w.]+:[^\W\d][\w.]*")


def load_recogniser(name: str | None, device: str, workers: int) -> Recogniser:
    if name is None or not _FACTORY.fullmatch(name) or Path(name).is_dir():
        from radioseg_stream.recognition.whisper.cache import load_whisper

        return load_whisper(name, device, workers)
    try:
        recogniser: Recogniser = pkgutil.resolve_name(name)()
    except Exception as error:
        hint = "; install it, or add its folder to PYTHONPATH" * isinstance(error, ImportError)
        cause = f"{type(error).__name__}: {error}{hint}"
        raise RecogniserError(f"cannot make the recogniser {name}: {cause}") from error
    if not callable(getattr(recogniser, "transcribe", None)):
        raise RecogniserError(f"{name} gave a {type(recogniser).__name__}, which has no transcribe")
    return recogniser
