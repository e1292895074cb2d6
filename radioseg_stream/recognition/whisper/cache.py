"""Finds a Whisper model, downloading and converting it the first time."""

import shutil
from functools import partial
from pathlib import Path

from radioseg_stream.errors import RadiosegError, RecogniserError
from radioseg_stream.plumbing.downloads import download
from radioseg_stream.plumbing.logs import log
from radioseg_stream.recognition.conversion import convert_once, place_of
from radioseg_stream.recognition.whisper.recogniser import Whisper
from radioseg_stream.recognition.whisper.runner import Runner

BEST, LIGHTER = "openai/whisper-large-v3-turbo", "openai/whisper-small"

# The ends of the folders' names. Change one when its converter's output changes.
_FITTED, _CTRANSLATE, _RELEASE_0_1 = "onnx3", "v2", "v1"
_FILES = [
    "config.json",
    "generation_config.json",
    "tokenizer.json",
    "model.safetensors",
    "model-*.safetensors",
]
_CONVERTED_FILES = ["config.json", "tokenizer.json", "model.bin", "vocabulary.*"]


def load_whisper(name: str | None, device: str, workers: int) -> Whisper:
    """Without a name it is the best model, or a lighter one if that cannot be had."""
    if device == "auto":
        try:
            return load_whisper(name, "cuda", workers)
        except RecogniserError as error:
            log.info("using the CPU", reason=str(error))
            return load_whisper(name, "cpu", workers)
    if device != "cpu":
        from radioseg_stream.recognition.whisper.ctranslate import require_gpu

        require_gpu()
    try:
        folder, name = model_folder(name or BEST, device), name or BEST
    except RecogniserError as error:
        if name is not None:
            raise
        try:
            folder, name = model_folder(LIGHTER, device), LIGHTER
        except RecogniserError:
            raise error from None
        log.warning(f"carrying on with {LIGHTER}, which makes more mistakes", error=str(error))
    runner: Runner
    try:
        if (folder / "model.bin").is_file():
            from radioseg_stream.recognition.whisper.ctranslate import CTranslateRunner

            runner = CTranslateRunner(folder, device, workers)
        else:
            from radioseg_stream.recognition.whisper.fitted import FittedRunner

            runner = FittedRunner(folder)
    except Exception as error:  # ONNX Runtime has a class of its own for each fault
        raise RecogniserError(
            f"cannot load the recogniser in {folder} on {device}: {error}"
        ) from error
    return Whisper(Path(name).resolve().name if Path(name).is_dir() else name, runner)


def checkpoint(name: str) -> Path:
    """The folder of a hub model or of a local one, as its makers saved it."""
    try:
        return download(name, [*_FILES, *_CONVERTED_FILES])
    except RadiosegError as error:
        raise RecogniserError(f"{error} Or give a folder with --recogniser.") from error


def model_folder(name: str, device: str = "cpu") -> Path:
    """A folder that a runner can load. Once it is cached, the network is not touched."""
    if Path(name, "model.bin").is_file() or Path(name, "whisper.json").is_file():
        return Path(name)
    form = _FITTED if device == "cpu" else _CTRANSLATE
    if not (target := place_of(name, form)).is_dir():
        try:
            convert = partial(_convert, form)
            convert_once(name, checkpoint(name), target, convert, "a multilingual Whisper model")
        except RecogniserError:
            if not (target := place_of(name, _RELEASE_0_1)).is_dir():
                raise
    return target


def _convert(form: str, source: Path, target: Path) -> None:
    if (source / "model.bin").is_file():
        for path in (path for pattern in _CONVERTED_FILES for path in source.glob(pattern)):
            shutil.copyfile(path, target / path.name)
    elif form == _FITTED:
        from radioseg_stream.recognition.whisper.prepare import prepare

        prepare(source, target)
    else:
        from radioseg_stream.recognition.whisper.ctranslate_convert import convert

        convert(source, target)
