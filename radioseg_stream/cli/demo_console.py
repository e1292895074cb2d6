"""radioseg demo --console: a real daemon, listening to two make-believe stations."""

import asyncio
import sys
import threading
import time
import webbrowser
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np

from radioseg_stream.audio.encode import write_mp3
from radioseg_stream.audio.files import samples_of
from radioseg_stream.cli.runtime import run, spare_address
from radioseg_stream.daemon.config import DaemonConfig
from radioseg_stream.daemon.monitor import monitor
from radioseg_stream.pipeline.engine import Engine
from radioseg_stream.settings import InputOptions

_RATE, _BIT_RATE, _FRAME = 16_000, 48_000, 216  # the last is in bytes
_INTERVAL = 15  # seconds between bulletins
_LATE = 40  # seconds by which the second station is behind the first


def air(recording: Path, folder: Path, engine: Engine) -> None:
    def encoded(*parts: np.typing.NDArray[np.float32]) -> bytes:
        write_mp3(folder / "air.mp3", parts, _RATE, _BIT_RATE)
        return (folder / "air.mp3").read_bytes()

    quiet = np.zeros(_RATE, np.float32)
    speech = list(samples_of(recording, InputOptions(), _RATE))
    programmes = {
        "/first": encoded(*speech, *[quiet] * (_INTERVAL + _LATE)),
        "/second": encoded(*[quiet] * _LATE, *speech, *[quiet] * _INTERVAL),
    }

    class Transmitter(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.send_response(200)
            self.send_header("Content-Type", "audio/mpeg")
            self.end_headers()
            data, step, began = programmes.get(self.path, b""), 8 * _FRAME, time.monotonic()
            with suppress(OSError):
                for at in range(0, len(data), step):
                    time.sleep(max(0, began + 8 * at / _BIT_RATE - 1 - time.monotonic()))
                    self.wfile.write(data[at : at + step])

        def log_message(self, format: str, *args: object) -> None:
            """The daemon's log is enough."""

    with ThreadingHTTPServer(("127.0.0.1", 0), Transmitter) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url, address = f"http://127.0.0.1:{server.server_port}", spare_address()
        config = DaemonConfig.parse(
            {
                "stations": {f"demo-{path[1:]}": {"source": url + path} for path in programmes},
                "rules": {"desk": {"watch": ["地震 OR 火事"], "when": "news"}},
                "journal": folder / "journal.db",
                "publish": f"tcp://{spare_address()}",
                "console": address,
                "dead_air": 120,
            }
        )
        print(f"The console is at http://{address}/ until Ctrl-C", file=sys.stderr, flush=True)
        opener = threading.Timer(1.5, webbrowser.open, [f"http://{address}/"])
        opener.daemon, stop = True, asyncio.Event()
        opener.start()
        run(monitor(config, engine, stop), stop.set)
