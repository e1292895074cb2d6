"""From a station's address to its samples, through web pages, playlists and HLS."""

import io
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import Any
from urllib.parse import urljoin

from streamlink.exceptions import NoPluginError
from streamlink.session import Streamlink
from streamlink.stream.hls import HLSStream, parse_m3u8

from radioseg_stream.audio.decode import AS_IT_ARRIVES, decode, open_audio
from radioseg_stream.errors import DamagedAudioError, RadiosegError
from radioseg_stream.sources.live import hls, wire
from radioseg_stream.sources.live.repeats import Repeats
from radioseg_stream.sources.live.web import explain, open_session
from radioseg_stream.units import Samples, Skip

_CHUNK = 1 << 14  # bytes
_HEAD = 64  # bytes that tell a playlist from audio
_LARGEST_PLAYLIST = 8 << 20
_DEEPEST, _MOST_ENTRIES = 3, 5  # playlists within playlists, and the mirrors tried in each
_PLAYLIST = re.compile(rb"(\xef\xbb\xbf)?\s*(#|\[playlist\]|https?://)", re.IGNORECASE)
_ENTRY = re.compile(r"^(?:File\d+\s*=\s*(\S+)|(\w+://\S+|[^\s#\[=]+))\s*$", re.I | re.M)
_VALIDATORS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}
_NOT_MODIFIED = 304
_USER_AGENT = "radioseg-stream"  # SHOUTcast gives a browser its web page


def listen(request: dict[str, Any]) -> Iterator[Samples | Skip]:
    session, url = open_session(request["source"], request["headers"], request["header_origins"])
    try:
        if (found := _from_page(session, url)) is None:
            session.http.headers["User-Agent"] = _USER_AGENT
            found = _from_address(session, url, request, 0)
        if isinstance(found, HLSStream):
            for stretch in hls.stretches(found, request):
                yield from [stretch] if isinstance(stretch, Skip) else _decoded(stretch, request)
        else:
            yield from _decoded(found, request, wanted=Repeats(request).is_new)
    except Exception as error:
        raise RadiosegError(
            str(error) if isinstance(error, RadiosegError) else explain(error)
        ) from None


def _from_page(session: Streamlink, url: str) -> HLSStream | Iterator[bytes] | None:
    """For a site that Streamlink knows. Any token is fetched anew, so reconnecting renews it."""
    try:
        name, plugin, url = session.resolve_url(url, follow_redirect=False)
    except NoPluginError:
        return None
    if name in ("hls", "http"):  # not sites
        return None
    streams = plugin(session, url).streams()
    stream = next(
        (streams[key] for key in ("audio_only", "audio", "worst", *streams) if key in streams), None
    )
    if stream is None:
        raise RadiosegError("the page has no stream at present")
    return stream if type(stream) is HLSStream else iter(partial(stream.open().read, _CHUNK), b"")


def _from_address(
    session: Streamlink, url: str, request: dict[str, Any], depth: int
) -> HLSStream | Iterator[bytes]:
    unchanged = request.get("validators", {}).get(url, {})
    response = session.http.get(url, stream=True, headers=unchanged)
    if response.status_code == _NOT_MODIFIED:
        raise RadiosegError("the source ended")
    chunks = iter(partial(response.raw.read1, _CHUNK, decode_content=True), b"")
    head = b""
    while len(head) < _HEAD and (chunk := next(chunks, b"")):
        head += chunk
    if (
        not _PLAYLIST.match(head)
        and "mpegurl" not in response.headers.get("Content-Type", "").lower()
    ):

        def whole() -> Iterator[bytes]:
            yield from chain([head], chunks)
            if "Content-Length" in response.headers:  # a file, which need not be fetched again
                known = {
                    ask: response.headers[n]
                    for n, ask in _VALIDATORS.items()
                    if n in response.headers
                }
                wire.send(wire.REMEMBER, {"validators": {url: known}})

        return whole()
    body = bytearray(head)
    for chunk in chunks:
        body += chunk
        if len(body) > _LARGEST_PLAYLIST:
            raise RadiosegError("the playlist is over the limit of 8 MiB")
    text = body.decode("utf-8-sig", "replace")
    if "#EXT-X-" in text:
        variants = hls.media_urls(parse_m3u8(text, response.url)) or [url]
        return HLSStream(session, hls.take_turn(variants, request))
    failure: Exception = RadiosegError("the playlist names no stream")
    for entry in _ENTRY.findall(text)[:_MOST_ENTRIES] if depth < _DEEPEST else ():
        try:
            return _from_address(session, urljoin(response.url, "".join(entry)), request, depth + 1)
        except Exception as error:
            failure = error
    raise failure


class _Feed:
    """Chunks as a file. A fault ends it, and is kept until what came before has been decoded."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._held = filter(None, chunks), io.BytesIO()
        self.fault: Exception | None = None

    def read(self, size: int) -> bytes:
        if data := self._held.read(size):
            return data
        try:
            self._held = io.BytesIO(next(self._chunks, b""))
        except Exception as error:
            self.fault = error
        return self._held.read(size)


def _decoded(
    chunks: Iterator[bytes], request: dict[str, Any], **options: Any
) -> Iterator[Samples | Skip]:
    feed = _Feed(chunks)
    try:
        with open_audio(feed, "the stream", options=dict(AS_IT_ARRIVES)) as container:
            yield from decode(container.demux(audio=0), "the stream", request["channel"], **options)
    except DamagedAudioError:
        pass  # it ends in the middle of a frame; the daemon measures what is lost
    finally:
        if feed.fault is not None:
            raise feed.fault
