"""Models are downloaded and converted once, into the cache folder."""

import hashlib
import os
import shutil
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from radioseg_stream.errors import RecogniserError, reason
from radioseg_stream.plumbing.files import cache_folder
from radioseg_stream.plumbing.logs import log


def place_of(name: str, form: str) -> Path:
    """For a name on the hub, or a folder as it is now. `form` tells one converter's output."""
    local, identity = Path(name), name
    if local.is_dir():
        stamps = [path.stat().st_mtime_ns for path in sorted(local.glob("*.safetensors"))]
        identity = f"{local.resolve()}{stamps}"
    digest = hashlib.sha256(os.fsencode(identity)).hexdigest()[:8]
    return cache_folder() / f"{local.name[:60]}-{digest}-{form}"


def convert_once(
    name: str, source: Path, target: Path, convert: Callable[[Path, Path], None], kind: str
) -> None:
    """`target` appears whole or not at all. `kind` is what the model should be."""
    from safetensors import SafetensorError

    scratch = Path(f"{target}.part")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{target}.lock"):
            if target.is_dir():
                return
            if not all((source / each).is_file() for each in ("config.json", "tokenizer.json")):
                raise ValueError("it needs config.json, tokenizer.json and model.safetensors")
            log.info("converting a model; this happens once", model=name)
            shutil.rmtree(scratch, ignore_errors=True)
            scratch.mkdir()
            try:
                convert(source, scratch)
                scratch.rename(target)
            finally:
                shutil.rmtree(scratch, ignore_errors=True)
    except (KeyError, TypeError, ValueError, SafetensorError) as error:
        raise RecogniserError(f"{name} is not {kind} ({error})") from error
    except OSError as error:
        raise RecogniserError(f"cannot convert {name} into {target}: {reason(error)}") from error
