"""The tables of the breadth suite. A seed decides their values, and also their vocabulary, ranges and precision.

Every table has a whole number `id`, whose sum shows that a contender has read or written every row.
"""
import csv
import io
import json
import random
import string
import uuid
from collections.abc import Callable
from datetime import datetime, timedelta, timezone
from functools import cache
from typing import Any

Row = dict[str, Any]
Rows = Callable[[], Row]
# A larger file repeats a body of this size, which is more than the codecs' windows hold at the levels used.
BODY_BYTES = 3_000_000
EPOCH = datetime(2020, 1, 1)


def vocabulary(r: random.Random, count: int, accents: str = "éüñß") -> list[str]:
    letters = string.ascii_lowercase * 6 + accents
    return ["".join(r.choices(letters, k=r.randint(2, 10))) for _ in range(count)]


def moment(r: random.Random) -> datetime:
    return EPOCH + timedelta(seconds=r.randrange(150_000_000))


def sentence(r: random.Random, words: list[str], most: int) -> str:
    ends = [" "] * 40 + [", "] * 4 + [". "] * 4 + ["\n", ' "so" ']
    count = r.randint(3, most)
    return "".join(word + end for word, end in zip(r.choices(words, k=count), r.choices(ends, k=count))).strip()


def orders(r: random.Random) -> Rows:
    """A bit of everything. Each case that varies the size, codec, encoding or source reads this table."""
    names, cities, dearest = vocabulary(r, 2000), vocabulary(r, r.randint(20, 400)), 10 ** r.randint(2, 4)
    return lambda: {
        "placed": moment(r), "customer": " ".join(r.choices(names, k=2)).title(), "city": r.choice(cities), "items": r.randint(1, 40),
        "price": f"{r.uniform(1, dearest):.2f}", "discount": f"{r.random():.3f}" if r.random() < 0.7 else None,
    }


def money(r: random.Random) -> Rows:
    most = 10 ** r.randint(4, 9)
    return lambda: {name: f"{r.uniform(-most, most) * r.random() ** 4:.2f}" for name in ("net", "tax", "gross")}


def uuids(r: random.Random) -> Rows:
    return lambda: {name: uuid.UUID(int=r.getrandbits(128), version=4) for name in ("session", "request")}


def offsets(r: random.Random) -> Rows:
    zones = [timezone(timedelta(minutes=30 * r.randint(-20, 24))) for _ in range(6)]

    def instant(unit: str) -> str:
        return moment(r).replace(microsecond=r.randrange(10**6), tzinfo=r.choice(zones)).isoformat(timespec=unit)

    fraction = r.choice(["milliseconds", "microseconds"])
    return lambda: {"sent": instant("seconds"), "received": instant(fraction)}


def dates(r: random.Random) -> Rows:
    return lambda: {name: moment(r).date() for name in ("opened", "due", "closed")}


def bools(r: random.Random) -> Rows:
    words = r.choice([("true", "false"), ("True", "False"), ("TRUE", "FALSE")])
    return lambda: {f"flag{at}": r.choice(words) for at in range(6)}


def exponents(r: random.Random) -> Rows:
    digits, reach = r.randint(3, 9), r.choice([12, 30])
    return lambda: {f"x{at}": f"{r.uniform(-10, 10) * 10.0 ** r.randint(-reach, reach):.{digits}e}" for at in range(4)}


def measures(r: random.Random) -> Rows:
    spread = 10.0 ** r.randint(0, 4)
    return lambda: {"x": r.gauss(0, spread), "y": r.random(), "n": r.randrange(10 ** r.randint(1, 12))}


def gauges(r: random.Random) -> Rows:
    """No value shows that the point is a decimal mark, and no row which part of the date is the day."""
    return lambda: {"month": f"01/{r.randint(1, 12):02}/{r.randint(1990, 2025)}", **{f"g{at}": f"{r.uniform(1, 999):.3f}" for at in range(3)}}


def exports(r: random.Random) -> Rows:
    """As reports and databases print their values."""
    zone, missing = r.choice(["+00", "+0100", " UTC"]), r.choice(["NA", "NULL", "N/A"])
    return lambda: {
        "at": f"{moment(r)}{zone}", "hash": r.getrandbits(64), "amount": f"{r.uniform(0, 10**6):,.2f}", "aligned": f"{r.uniform(-99, 999):8.2f}",
        "count": missing if r.random() < 0.2 else r.randrange(1000),
    }


def events(r: random.Random) -> Rows:
    parts = [uuids(r), offsets(r), bools(r), exponents(r)]
    return lambda: {name: value for part in parts for name, value in list(part().items())[:2]}


def comments(r: random.Random) -> Rows:
    words, most = vocabulary(r, 3000), r.randint(40, 120)
    return lambda: {"author": r.choice(words), "text": sentence(r, words, most)}


def wide(r: random.Random) -> Rows:
    width = r.randint(150, 300)
    return lambda: {f"c{at}": r.randrange(1000) if at % 2 else round(r.random() * 100, 2) for at in range(width)}


def logs(r: random.Random) -> Rows:
    """Some keys are optional, and the messages need escapes."""
    words, services = vocabulary(r, 500), vocabulary(r, 12, "")

    def row() -> Row:
        optional = {"user": r.randrange(10**7), "trace": f"{r.getrandbits(64):016x}", "retried": r.random() < 0.5, "path": "C:\\" + "\\".join(r.choices(words, k=2))}
        always = {"time": moment(r).isoformat() + "Z", "level": r.choice(["info", "info", "warn", "error"]), "service": r.choice(services)}
        return always | {key: value for key, value in optional.items() if r.random() < 0.5} | {"took": round(r.expovariate(0.02), 3), "message": sentence(r, words, 14)}

    return row


def nested(r: random.Random) -> Rows:
    words = vocabulary(r, 500)
    return lambda: {
        "user": {"name": r.choice(words), "age": r.randint(18, 90)}, "tags": r.choices(words, k=r.randint(1, 4)),
        "lines": [{"sku": f"S{r.randrange(10**5)}", "price": round(r.uniform(1, 500), 2)} for _ in range(r.randint(1, 3))],
    }


def as_csv(rows: list[Row], **dialect: Any) -> list[str]:
    """The header, and then a text for each row."""
    out = io.StringIO()
    writer, texts = csv.writer(out, **{"lineterminator": "\n", **dialect}), []
    for cells in [list(rows[0]), *(row.values() for row in rows)]:
        writer.writerow(cells)
        texts.append(out.getvalue())
        out.seek(0)
        out.truncate()
    return texts


def as_json(rows: list[Row], shuffles: bool = False) -> list[str]:
    r = random.Random(len(rows))
    return ["", *(json.dumps(dict(r.sample(list(row.items()), len(row))) if shuffles else row, default=str) + "\n" for row in rows)]


GRAMMARS: dict[str, Callable[[list[Row]], list[str]]] = {
    "csv": as_csv,
    "quoted": lambda rows: as_csv(rows, quoting=csv.QUOTE_ALL, lineterminator="\r\n"),
    "jsonl": as_json,
    "shuffled": lambda rows: as_json(rows, shuffles=True),
}


@cache
def draw(table: Callable[[random.Random], Rows], seed: int) -> list[Row]:
    r = random.Random(f"{table.__name__} {seed}")
    row = table(r)
    trial = [row() for _ in range(20)]
    count = BODY_BYTES * len(trial) // sum(len(str(value)) + 1 for each in trial for value in each.values())
    return [{"id": at, **row()} for at in range(count)]


@cache
def lines_of(table: Callable[[random.Random], Rows], grammar: str, seed: int) -> list[str]:
    return GRAMMARS[grammar](draw(table, seed))


def text_of(table: Callable[[random.Random], Rows], grammar: str, seed: int, size: int) -> str:
    """Whole rows, of about `size` characters."""
    header, *lines = lines_of(table, grammar, seed)
    body = "".join(lines)
    whole, rest = divmod(size, len(body))
    return header + body * whole + "".join(lines[: max(2, rest * len(lines) // len(body))])
