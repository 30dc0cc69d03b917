"""The README's chart: for each job, a bar for Mesa's time and one for ours."""

from html import escape

WIDTH, LEFT, RIGHT, BAR, GROUP, TOP = 800, 230, 150, 20, 62, 44
COLORS = {"Mesa": "#8c959f", "nv50cc": "#1a7f37"}


def label(x: float, y: float, text: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(text)}</text>'


def draw(title: str, jobs: list[tuple[str, float, float]]) -> str:
    """Each job is its name, Mesa's milliseconds and ours. Each is drawn to its own scale."""
    height = TOP + GROUP * len(jobs)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" '
        'font-family="sans-serif" font-size="13" fill="#24292f">',
        f'<rect width="{WIDTH}" height="{height}" fill="#fff"/>',
        label(12, 24, title, 'font-weight="bold"'),
    ]
    for row, (name, mesa, ours) in enumerate(jobs):
        top = TOP + GROUP * row
        parts.append(label(12, top + BAR + 5, name))
        for side, (who, taken) in enumerate((("Mesa", mesa), ("nv50cc", ours))):
            y = top + side * (BAR + 2)
            length = max((WIDTH - LEFT - RIGHT) * taken / max(mesa, ours), 1)
            ratio = f", {mesa / ours:.0f} times faster" if side else ""
            parts.append(f'<rect x="{LEFT}" y="{y}" width="{length:.0f}" height="{BAR}" '
                         f'fill="{COLORS[who]}"/>')
            parts.append(label(LEFT + length + 6, y + 15, f"{who} {taken:,.1f} ms{ratio}"))
    return "\n".join([*parts, "</svg>\n"])
