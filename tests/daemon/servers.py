"""Broadcasters on loopback."""

import ssl
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support import program


@contextmanager
def http_server(answer, tls=None):
    """`answer(request)` writes the whole response. Yields the base URL."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            with suppress(OSError):
                answer(self)

        do_CONNECT = do_HEAD = do_POST = do_GET

        def reply(self, body=b"", status=200, kind="audio/mpeg", **headers):
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name.replace("_", "-"), value)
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


def certified(folder, name, hosts="IP:127.0.0.1"):
    """A server's TLS context, and its self-signed certificate."""
    certificate, key = folder / f"{name}.pem", folder / f"{name}.key"
    request = f"req -x509 -newkey rsa:2048 -nodes -subj /CN={name} -addext subjectAltName={hosts}"
    command = [program("openssl"), *request.split(), "-out", certificate, "-keyout", key]
    subprocess.run(command, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    return tls, certificate
