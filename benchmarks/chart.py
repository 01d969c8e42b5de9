"""Draw the results of benchmarks.peers as an SVG chart."""

import argparse
import json
from collections.abc import Iterator
from html import escape
from pathlib import Path

Results = dict[str, dict[str, dict[str, float]]]  # by size, rival and figure

WIDTH, MARGIN, BARS_FROM, LONGEST_BAR = 760, 20, 150, 400
ROW, GAP = 22, 14
COLOURS = ("#0969da", "#6e7781", "#afb8c1")


def draw(results: Results) -> str:
    """For each size a bar for each rival's median, and a line on to its 95th percentile."""
    names = dict.fromkeys(name for rivals in results.values() for name in rivals)
    colours = dict(zip(names, COLOURS, strict=False))
    slowest = max(each["search_p95_ms"] for rivals in results.values() for each in rivals.values())
    title = "Search over MCP: median (bar) and 95th percentile (line)"
    parts = [_text(MARGIN, 28, title, 'font-size="15" font-weight="600"'), *_legend(colours)]
    top = 76
    for size, rivals in results.items():
        parts.append(_text(MARGIN, top + 13, f"{int(size):,} memories"))
        for name, figures in rivals.items():
            parts += _bar(top, figures, LONGEST_BAR / slowest, colours[name])
            top += ROW
        top += GAP
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {top}" width="{WIDTH}"'
            ' role="img" font-family="sans-serif" font-size="12" fill="#1f2328">',
            f"<title>{title}</title>",
            f'<rect width="{WIDTH}" height="{top}" rx="6" fill="#fff"/>',
            *parts,
            "</svg>\n",
        ]
    )


def _legend(colours: dict[str, str]) -> Iterator[str]:
    left = MARGIN
    for name, colour in colours.items():
        yield f'<rect x="{left}" y="42" width="12" height="12" fill="{colour}"/>'
        yield _text(left + 18, 52, name)
        left += 40 + 7 * len(name)


def _bar(top: int, figures: dict[str, float], scale: float, colour: str) -> Iterator[str]:
    p50, p95 = figures["search_p50_ms"], figures["search_p95_ms"]
    end = round(BARS_FROM + p95 * scale)
    yield f'<rect x="{BARS_FROM}" y="{top}" width="{p50 * scale:.1f}" height="18" fill="{colour}"/>'
    yield f'<path d="M{BARS_FROM} {top + 9}H{end}m0 -5v10" stroke="{colour}" stroke-width="2"/>'
    yield _text(end + 8, top + 13, f"{p50:.0f} / {p95:.0f} ms, nDCG@10 {figures['ndcg']:.2f}")


def _text(x: int, y: int, words: str, style: str = "") -> str:
    return f'<text x="{x}" y="{y}" {style}>{escape(words)}</text>'


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="written by benchmarks.peers --results")
    parser.add_argument("chart", type=Path, help="the SVG file to write")
    options = parser.parse_args()
    try:
        chart = draw(json.loads(options.results.read_bytes()))
    except (OSError, ValueError, KeyError, AttributeError) as error:
        parser.error(f"cannot read results from {options.results}: {error}")
    options.chart.write_text(chart, encoding="utf-8")


if __name__ == "__main__":
    main()
