"""What a request must pass before it reaches a route: where it is from, the queue, and its size."""

from asyncio import CancelledError
from collections.abc import Iterable
from ipaddress import ip_address
from urllib.parse import urlsplit

import anyio
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from fairseq_irony.serving import limits
from fairseq_irony.serving.refusals import failure, refusal

_HEADERS = {
    # The page runs only its own files, calls only this server, and cannot be framed by another.
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Gate:
    """ASGI middleware. `hosts` are the names that the server answers to, beside localhost and any IP address."""

    def __init__(self, app: ASGIApp, queue: int, hosts: Iterable[str]) -> None:
        self._app, self._queue = app, queue
        self._hosts = {"localhost", *map(_host_name, hosts)} - {""}
        self._held = 0  # requests

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        try:
            await self._admit(scope, receive, send_with_headers)
        except HTTPException as error:
            await refusal(error.status_code, error.detail, error.headers)(scope, receive, send_with_headers)
        except CancelledError:  # by uvicorn, which would otherwise log it as a bug
            await refusal(503, "the server is stopping")(scope, receive, send_with_headers)
        except ClientDisconnect:
            pass
        except Exception as error:
            await failure(error)(scope, receive, send_with_headers)

    async def _admit(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        self._check_sender(headers)
        if scope["method"] != "POST":  # the page and /health answer however full the queue is
            return await self._app(scope, receive, send)

        most_bytes = limits.TABLE_BYTES if scope["path"] == "/table" else limits.JSON_BYTES
        _check_size(int(headers.get("content-length", 0)), most_bytes)
        if self._held >= self._queue:
            raise HTTPException(503, f"the queue of {self._queue} requests is full; try again", {"Retry-After": "1"})
        self._held += 1
        try:
            await self._app(scope, _limited(receive, most_bytes), send)
        finally:
            self._held -= 1

    def _check_sender(self, headers: Headers) -> None:
        """Any site's page can send to loopback, and can read the answer too if it points its own name there."""
        host = headers.get("host", "")
        name = _host_name(host)
        if name not in self._hosts and not _is_address(name):
            raise HTTPException(403, f"unknown host {name!r}; to use that name, start the server with --allow-host")
        if headers.get("origin") not in (None, f"http://{host}", f"https://{host}"):
            raise HTTPException(403, "another site's page may not use this server")


def _host_name(host: str) -> str:
    """In lower case, without a port. Empty if it is malformed."""
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def _is_address(name: str) -> bool:
    try:
        ip_address(name)
    except ValueError:
        return False
    return True


def _check_size(size: int, most_bytes: int) -> None:
    if size > most_bytes:
        raise HTTPException(413, f"the body is over the limit of {most_bytes:,} bytes")


def _limited(receive: Receive, most_bytes: int) -> Receive:
    """A body that comes in chunks declares no length. Starlette's own limit does not tell the client its size."""
    size, deadline = 0, anyio.current_time() + limits.UPLOAD_SECONDS
    is_complete = False

    async def receive_limited() -> Message:
        nonlocal size, is_complete
        if is_complete:
            return await receive()
        try:
            with anyio.fail_after(deadline - anyio.current_time()):
                message = await receive()
        except TimeoutError:
            raise HTTPException(408, f"the body did not arrive within {limits.UPLOAD_SECONDS} seconds") from None
        size += len(message.get("body", b""))
        _check_size(size, most_bytes)
        is_complete = not message.get("more_body")
        return message

    return receive_limited
