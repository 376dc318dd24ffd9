"""Lets a request or a websocket through only if it has the token and comes from the lab's page.

The page is served under a path that is the token, so each address that it uses carries it. No
cookie does, since a browser would send that to every other port of this computer too.
"""

from secrets import compare_digest

from starlette.datastructures import Headers, MutableHeaders, QueryParams
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

_POLICY = (
    "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; connect-src 'self' ws://{host}; "
    "frame-ancestors 'none'; form-action 'none'"
)
_REFUSED = "Open the address that `simphi lab` has printed, with its token."


class RequestGuard:
    """An ASGI application around the lab's own, which is mounted at /TOKEN."""

    def __init__(self, app: ASGIApp, port: int, token: str) -> None:
        self._app, self._token = app, token
        suffix = "" if port == 80 else f":{port}"
        self._hosts = {f"127.0.0.1{suffix}", f"localhost{suffix}"}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        headers = Headers(scope=scope)
        host, path = headers.get("host", ""), self._path_under_token(scope)
        is_own = host in self._hosts and headers.get("origin") in (None, f"http://{host}")
        if not (is_own and path):
            refuse = PlainTextResponse(_REFUSED, 403) if scope["type"] == "http" else None
            return await (refuse or WebSocketClose())(scope, receive, send)

        async def with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                own = MutableHeaders(scope=message)
                own["content-security-policy"] = _POLICY.format(host=host)
                own["referrer-policy"] = "no-referrer"
            await send(message)

        await self._app({**scope, "path": path}, receive, with_policy)

    def _path_under_token(self, scope: Scope) -> str | None:
        path: str = scope["path"]
        if self._is_token(path.removeprefix("/").partition("/")[0]):
            return path
        asked = QueryParams(scope["query_string"]).get("token", "")
        return f"/{self._token}{path}" if self._is_token(asked) else None

    def _is_token(self, text: str) -> bool:
        return compare_digest(text.encode(errors="replace"), self._token.encode())
