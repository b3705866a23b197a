"""Draws the ratios of each group of rows as SVG: a bar to their geometric mean, and a dot each."""

import math
import statistics
from html import escape

WIDTH, LEFT, RIGHT, TOP, BOTTOM, PITCH = 760, 190, 690, 84, 34, 26
INK, FAINT, GRID, BAR = "#1f2328", "#59636e", "#e1e4e8", "#9ec5f0"


def text(x: float, y: float, words: str, anchor: str = "start", style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" {style}>{escape(words)}</text>'


def x_of(ratio: float, most: float) -> float:
    return LEFT + (RIGHT - LEFT) * min(ratio, most) / most


def axis(most: float, bottom: float) -> list[str]:
    shapes = []
    for tick in (half / 2 for half in range(round(2 * most) + 1)):
        x = x_of(tick, most)
        shapes.append(f'<path d="M{x:.1f} {TOP}V{bottom}" stroke="{GRID}"/>')
        shapes.append(text(x, bottom + 18, f"{tick:g}x", "middle", f'fill="{FAINT}"'))
    return shapes


def bar(name: str, ratios: list[float], y: float, most: float) -> list[str]:
    """A row beyond the axis is an arrowhead at its end."""
    mean = statistics.geometric_mean(ratios)
    length = x_of(mean, most) - LEFT
    return [
        text(LEFT - 10, y + 4.5, name, "end"),
        f'<rect x="{LEFT}" y="{y - 8}" width="{length:.1f}" height="16" fill="{BAR}"/>',
        *(
            f'<circle cx="{x_of(ratio, most):.1f}" cy="{y}" r="2.5" opacity="0.6"/>'
            if ratio <= most
            else f'<path d="M{RIGHT} {y - 4}l7 4l-7 4z" opacity="0.6"/>'
            for ratio in ratios
        ),
        text(WIDTH - 16, y + 4.5, f"{mean:.2f}x", "end", 'font-weight="bold"'),
    ]


def draw(groups: dict[str, list[float]], threads: int) -> str:
    bottom = TOP + PITCH * len(groups)
    highest = max(max(ratios) for ratios in groups.values())
    most = min(4, max(2, math.ceil(2 * highest) / 2))
    level = x_of(1, most)
    cores = "one core" if threads == 1 else f"{threads} cores"
    title = f"Speed of the generated C against the best library, on {cores}"
    legend = "A dot is one kernel, and a bar the geometric mean of its group. Longer is faster."
    shapes = [
        f"<title>{title}</title>",
        '<rect width="100%" height="100%" fill="white"/>',
        text(16, 28, title, style='font-size="16" font-weight="bold"'),
        text(16, 48, legend, style=f'fill="{FAINT}"'),
        *axis(most, bottom),
    ]
    for index, (name, ratios) in enumerate(groups.items()):
        shapes += bar(name, ratios, TOP + PITCH * (index + 0.5), most)
    shapes.append(f'<path d="M{level:.1f} {TOP - 4}V{bottom}" stroke="{INK}"/>')
    shapes.append(text(level, TOP - 9, "as fast", "middle", f'fill="{FAINT}"'))
    size = f'width="{WIDTH}" height="{bottom + BOTTOM}" viewBox="0 0 {WIDTH} {bottom + BOTTOM}"'
    font = f'font-family="Helvetica, Arial, sans-serif" font-size="13" fill="{INK}"'
    return "\n".join(
        [f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font}>', *shapes, "</svg>\n"]
    )
