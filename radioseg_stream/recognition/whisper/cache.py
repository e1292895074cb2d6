"""Finds a Whisper model, downloading and converting it the first time."""

import hashlib
import os
import re
import shutil
from contextlib import suppress
from pathlib import Path

import platformdirs
from filelock import FileLock

from radioseg_stream.errors import RadiosegError, RecogniserError, reason
from radioseg_stream.logs import log
from radioseg_stream.recognition.whisper.model import BLANK_FILE, save_blank

_CONVERSION = 1  # raise it when the converter's output changes
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
_FILES = ["config.json", "tokenizer.json", "model.safetensors", "model-*.safetensors"]
_CONVERTED_FILES = ["config.json", "tokenizer.json", "model.bin", "vocabulary.*"]


def cache_folder() -> Path:
    return Path(os.environ.get("RADIOSEG_CACHE") or platformdirs.user_cache_dir("radioseg"))


def checkpoint(name: str) -> Path:
    """The folder of a hub model or of a local one, as its makers saved it."""
    if Path(name).is_dir():
        return Path(name)
    if not _HUB_NAME.fullmatch(name):
        raise RecogniserError(f"the recogniser {name} is neither a folder nor a name on the hub")
    from huggingface_hub import snapshot_download

    log.info("fetching the recogniser; this happens once", model=name)
    try:
        return Path(snapshot_download(name, allow_patterns=[*_FILES, *_CONVERTED_FILES]))
    except Exception as error:  # the hub client passes on whatever its HTTP library raises
        raise RecogniserError(
            f"cannot download the recogniser {name}: {reason(error).splitlines()[0]} "
            "Check the name and the network, or give a folder with --recogniser."
        ) from error


def model_folder(name: str) -> Path:
    """A folder that CTranslate2 can load. Once it is cached, the network is not touched."""
    local, identity = Path(name), name
    if (local / "model.bin").is_file():
        return local
    if local.is_dir():
        stamps = [path.stat().st_mtime_ns for path in sorted(local.glob("*.safetensors"))]
        identity = f"{local.resolve()}{stamps}"
    digest = hashlib.sha256(os.fsencode(identity)).hexdigest()[:8]
    target = cache_folder() / f"{local.name[:60]}-{digest}-v{_CONVERSION}"
    if not target.is_dir():
        source = checkpoint(name)
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{target}.lock"):
                if not target.is_dir():
                    _build(name, source, target)
        except OSError as error:
            raise RecogniserError(
                f"cannot cache the recogniser in {target}: {reason(error)}"
            ) from error
    if not (target / BLANK_FILE).is_file():
        with suppress(RadiosegError):  # a cache that is read-only works without it
            save_blank(target)
    return target


def _build(name: str, source: Path, target: Path) -> None:
    from safetensors import SafetensorError

    from radioseg_stream.recognition.whisper.convert import convert

    scratch = Path(f"{target}.part")
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir()
    try:
        if not (source / "tokenizer.json").is_file() or not (source / "config.json").is_file():
            raise ValueError("it needs config.json, tokenizer.json and model.safetensors")
        if (source / "model.bin").is_file():
            for path in (path for pattern in _CONVERTED_FILES for path in source.glob(pattern)):
                shutil.copyfile(path, scratch / path.name)
        else:
            log.info("converting the recogniser", model=name)
            convert(source, scratch)
        save_blank(scratch)
        scratch.rename(target)
    except (KeyError, TypeError, ValueError, SafetensorError) as error:
        raise RecogniserError(f"{name} is not a multilingual Whisper model ({error})") from error
    except RadiosegError as error:  # so that it stops a whole archive, and not each file in turn
        raise RecogniserError(str(error)) from error
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
