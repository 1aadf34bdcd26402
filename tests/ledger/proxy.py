"""A loopback proxy in front of one of the tests' own servers, which can break, silence or slow a connection."""

import select
import socket
import socketserver
import time
from contextlib import contextmanager, suppress
from threading import Thread

from tests.servers import HOST


class Proxy(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, port):
        super().__init__((HOST, 0), _Relay)
        self.port, self.cuts, self.after_cut = port, [], lambda: None
        self.silences = []
        self.seconds_before_each_reply = 0

    def cut(self, word, *, delivered):
        """Breaks the next connection that sends `word`: before the server gets it, or once it has replied."""
        self.cuts.append((word, delivered))

    def silence(self, word, *, delivered):
        """Keeps the next connection that sends `word` open, but passes on nothing more to its client."""
        self.silences.append((word, delivered))


class _Relay(socketserver.BaseRequestHandler):
    def handle(self):
        client, proxy = self.request, self.server
        with suppress(OSError), socket.create_connection((HOST, proxy.port)) as server:
            while True:
                source = select.select([client, server], [], [])[0][0]
                if not (data := source.recv(1 << 16)):
                    return
                if source is client and proxy.silences and proxy.silences[0][0] in data:
                    if proxy.silences.pop(0)[1]:
                        server.sendall(data)
                    while client.recv(1 << 16):
                        pass
                    return
                if source is client and proxy.cuts and proxy.cuts[0][0] in data:
                    if proxy.cuts.pop(0)[1]:
                        server.sendall(data)
                        server.recv(1 << 16)
                    server.close()
                    proxy.after_cut()
                    return
                if source is server and proxy.seconds_before_each_reply:
                    time.sleep(proxy.seconds_before_each_reply)
                (server if source is client else client).sendall(data)


@contextmanager
def proxy_to(port):
    with Proxy(port) as proxy:
        Thread(target=proxy.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield proxy
        finally:
            proxy.shutdown()


@contextmanager
def proxied(postgres, url):
    with proxy_to(postgres.port) as proxy:
        proxy.url = url.replace(f":{postgres.port}/", f":{proxy.server_address[1]}/")
        yield proxy
