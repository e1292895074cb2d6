"""What a capture process and the daemon say to each other.

The daemon writes one line of JSON, so that no password shows in `ps`. The process answers with
messages, each a HEADER and its payload.
"""

import json
import struct
import sys
import threading

HEADER = struct.Struct("<cI")  # kind, length

AUDIO = b"A"  # samples; the others hold JSON
SKIP = b"S"  # [seconds, reason]
ERROR = b"E"  # why the process ends
CHECKSUMS = b"C"  # of the packets or segments that have been read
REPEATED = b"R"  # audio was dropped, as heard on an earlier connection
BURST = b"B"  # the seconds of audio that come at a time, if that is many
REMEMBER = b"M"  # values to add to the request for the next connection

_lock = threading.Lock()


def send(kind: bytes, value: object) -> None:
    payload = value if isinstance(value, bytes) else json.dumps(value).encode()
    with _lock:
        sys.stdout.buffer.write(HEADER.pack(kind, len(payload)) + payload)
        if kind != CHECKSUMS:  # these are many, and can wait for the audio that they belong to
            sys.stdout.buffer.flush()
