"""Starts a demo `serve` with an HTTP listener, and fetches its /metrics page."""
import http.client
import re
from urllib.parse import urlsplit


def fetch(url, method="GET"):
    """Returns the status, the headers and the body. It uses no proxy."""
    parts = urlsplit(url)
    connection = http.client.HTTPConnection(parts.hostname, parts.port, timeout=60)
    try:
        connection.request(method, url.split(parts.netloc, 1)[1])
        response = connection.getresponse()
        return response.status, response.headers, response.read().decode()
    finally:
        connection.close()


class Daemon:
    """A demo daemon that is ready, and listens on a free port."""

    def __init__(self, gputop, *options, listen="127.0.0.1:0", **start_options):
        self.process = gputop.start("--demo", "serve", "--listen", listen, "-d", "0.2", *options,
                                    **start_options)
        self.url = self.process.wait_for(re.compile(r"listening: (\S+)\n"))[1]
        self.address = urlsplit(self.url).netloc
        self.process.wait_for("ready:")

    def series(self):
        """Returns the page's values, keyed by name and labels, without the gputop_qos_ prefix."""
        status, _, page = fetch(self.url)
        lines = page.splitlines() if status == 200 else []
        pairs = (line.rsplit(" ", 1) for line in lines if not line.startswith("#"))
        return {name[len("gputop_qos_"):]: float(value) for name, value in pairs}

    def wait_series(self, name, condition=lambda value: value > 0):
        def met():
            series = self.series()
            return name in series and condition(series[name]) and series
        return self.process.wait_until(met, name)
