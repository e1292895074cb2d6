"""Broadcasters on loopback."""

import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def http_server(answer, tls=None):
    """`answer(request)` writes the whole response. Yields the base URL."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            with suppress(OSError):
                answer(self)

        def reply(self, body=b"", status=200, kind="audio/mpeg"):
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http{'s' * bool(tls)}://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def pace(write, data, seconds):
    """Write `data` evenly over `seconds`."""
    began, step = time.monotonic(), 1000
    for offset in range(0, len(data), step):
        time.sleep(max(0, began + seconds * offset / len(data) - time.monotonic()))
        write(data[offset : offset + step])
