#!/usr/bin/env python3
"""Write the JSON Lines benchmark files: make_json.py DIR [MEGABYTES] [NAME...]

A seeded 16 MB body is repeated up to the requested size (default 256 MB).
`rides` is flat and regular, `posts` is mostly text with escapes, and `events` is nested, with optional keys in varying order.
"""
import json
import random
import sys
from pathlib import Path
from typing import Any

BODY_BYTES = 16_000_000
WORDS = (
    "the of and a to in is it that was for on are with as they be at one have this from delivery battery "
    "quality screen arrived broken excellent recommend weeks café naïve 東京 größer price works again never"
).split()


def rides(r: random.Random, i: int) -> dict[str, object]:
    fare = r.uniform(3, 90)
    return {"id": i, "vendor": r.randint(1, 2), "passengers": None if r.random() < 0.04 else r.randint(1, 6),
            "distance": round(r.expovariate(0.3), 2), "shared": r.random() < 0.2, "from_zone": r.randint(1, 265),
            "to_zone": r.randint(1, 265), "payment": r.choice(["card", "cash", "voucher"]), "fare": round(fare, 2),
            "tip": round(fare * r.random() / 4, 2), "latitude": r.uniform(40, 41), "longitude": r.uniform(-74, -73)}


def posts(r: random.Random, i: int) -> dict[str, object]:
    ends = [" "] * 40 + [", "] * 4 + [". "] * 4 + ["\n", ' "ok" ']
    text = "".join(r.choice(WORDS) + r.choice(ends) for _ in range(r.randint(5, 120)))
    return {"id": i, "stars": r.randint(1, 5), "title": " ".join(r.choices(WORDS, k=4)), "text": text}


def events(r: random.Random, i: int) -> dict[str, object]:
    event: dict[str, object] = {
        "id": r.randrange(10**12),
        "kind": r.choice(["view", "click", "purchase", "error"]),
        "user": {"id": r.randrange(10**7), "name": f"{r.choice(WORDS)}_{i % 9973}", "verified": r.random() < 0.3},
        "tags": r.choices(WORDS, k=r.randint(0, 4)),
        "items": [
            {"sku": f"S{r.randrange(10**5)}", "count": r.randint(1, 9), "price": round(r.uniform(1, 500), 2)}
            for _ in range(r.choice([0, 1, 1, 2, 3]))
        ],
    }
    if r.random() < 0.3:
        event["referrer"] = f"https://example.org/{r.choice(WORDS)}?page={r.randrange(99)}"
    if r.random() < 0.1:
        event["place"] = {"latitude": r.uniform(-90, 90), "longitude": r.uniform(-180, 180)}
    pairs = list(event.items())
    if r.random() < 0.1:
        r.shuffle(pairs)
    return dict(pairs)


FILES = {"rides": rides, "posts": posts, "events": events}


def repeat(path: Path, body: bytes, megabytes: int) -> None:
    with open(path, "wb") as out:
        for _ in range(max(1, round(megabytes * 1_000_000 / len(body)))):
            out.write(body)


def write_array(path: Path, lines_path: Path) -> None:
    """The same rows as one array, on one line."""
    with open(lines_path, "rb") as lines, open(path, "wb") as out:
        for index, line in enumerate(lines):
            out.write((b"," if index else b"[") + line.rstrip())
        out.write(b"]")


def write_distinct_keys(path: Path, count: int) -> None:
    path.write_text("".join(f'{{"n":{i},"seen":{{"u{i}":1}}}}\n' for i in range(count)))


def write(path: Path, name: str, megabytes: int) -> None:
    r, size = random.Random(name), 0
    lines: list[bytes] = []
    while size < min(BODY_BYTES, megabytes * 1_000_000):
        # Half of the world's writers escape non-ASCII and put blanks after the separators.
        style: dict[str, Any] = {"ensure_ascii": True} if name == "posts" else {"ensure_ascii": False, "separators": (",", ":")}
        lines.append(json.dumps(FILES[name](r, len(lines)), **style).encode() + b"\n")
        size += len(lines[-1])
    body = b"".join(lines)
    repeat(path, body, megabytes)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    Path(sys.argv[1]).mkdir(parents=True, exist_ok=True)
    for each in sys.argv[3:] or FILES:
        write(Path(sys.argv[1]) / f"{each}.jsonl", each, int(sys.argv[2]) if len(sys.argv) > 2 else 256)
