"""Models from the Hugging Face hub. This is the only host that the product contacts unasked."""

import hashlib
import re
from collections.abc import Sequence
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path
from urllib.parse import urlsplit

from radioseg_stream.errors import RadiosegError, reason

_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
_WEIGHTS = ("model*.safetensors", "model.bin")
_TIMEOUT = 15.0  # seconds for an answer
_REVISIONS = {  # the weights that were measured, whatever is uploaded later
    "openai/whisper-large-v3-turbo": "41f01f3fe87f28c78e2fbf8b568835947dd65ed9",
    "openai/whisper-small": "973afd24965f72e36ca33b3055d56a652f456b4d",
    "openai/whisper-base": "e37978b90ca9030d5170a5c07aadb050351a65bb",
    "FacebookAI/xlm-roberta-base": "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089",
}


def download(name: str, files: Sequence[str]) -> Path:
    """The folder of a model in the hub's own cache, which is used as it is if it is there.

    A name may also be that of a folder.
    """
    if Path(name).is_dir():
        return Path(name)
    if not _HUB_NAME.fullmatch(name):
        raise RadiosegError(f"{name} is neither a folder nor a name on the hub.")
    import huggingface_hub as hub

    revision = _REVISIONS.get(name)
    with suppress(OSError):
        folder = Path(
            hub.snapshot_download(
                name, revision=revision, allow_patterns=list(files), local_files_only=True
            )
        )
        if (folder / "model.safetensors").is_file() or (folder / "model.bin").is_file():
            return folder
    try:  # file by file, since the hub's call for a whole model waits for ever on a silent server
        listed = hub.model_info(name, revision=revision, timeout=_TIMEOUT).siblings or []
        wanted = [each.rfilename for each in listed if _is_among(each.rfilename, files)]
        weights = [file for file in wanted if _is_among(file, _WEIGHTS)]
        others = [
            hub.hf_hub_download(name, f, revision=revision) for f in wanted if f not in weights
        ]
        if not others:
            raise RadiosegError("it has none of the files that are needed.")
        folder = Path(others[0]).parent
        for file in weights:
            if not (folder / file).exists():
                _fetch(hub.hf_hub_url(name, file, revision=folder.name), folder / file)
    except Exception as error:  # the hub client passes on whatever its HTTP library raises
        cause = reason(error).splitlines()[0]
        raise RadiosegError(
            f"cannot download {name}: {cause} Check the name and the network."
        ) from error
    return folder


def _is_among(file: str, patterns: Sequence[str]) -> bool:
    return "/" not in file and any(fnmatch(file, pattern) for pattern in patterns)


def _fetch(url: str, target: Path) -> None:
    """The hub's own downloader starts again from nothing once it has been interrupted."""
    from filelock import FileLock
    from huggingface_hub import get_hf_file_metadata
    from huggingface_hub.file_download import http_get
    from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

    facts = get_hf_file_metadata(url)
    part = target.with_name(f".{target.name}.part")
    own_host = urlsplit(facts.location).netloc == urlsplit(url).netloc
    with FileLock(f"{part}.lock"):
        if target.exists():
            return
        with part.open("ab") as file:
            headers = build_hf_headers(token=None if own_host else False)
            http_get(
                facts.location,
                file,
                resume_size=file.tell(),
                headers=headers,
                expected_size=facts.size,
                displayed_filename=target.name,
            )
        with part.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        if len(facts.etag or "") == len(digest) and facts.etag != digest:
            part.unlink()
            raise RadiosegError("it arrived damaged.")
        part.rename(target)
