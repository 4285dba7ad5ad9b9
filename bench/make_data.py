#!/usr/bin/env python3
"""Write benchmark tables: make_data.py DIR [MEGABYTES] [NAME...]

Each table is NAME.csv with a header, and NAME.schema with its column types.
A seeded 16 MB body is repeated up to the requested size (default 256 MB).
"""
import base64
import csv
import io
import random
import struct
import sys
from datetime import datetime, timedelta
from pathlib import Path

BODY_BYTES = 16_000_000
NAMES = ["勇者", "魔法使い", "Knight", "Archer", "盗賊", "Paladin", "僧侶", "Ranger"]
WORDS = (
    "the of and a to in is it that was for on are with as his they be at one have this from "
    "delivery battery quality screen arrived broken excellent recommend purchase weeks café "
    "naïve 東京 größer price works again never value"
).split()
JAPANESE = "東京 大阪 配送 品質 画面 到着 故障 価格 とても ありがとう バッテリー おすすめ ソフト 表示".split()


def characters(r, i):
    return (
        f"{r.choice(NAMES)}_{i}_{r.choice(['STRONG', 'Normal'])},{r.randrange(10**12)},"
        f"{r.randrange(10000)},{r.uniform(0, 1000):.3f},{r.uniform(0, 1e4):.6e}"
    )


def floats(r, _):
    return ",".join(repr(r.gauss(0, 1000)) for _ in range(8))


def integers(r, _):
    return ",".join(str(r.randrange(10 ** r.randint(1, 10))) for _ in range(10))


def trips(r, _):
    start = datetime(2024, 1, 1) + timedelta(seconds=r.randrange(31_000_000))
    end = start + timedelta(seconds=r.randrange(60, 4000))
    fare = r.uniform(3, 90)
    passengers = "" if r.random() < 0.04 else r.randint(1, 6)
    return (
        f"{r.randint(1, 2)},{start},{end},{passengers},{r.expovariate(0.3):.2f},"
        f"{r.choice('NNNNY')},{r.randint(1, 265)},{r.randint(1, 265)},"
        f"{r.choice(['card', 'cash', 'voucher'])},{fare:.2f},{fare * r.random() / 4:.2f},{fare * 1.2:.2f}"
    )


def reviews(r, i):
    ends = [" "] * 40 + [", "] * 4 + [". "] * 4 + ["\n", ' ""ok"" ']
    text = "".join(r.choice(WORDS) + r.choice(ends) for _ in range(r.randint(5, 90)))
    return f'{i},{r.randint(1, 5)},"{" ".join(r.choices(WORDS, k=4))}","{text}"'


def wide(r, _):
    return ",".join(f"{r.randrange(10000)},{r.uniform(0, 100):.2f}" for _ in range(500))


def sparse(r, i):
    cells = (lambda: r.randrange(10**6), lambda: f"{r.uniform(0, 100):.3f}", lambda: r.choice(WORDS))
    return f"{i}," + ",".join(str(cells[c % 3]()) if r.random() < 0.1 else "" for c in range(30))


def quoted(r, i):
    return ",".join(f'"{cell}"' for cell in characters(r, i).split(","))


def parts(mark):
    return lambda r, i: f"{i},{r.randint(1, 24)}{mark} {r.choice(WORDS)} {r.choice(WORDS)},{r.randrange(500)},{r.uniform(0, 99):.2f}"


def japanese(r, i):
    return f"{i},{''.join(r.choices(JAPANESE, k=2))},{''.join(r.choices(JAPANESE, k=r.randint(2, 20)))},{r.randint(1, 5)}"


CHARACTERS = "name:string,id:int64,hp:int64,attack:float64,speed:float64"
TRIPS = (
    "vendor:int64,pickup:timestamp,dropoff:timestamp,passengers:int64,distance:float64,"
    "flag:string,from_zone:int64,to_zone:int64,payment:string,fare:float64,tip:float64,total:float64"
)
PARTS = "id:int64,part:string,stock:int64,price:float64"
TABLES = {
    "characters": (characters, CHARACTERS),
    "floats": (floats, ",".join(f"x{i}:float64" for i in range(8))),
    "integers": (integers, ",".join(f"n{i}:int64" for i in range(10))),
    "trips": (trips, TRIPS),
    "reviews": (reviews, "id:int64,stars:int64,title:string,text:string"),
    "wide": (wide, ",".join(f"n{i}:int64,x{i}:float64" for i in range(500))),
    "sparse": (sparse, "id:int64," + ",".join(f"c{c}:{('int64', 'float64', 'string')[c % 3]}" for c in range(30))),
    "quoted": (quoted, CHARACTERS),
    "crlf": (lambda r, i: trips(r, i) + "\r", TRIPS),
    "stray": (parts('"'), PARTS),
    "no-stray": (parts("'"), PARTS),
    "non-ascii": (japanese, "id:int64,title:string,text:string,stars:int64"),
}


def repeat(path, header, body, megabytes):
    with open(path, "wb") as out:
        out.write(header)
        for _ in range(max(1, round(megabytes * 1_000_000 / len(body)))):
            out.write(body)


def body_lines(name, megabytes, seed=None):
    r, lines, size = random.Random(name if seed is None else seed), [], 0
    while size < min(BODY_BYTES, megabytes * 1_000_000):
        lines.append(TABLES[name][0](r, len(lines)).encode() + b"\n")
        size += len(lines[-1])
    return lines


def write(path, name, megabytes, seed=None):
    schema, lines = TABLES[name][1], body_lines(name, megabytes, seed)
    header = ",".join(c.split(":")[0] for c in schema.split(",")) + ("\r\n" if lines[0].endswith(b"\r\n") else "\n")
    repeat(path, header.encode(), b"".join(lines), megabytes)


def in_quotes_if(cell, marks):
    return '"' + cell.replace('"', '""') + '"' if any(mark in cell for mark in marks) else cell


def with_bars(rows):
    return ["||".join(in_quotes_if(cell, '|"\n' if cell == cell.strip() else ' |"\n') for cell in row) for row in rows]


def with_blanks(rows):
    """Right-aligned, but for long texts."""
    rows = [[in_quotes_if(cell, ' "\n') or '""' for cell in row] for row in rows]
    widths = [min(max(map(len, column)), 40) for column in zip(*rows)]
    return [" ".join(cell.rjust(width) for cell, width in zip(row, widths)) for row in rows]


def as_postgres(rows):
    sequences = str.maketrans({"\\": "\\\\", "\n": "\\n", "\t": "\\t"})
    return ["\t".join(cell.translate(sequences) or "\\N" for cell in row) for row in rows]


def write_respelled(path, name, megabytes, respell):
    """The rows that write() gives, in another grammar."""
    body = b"".join(body_lines(name, megabytes))
    names = [column.split(":")[0] for column in TABLES[name][1].split(",")]
    header, *lines = (line.encode() + b"\n" for line in respell([names, *csv.reader(io.StringIO(body.decode(), newline=""))]))
    repeat(path, header, b"".join(lines), megabytes * sum(map(len, lines)) / len(body))


def write_character_file(path, count=500_000):
    """The sectioned file that examples/character_parser.hpp reads."""
    r = random.Random("character file")
    ids = r.sample(range(count), count)
    with open(path, "wb") as out:
        out.write(f"# Characters\n\n<@MARK>\tHeader\nn_total\t{count}\nd\t1\nr\t0.1\n\n<@MARK>\tExtData\n".encode())
        out.write(base64.encodebytes(struct.pack(f"<{count}i", *ids)).replace(b"\n", b"\r\n"))
        out.write(b"<@MARK>\tExtDataEnd\n\n<@MARK>\tBody\n")
        for position, i in enumerate(ids):
            if position % 9 == 0:
                out.write(b"# a comment between the records\n")
            attack, defence = (r.uniform(1, 10) * 10 ** r.randint(-20, 20) for _ in range(2))
            out.write(f"{i}\tChara{i:010}\t{r.randrange(10**8)}\t{r.randrange(10**8)}\t{attack:.7G}\t{defence:.7G}\n".encode())


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    target = Path(sys.argv[1])
    target.mkdir(parents=True, exist_ok=True)
    for table in sys.argv[3:] or TABLES:
        write(target / f"{table}.csv", table, int(sys.argv[2]) if len(sys.argv) > 2 else 256)
        (target / f"{table}.schema").write_text(TABLES[table][1] + "\n")
