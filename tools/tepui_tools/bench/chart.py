"""The README's chart: a bar for each ratio, on a logarithmic scale."""

from math import log2
from xml.sax.saxutils import escape

ROW, LABELS, DOUBLING = 14, 250, 70


def draw_chart(title: str, ratios: list[tuple[str, float]]) -> str:
    """An SVG file's text, with the rows in two columns."""
    half, column = (len(ratios) + 1) // 2, LABELS + 4 * DOUBLING
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{2 * column}" height="{ROW * (half + 3)}" '
             'font-family="sans-serif" font-size="11"><rect width="100%" height="100%" fill="white"/>',
             f'<text x="8" y="{ROW}" font-weight="bold">{escape(title)}</text>']
    for index, (case, ratio) in enumerate(ratios):
        x, y = LABELS + index // half * column, ROW * (index % half + 2)
        length = max(min(log2(ratio), 6), -1) * DOUBLING / 2
        parts.append(f'<text x="{x - DOUBLING // 2 - 4}" y="{y + 10}" text-anchor="end">{escape(case)}</text>'
                     f'<rect x="{x + min(length, 0):.0f}" y="{y}" width="{abs(length):.0f}" height="{ROW - 3}" '
                     f'fill="{"#2a7" if ratio >= 1 else "#c43"}"/>'
                     f'<text x="{x + max(length, 0) + 4:.0f}" y="{y + 10}">{ratio:.1f}x</text>')
    return "\n".join([*parts, "</svg>", ""])
