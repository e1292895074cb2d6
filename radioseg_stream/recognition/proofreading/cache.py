"""Finds the proofreader, downloading and converting it the first time."""

from radioseg_stream.errors import RadiosegError, RecogniserError
from radioseg_stream.plumbing.downloads import download
from radioseg_stream.plumbing.logs import log
from radioseg_stream.recognition.conversion import convert_once, place_of
from radioseg_stream.recognition.proofreading.cloze import Cloze
from radioseg_stream.recognition.whisper.cache import BEST

USUAL = "FacebookAI/xlm-roberta-base"

_FORM = "proof1"  # change it when the converter's output changes
_FILES = ["config.json", "tokenizer.json", "model.safetensors"]


def proofreader_for(name: str | None, recogniser: str) -> Cloze | None:
    """Without a name, the best Whisper has the usual one, if that can be had, and others none."""
    if name == "none" or (name is None and recogniser != BEST):
        return None
    try:
        return load_proofreader(name or USUAL)
    except RecogniserError as error:
        if name is not None:
            raise
        log.warning("carrying on with no proofreader, so more words are wrong", error=str(error))
        return None


def load_proofreader(name: str) -> Cloze:
    """A name on the hub, or a folder."""
    try:
        if not (folder := place_of(name, _FORM)).is_dir():
            from radioseg_stream.recognition.proofreading.convert import convert

            convert_once(name, download(name, _FILES), folder, convert, "XLM-RoBERTa base")
        return Cloze(folder)
    except RadiosegError as error:
        hint = "Or give --proofreader a folder, or none."
        raise RecogniserError(f"{str(error).rstrip('.')}. {hint}") from error
    except Exception as error:  # ONNX Runtime has a class of its own for each fault
        raise RecogniserError(f"cannot load the proofreader in {folder}: {error}") from error
