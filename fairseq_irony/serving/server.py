"""Listening on a port, with uvicorn."""

import socket

import uvicorn
from starlette.types import ASGIApp

from fairseq_irony.errors import InputError
from fairseq_irony.io.notes import note

_GRACE_SECONDS = 10  # for the requests that are under way when the server is told to stop


def listen(host: str, port: int) -> socket.socket:
    if not host:  # to a socket it means every address, and an unset shell variable must not open the server
        raise InputError("--host is empty; give an address such as 127.0.0.1")
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = str(error.strerror).partition(" (while")[0]
        raise InputError(f"cannot listen on {host}, port {port}: {cause}") from None
    # asyncio sets this only on sockets of its own making. Without it, each answer's body waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def run(app: ASGIApp, listener: socket.socket) -> None:
    """Until Ctrl-C or SIGTERM. There is no access log, since an address may hold a user's words."""
    config = uvicorn.Config(app, log_level="warning", access_log=False, timeout_graceful_shutdown=_GRACE_SECONDS)
    host, port = listener.getsockname()[:2]
    shown = f"[{host}]" if listener.family == socket.AF_INET6 else host
    note(f"Serving on http://{shown}:{port}")
    uvicorn.Server(config).run([listener])
