"""What the server and the MCP gateway both need of the network. It imports no web framework, so it is quick to load."""

import socket
from ipaddress import ip_address


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


class ListenError(Exception):
    """Its message is the cause alone, such as "Address already in use"."""


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listening = socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, TypeError) as error:
        cause = getattr(error, "strerror", None) or str(error)
        raise ListenError(cause.partition(" (while")[0]) from None
    # Connections inherit it. Without it a response's body waits about 40 ms behind its headers.
    listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listening
