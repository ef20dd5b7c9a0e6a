"""Requests to a Facetry server that outlast dropped connections and restarts."""

import time
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import httpx

from pipelines.core.errors import InputError
from pipelines.core.progress import Progress

T = TypeVar("T")

# How long a server that has answered before may stay away.
PATIENCE_SECONDS = 900
PAUSE_SECONDS = 0.5
# What a proxy answers while it is busy, or has lost its server.
PASSING_STATUSES = (429, 502, 503, 504)


class RefusalError(InputError):
    def __init__(self, response: httpx.Response) -> None:
        self.status = response.status_code
        response.read()
        if self.status == httpx.codes.UNAUTHORIZED:
            super().__init__("The server does not know this token.", mend="Make a new one.")
        elif response.headers.get("Content-Type", "").startswith("application/json"):
            super().__init__(response.json().get("detail", response.text))
        else:
            super().__init__(f"{response.url} answered {self.status} {response.reason_phrase}.")


class Connection:
    def __init__(self, url: str, token: str, progress: Progress) -> None:
        if not (url.startswith(("http://", "https://")) and token.isascii()):
            raise InputError("--url starts with http:// or https://, and --token is plain ASCII.")
        self.url = url.rstrip("/")
        self.http = httpx.Client(
            base_url=self.url,
            headers={"Authorization": f"Bearer {token.strip()}"},
            # Storing a very large file keeps the answer to its last chunk waiting.
            timeout=httpx.Timeout(300, connect=10),
            event_hooks={"response": [self._check]},
        )
        self._progress = progress
        self._has_answered = False

    def call(self, method: str, path: str, **options: Any) -> Any:
        response = self.persist(lambda: self.http.request(method, f"/api{path}", **options))
        return response.json() if response.content else None

    def list_all(self, path: str, **filters: str) -> Iterator[dict]:
        offset, count = 0, 1
        while offset < count:
            page = self.call("GET", path, params={**filters, "offset": offset, "limit": 1000})
            yield from page["items"]
            offset, count = offset + 1000, page["count"]

    def persist(self, action: Callable[[], T]) -> T:
        """Repeat `action` for as long as its failures look passing."""
        deadline = None
        while True:
            try:
                return action()
            except (httpx.TransportError, RefusalError) as error:
                if isinstance(error, RefusalError) and error.status not in PASSING_STATUSES:
                    raise
                if not self._has_answered or (deadline and time.monotonic() > deadline):
                    raise InputError(
                        f"No Facetry server answers at {self.url} ({error}).",
                        mend="Run the command again once it does; nothing is sent twice.",
                    ) from error
            if deadline is None:
                deadline = time.monotonic() + PATIENCE_SECONDS
                self._progress.log("Lost the server; trying again.")
            time.sleep(PAUSE_SECONDS)

    def _check(self, response: httpx.Response) -> None:
        if not response.is_success:
            raise RefusalError(response)
        self._has_answered = True
