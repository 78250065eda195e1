"""Draws the results of `make bench-peer` as SVG: `python -m tests.peer.chart RESULTS CHART`."""

import json
import sys
from pathlib import Path
from statistics import median

WIDTH, LABELS, GUTTER = 900, 210, 20
TOP, BAR, GAP = 66, 13, 14
ROOM_FOR_NUMBER = 50

# Middle tones, which read on a light page and on a dark one.
INK = "#7d8590"
CONTENDERS = {
    "kspec": ("kspec", "#2f81f7"),
    "tuned": ("Kafka Connect, tuned", "#db8b1c"),
    "default": ("Kafka Connect, defaults", "#9a9fa6"),
}

# A measure's heading and divisor.
PANELS = {
    "rate": ("Thousand records a second", 1000),
    "cpu": ("CPU for each record, µs", 1),
    "memory": ("Peak memory, MB", 1),
}
PANEL = (WIDTH - LABELS) / len(PANELS)
ROW = BAR * len(CONTENDERS) + GAP


def text(x, y, words, style=""):
    return f'<text x="{x:.0f}" y="{y:.0f}"{style}>{words}</text>'


def box(x, y, width, colour):
    return f'<rect x="{x:.0f}" y="{y}" width="{width:.1f}" height="{BAR - 2}" fill="{colour}"/>'


def legend():
    x = LABELS
    for label, colour in CONTENDERS.values():
        yield box(x, 10, BAR, colour) + text(x + BAR + 6, 20, label)
        x += PANEL


def bar(left, top, values, scale, colour):
    """The median, with a line from the least value to the greatest."""
    middle, low, high = median(values), min(values) * scale, max(values) * scale
    yield box(left, top, max(middle * scale, 1), colour)
    yield f'<path d="M{left + low:.1f} {top + BAR / 2 - 1}H{left + high:.1f}" stroke="{INK}"/>'
    number = f"{middle:.1f}" if middle < 10 else f"{middle:,.0f}"
    yield text(left + high + 5, top + BAR - 3, number, ' font-size="11"')


def panel(left, measure, parts):
    heading, divisor = PANELS[measure]
    yield text(left, TOP - 14, heading, ' font-weight="bold"')
    greatest = max(max(runs[measure]) for part in parts for runs in part["runs"].values())
    scale = (PANEL - GUTTER - ROOM_FOR_NUMBER) / (greatest / divisor)
    for row, part in enumerate(parts):
        for place, (name, (_, colour)) in enumerate(CONTENDERS.items()):
            if name in part["runs"]:
                values = [value / divisor for value in part["runs"][name][measure]]
                yield from bar(left, TOP + row * ROW + place * BAR, values, scale, colour)


def draw(results):
    parts = [part for part in results["parts"].values() if "records" in part]
    height = TOP + len(parts) * ROW + 20
    yield (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" role="img"'
        f' font-family="sans-serif" font-size="13" fill="{INK}">'
    )
    yield "<title>kspec against Kafka Connect: rate, CPU and memory for each workload</title>"
    yield from legend()
    for row, part in enumerate(parts):
        yield text(LABELS - 10, TOP + row * ROW + BAR + 10, part["title"], ' text-anchor="end"')
    for column, measure in enumerate(PANELS):
        yield from panel(LABELS + column * PANEL, measure, parts)
    note = f"Medians of {results['runs']} runs on {results['cores']} cores; lines span all runs."
    yield text(LABELS, height - 8, note, ' font-size="11"')
    yield "</svg>\n"


if __name__ == "__main__":
    source, chart = map(Path, sys.argv[1:])
    chart.write_text("\n".join(draw(json.loads(source.read_text()))))
