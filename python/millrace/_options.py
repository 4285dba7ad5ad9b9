"""Converts keyword arguments to the text that the library's tables of options take."""
from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping

from . import _native
from ._errors import warn
from ._types import Options


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _as_texts(name: str, takes: str, value: object) -> Iterator[str]:
    if name == "plan" and hasattr(value, "to_json"):
        yield value.to_json()
    elif takes == "types" and isinstance(value, Mapping):
        yield ",".join(f"{_quoted(column)}:{kind}" for column, kind in value.items())
    elif takes == "formats" and isinstance(value, Mapping):
        yield from (f"{column}={date_format}" for column, date_format in value.items())
    elif takes in ("names", "words"):
        items = list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
        for each in items:
            if not isinstance(each, str):
                raise TypeError(f"{name} takes a string or a list of strings, not {each!r}")
            yield _quoted(each) if takes == "names" else each
    elif takes in ("text", "types", "formats") and not isinstance(value, str):
        raise TypeError(f"{name} takes a string{'' if takes == 'text' else ' or a mapping'}, not {value!r}")
    else:
        yield str(value)


def _is_async(function: object) -> bool:
    import inspect

    return inspect.iscoroutinefunction(function)


class OptionTable:
    """Holds one of the library's tables of options, and the names of the related options that are not text."""

    def __init__(self, rows: list[tuple[str, str, str]], setter: Callable[[_native.Handle, str, str], None], others: Collection[str]) -> None:
        self._takes = {name: takes for name, takes, _ in rows}
        self._set, self._others = setter, others

    def texts(self, options: Mapping[str, object]) -> list[tuple[str, str]]:
        """Returns the options as text, or raises TypeError or ValueError for an invalid option. None stands for the default."""
        texts = []
        for name, value in options.items():
            if name not in self._takes and name not in self._others:
                raise TypeError(self._no_such_option(name))
            if name.startswith("on_") and callable(value) and _is_async(value):
                raise TypeError(f"{name} is called and never awaited, so it takes a plain function")
            if name in self._takes and value is not None:
                texts += [(name, text) for text in _as_texts(name, self._takes[name], value)]
        if texts:
            self.apply(texts, _blank_reader())
        return texts

    def apply(self, texts: list[tuple[str, str]], reader: _native.Handle) -> None:
        for name, text in texts:
            self._set(reader, name, text)

    def _no_such_option(self, name: str) -> str:
        import difflib

        meant = difflib.get_close_matches(name, self._others, n=1, cutoff=0.8)
        try:
            self._set(_blank_reader(), name, "")
        except ValueError as refusal:
            if not meant:
                return str(refusal)
        meant = meant or difflib.get_close_matches(name, self._takes, n=1, cutoff=0)
        return f'there is no option "{name}"; did you mean {meant[0]}?'


def _blank_reader() -> _native.Handle:
    return _native.open([(b"", b"")], False)


READING = OptionTable(_native.read_options(), _native.set, ["follow", "byte_range", "on_progress", "on_notice", "storage_options"])
WRITING = OptionTable(_native.write_options(), _native.set_output, ["on_notice", "storage_options"])


def checked(options: Options) -> list[tuple[str, str]]:
    """Checks reading options, and returns them as text."""
    texts = READING.texts(options)
    if options.get("follow") not in (None, False, True, "once"):
        raise ValueError(f'follow takes True, False or "once", not {options.get("follow")!r}')
    header: object = options.get("header", True)
    if header is None:
        warn("header=None leaves the default, so the first row may be taken for the header; for what it means in pandas, pass header=False")
    elif type(header) is int and header == 0:
        warn("header=0 is header=False, so the first row is data; for what it means in pandas, pass header=True")
    elif type(header) is int:
        warn("header=1 is header=True, so the first row is the header; for what it means in pandas, pass skip_rows=1")
    return texts
