"""Reads one stream or sound card, in a process of its own. `wire` says how it is spoken to.

FFmpeg and PortAudio can hang past their timeouts, or crash, and a thread cannot be killed. Also,
PortAudio finds a card that was plugged in again only when it starts afresh.
"""

import json
import os
import signal
import sys
import threading

from radioseg_stream.errors import RadiosegError
from radioseg_stream.sources.live import wire
from radioseg_stream.units import Skip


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
            from radioseg_stream.sources.live.streams import listen

            items = listen(request)
        for item in items:
            if not isinstance(item, Skip):
                wire.send(wire.AUDIO, item.tobytes())
            elif item.seconds:  # otherwise a cut frame; the daemon measures what is lost
                wire.send(wire.SKIP, [item.seconds, item.reason])
        wire.send(wire.ERROR, "the source ended")
    except RadiosegError as error:
        wire.send(wire.ERROR, str(error))
    except Exception as error:  # its message might quote the URL
        wire.send(wire.ERROR, f"the stream failed with {type(error).__name__}")


if __name__ == "__main__":
    main()
