"""A figure as a Markdown table, and as a bar chart in SVG."""

from __future__ import annotations

from html import escape

from laboratory import Figure, Row

WIDTH, LEFT, BARS, TOP, ROW_HEIGHT = 640, 200, 360, 48, 22
STYLE = ("text{font:12px system-ui,sans-serif;fill:#222}.page{fill:#fff}rect{fill:#0072b2}"
         "path{stroke:#d55e00;stroke-width:3}")


def number(value: float) -> str:
    return f"{value:.0f}" if value >= 100 else f"{value:.3g}"


def table(figure: Figure) -> str:
    compares = any(row.published for row in figure.rows)

    def cells(row: Row) -> list[str]:
        published = ([number(row.published), f"{row.measured / row.published:.0%}"]
                     if row.published else ["", ""])
        return [row.label, number(row.measured), *published * compares, *row.details]

    heading = [figure.title, figure.unit, *["published", "of that"] * compares, *figure.details]
    lines = [heading, ["---", *["---:"] * (len(heading) - 1)], *map(cells, figure.rows)]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def chart(figure: Figure) -> str:
    def plotted(row: Row, value: float) -> float:
        return 100 * value / row.published if figure.is_relative and row.published else value

    longest = max(plotted(row, max(row.measured, row.published or 0)) for row in figure.rows)
    height = TOP + ROW_HEIGHT * len(figure.rows) + 8
    unit = "% of the published peak" if figure.is_relative else figure.unit
    key = "as a ratio" if unit == "ratio" else f"in {unit}"
    if any(row.published for row in figure.rows):
        key += "; the marks are the published figures"
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}">',
             f'<style>{STYLE}</style><rect class="page" width="100%" height="100%"/>',
             f'<text x="8" y="18" style="font-weight:bold">{escape(figure.title)}</text>',
             f'<text x="8" y="36">Simulated, {escape(key)}</text>']
    for index, row in enumerate(figure.rows):
        y = TOP + index * ROW_HEIGHT
        bar, mark = (BARS * plotted(row, value) / longest
                     for value in (row.measured, row.published or 0))
        parts += [f'<text x="{LEFT - 8}" y="{y + 13}" text-anchor="end">{escape(row.label)}</text>',
                  f'<rect x="{LEFT}" y="{y + 2}" width="{bar:.1f}" height="14"/>',
                  f'<text x="{LEFT + max(bar, mark) + 8:.0f}" y="{y + 13}">'
                  f'{number(plotted(row, row.measured))}</text>']
        if row.published:
            parts.append(f'<path d="M{LEFT + mark:.1f} {y}v18"/>')
    return "\n".join([*parts, "</svg>\n"])
