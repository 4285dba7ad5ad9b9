"""Draw a few milliseconds of a trace as an SVG, for the docs: trace_picture.py TRACE FROM_MS TO_MS"""
import json
import sys
from html import escape
from pathlib import Path

WIDTH, LEFT, ROW = 900, 70, 20
COLOURS = {
    "job": "#c9d6e8", "sleep": "#eeeeee", "plan": "#d9b3e6", "read": "#8fc1e3", "inflate": "#7fd1c7", "decode": "#b5e0c9",
    "scan": "#f6d186", "stitch": "#e58f8f", "convert": "#a8d08d", "encode": "#f2b48c", "compress": "#c4b0e0",
}


def picture(events: list[dict], first_us: float, last_us: float) -> str:
    def x_of(time_us: float) -> float:
        return LEFT + (WIDTH - LEFT) * (min(max(time_us, first_us), last_us) - first_us) / (last_us - first_us)

    tracks = [each for each in events if each["name"] == "thread_name"]
    tops = {each["tid"]: 28 + index * (2 * ROW + 12) for index, each in enumerate(tracks)}
    parts = [f'<text x="2" y="{tops[each["tid"]] + 14}">{escape(each["args"]["name"])}</text>' for each in tracks]
    for step in range(5):
        time_us = first_us + step * (last_us - first_us) / 5
        parts.append(f'<path d="M{x_of(time_us):.0f} 4v18" stroke="#999"/><text x="{x_of(time_us) + 4:.0f}" y="16">{time_us / 1000:g} ms</text>')
    for each in (each for each in events if each["ph"] == "X"):
        left, right = x_of(each["ts"]), x_of(each["ts"] + each["dur"])
        top = tops[each["tid"]] + (ROW if each["cat"] == "stage" else 0)
        colour = COLOURS["job" if each["cat"] == "job" else each["name"]]
        if right - left >= 1:
            parts.append(f'<rect x="{left:.1f}" y="{top}" width="{right - left - 0.5:.1f}" height="{ROW - 1}" fill="{colour}"/>')
        if right - left > 6.5 * len(each["name"]):
            parts.append(f'<text x="{left + 2:.0f}" y="{top + 14}">{escape(each["name"])}</text>')
    height = max(tops.values()) + 2 * ROW + 6
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" font-family="sans-serif" font-size="11">'
    return "\n".join([opening, f'<rect width="{WIDTH}" height="{height}" fill="white"/>', *parts, "</svg>"])


if __name__ == "__main__":
    print(picture(json.loads(Path(sys.argv[1]).read_text("utf-8"))["traceEvents"], float(sys.argv[2]) * 1000, float(sys.argv[3]) * 1000))
