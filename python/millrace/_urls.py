"""Finds what a URL stands for, and hides its secrets in messages."""
from __future__ import annotations

import contextlib
import errno
import os
import re
from collections.abc import Iterator, Mapping
from typing import Any

_IPV6_HOST = r"(?<=[/@]\[)[0-9a-fA-F.]*:[0-9a-fA-F:.]*(?=])"
_URL_IN_TEXT = r"\w+://\S+"
# A password follows a colon that starts no port, and may hold anything. On the web, a user alone may be a token.
_USER = r"(?i)(?<=://)[^/@:\[]*:(?![0-9]*/|:)[^@]*(@[^/@]*)*@|(?:(?<=http://)|(?<=https://))[^/?]*@"
# Elsewhere than on the web, a question mark is a wildcard unless a query's `=` follows.
_QUERY = r"(?is)(https?://[^?#]*)[?#].*|\?[^/]*=.*"


def is_url(path: str) -> bool:
    return re.match(r"[A-Za-z][\w+.-]+(::.*)?://", path) is not None


def is_web_url(path: str) -> bool:
    return re.match("https?://", path, re.I) is not None


def local_path(name: str) -> str | None:
    """Returns the path that a path or a file:// URL stands for, or None for any other URL."""
    if "://" not in name:
        return name
    if found := re.match("(?:file|local)://(?:localhost(?=/))?(.*)", name, re.I | re.S):
        from urllib.parse import unquote

        return os.path.expanduser(unquote(found[1], errors="surrogateescape"))
    return None if is_url(name) else name


def without_secrets(name: str) -> str:
    """Returns a URL without its password and its query, which may be signed. A path stays as it is."""
    if not is_url(name):
        return name
    shown = re.sub(_QUERY, r"\1", re.sub(_USER, "", name))
    return re.sub(_IPV6_HOST, lambda host: _ipv6_as(host[0], "compressed"), shown)


def _ipv6_as(address: str, form: str) -> str:
    import ipaddress

    try:
        return str(getattr(ipaddress.IPv6Address(address), form))
    except ValueError:  # The brackets are a glob's character class.
        return address


def file_system(url: str, storage_options: Mapping[str, Any] | None) -> tuple[Any, str]:
    """Returns the store of a URL, and the path in it."""
    try:
        import fsspec
    except ImportError as missing:
        raise ImportError("a URL needs the package fsspec, and that of its protocol, such as s3fs") from missing
    # fsspec takes any "::" for the link of a chain, also in an IPv6 address or a query.
    url = re.sub(_IPV6_HOST, lambda host: _ipv6_as(host[0], "exploded"), url)
    url = re.sub(r"(https?://[^?]*\?)(.*)", lambda web: web[1] + web[2].replace("::", "%3A%3A"), url)
    found: tuple[Any, str] = fsspec.url_to_fs(url, **(storage_options or {}))
    return found


def speaks(store: Any, *protocols: str) -> bool:
    return not set(protocols).isdisjoint([store.protocol] if isinstance(store.protocol, str) else store.protocol)


def _hidden_in(text: str) -> str:
    return re.sub(_URL_IN_TEXT, lambda url: without_secrets(url[0]), text)


def _causes(failure: BaseException | None) -> Iterator[BaseException]:
    while failure is not None:
        yield failure
        failure = failure.__cause__ or (None if failure.__suppress_context__ else failure.__context__)


def _tells_secrets(failure: BaseException) -> bool:
    # The exceptions of aiohttp hold the whole request, with its headers.
    return type(failure).__module__.startswith("aiohttp") or any(_hidden_in(text) != text for text in (str(failure), repr(failure)))


def refusal(name: str, status: int, reason: object) -> OSError:
    """Returns the exception for an HTTP status."""
    number = {401: errno.EACCES, 403: errno.EACCES, 404: errno.ENOENT, 410: errno.ENOENT}.get(status, errno.EIO)
    return OSError(number, f"{name}: the server answered {status} {ascii(str(reason))[1:-1]}")


@contextlib.contextmanager
def keeping_secrets(url: str) -> Iterator[None]:
    """Lets a store's exception through, unless it or a cause shows a secret. An OSError then takes its place."""
    try:
        yield
    except Exception as failure:
        causes = list(_causes(failure))
        if not any(map(_tells_secrets, causes)):
            raise
        name = without_secrets(url)
        if answered := next((each for each in causes if hasattr(each, "request_info")), None):
            raise refusal(name, getattr(answered, "status", 0), _hidden_in(getattr(answered, "message", ""))) from None
        is_missing = isinstance(causes[-1], FileNotFoundError)
        number = errno.ENOENT if is_missing else getattr(causes[-1], "errno", None) or errno.EIO
        why = os.strerror(number) if is_missing else _hidden_in(str(failure if causes[-1] is failure else causes[-1]))
        raise OSError(number, f"{name}: {why or type(causes[-1]).__name__}") from None
