"""Reads one stream or sound card, in a process of its own.

FFmpeg and PortAudio can hang past their timeouts, or crash, and a thread cannot be killed. Also,
PortAudio finds a card that was plugged in again only when it starts afresh.

The request comes as one line of JSON on standard input, so that no password shows in `ps`. Messages
go to standard output, each a HEADER and its payload.
"""

import json
import os
import signal
import ssl
import struct
import sys
import threading
import time
import zlib
from collections.abc import Iterator
from typing import Any

from radioseg_stream.errors import DamagedAudioError, RadiosegError
from radioseg_stream.units import Samples, Skip

HEADER = struct.Struct("<cI")  # kind, length
AUDIO, SKIP, ERROR, PACKETS, REPEATED = b"A", b"S", b"E", b"P", b"R"

_PROTOCOLS = "http,https,tcp,tls,crypto,httpproxy"  # not file: a playlist may name anything
_REPEAT_MARGIN = 3.0


def send(kind: bytes, payload: bytes) -> None:
    sys.stdout.buffer.write(HEADER.pack(kind, len(payload)) + payload)
    sys.stdout.buffer.flush()


def listen(request: dict[str, Any]) -> Iterator[Samples | Skip]:
    from radioseg_stream.audio.decode import decode, open_audio

    options = {
        "protocol_whitelist": _PROTOCOLS,
        "user_agent": "radioseg-stream",
        "tls_verify": "1",
        "analyzeduration": "1000000",
        "probesize": "32768",
        "extension_picky": "0",  # real HLS segments have all sorts of names
    }
    if authorities := ssl.get_default_verify_paths().cafile:
        options["ca_file"] = authorities
    if request["headers"]:
        options["headers"] = "".join(f"{k}: {v}\r\n" for k, v in request["headers"].items())
    container = open_audio(request["source"], "the stream", options=options)
    for other in container.streams:  # or every variant of an HLS stream is downloaded
        if other is not container.streams.audio[0]:
            other.discard = type(other.discard).all

    # A server greets a listener with its last seconds, some of which we may have had already.
    # They are dropped only if both the clock and their content say so.
    overlap = request["heard_until"] - time.monotonic()
    recent = set(request["recent"]) if overlap > 0 else set()
    repeated, checksums = 0.0, list[int]()

    def wanted(packet: bytes, seconds: float) -> bool:
        nonlocal repeated
        checksum = zlib.crc32(packet)
        if checksum in recent and repeated < overlap + _REPEAT_MARGIN:
            repeated += seconds
            send(REPEATED, json.dumps(seconds).encode())
            return False
        recent.clear()
        checksums.append(checksum)
        return True

    for item in decode(container, "the stream", request["channel"], wanted=wanted):
        send(PACKETS, json.dumps(checksums).encode())
        checksums.clear()
        yield item


def main() -> None:
    for number in (signal.SIGINT, signal.SIGTERM):  # the daemon gets them too, and ends us in turn
        signal.signal(number, signal.SIG_IGN)
    request = json.loads(sys.stdin.buffer.readline())

    def follow_the_daemon() -> None:
        os.read(sys.stdin.fileno(), 1)
        os._exit(0)

    threading.Thread(target=follow_the_daemon, daemon=True).start()
    try:
        if request["source"].startswith("card:"):
            from radioseg_stream.sources.live.cards import record

            items = record(request["source"].removeprefix("card:"), request["channel"])
        else:
            items = listen(request)
        for item in items:
            if isinstance(item, Skip) and not item.seconds:
                continue  # a cut frame; the daemon measures what is lost
            if isinstance(item, Skip):
                send(SKIP, json.dumps([item.seconds, item.reason]).encode())
            else:
                send(AUDIO, item.tobytes())
    except DamagedAudioError:
        pass  # how FFmpeg sees a server that hangs up
    except RadiosegError as error:
        send(ERROR, str(error).encode(errors="replace"))
    except Exception as error:  # its message might quote the URL
        send(ERROR, f"the stream failed with {type(error).__name__}".encode())


if __name__ == "__main__":
    main()
