"""An HTTP server on loopback that stands in for an inference server's /metrics page."""
import contextlib
import http.server
import ssl
import threading

BOUNDS = (0.1, 0.25, 0.5, "+Inf")


def histogram(name, seconds, labels='engine="0"'):
    """Returns the Prometheus text of a histogram that has counted those latencies."""
    lines = [f'{name}_bucket{{{labels},le="{bound}"}} {sum(s <= float(bound) for s in seconds)}'
             for bound in BOUNDS]
    lines += [f"{name}_sum{{{labels}}} {sum(seconds)}", f"{name}_count{{{labels}}} {len(seconds)}"]
    return "\n".join(lines) + "\n"


class _Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        owner = self.server.owner
        owner.requests.append(self.headers)
        owner.answering.wait()
        if callable(owner.page):
            self.close_connection = True
            owner.page(self)
            return
        body = owner.page.encode()
        self.send_response(owner.status)
        self.send_header("Location", "/elsewhere")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def handle(self):
        with contextlib.suppress(OSError):
            super().handle()

    def log_message(self, *arguments):
        pass


class MetricsServer:
    """Serves `page` with `status`, and records the headers of each request in `requests`.

    `page` is text, or a function that writes the reply to the handler it is given. While the
    `answering` event is clear, the server hangs.
    """

    def __init__(self, certificate=None):
        self.page, self.status, self.requests = "", 200, []
        self.answering = threading.Event()
        self.answering.set()
        self._server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.owner = self
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            self._server.socket = context.wrap_socket(self._server.socket, server_side=True)
        scheme = "https" if certificate else "http"
        self.url = f"{scheme}://127.0.0.1:{self._server.server_port}/metrics"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.answering.set()
        self._server.shutdown()
        self._server.server_close()
