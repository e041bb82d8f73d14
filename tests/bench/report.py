"""How figures are printed and drawn."""

import statistics
from dataclasses import dataclass
from html import escape

ROW, LEFT, LONGEST, WIDTH = 20, 110, 440, 640
STYLE = (
    "text{font:13px sans-serif;fill:#24292f}.work{font-weight:bold}"
    "rect{fill:#afb8c1}rect.ours{fill:#0969da}"
    "@media(prefers-color-scheme:dark){text{fill:#e6edf3}rect{fill:#57606a}rect.ours{fill:#4493f8}}"
)


def spread(values, unit):
    return f"{statistics.median(values):.1f} {unit} ({min(values):.1f}-{max(values):.1f})"


def print_table(table):
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    print()
    for row in table:
        print("   ".join(map(str.ljust, row, widths)).rstrip())


@dataclass(frozen=True)
class Bar:
    work: str
    who: str
    samples: list
    """Seconds."""

    @property
    def seconds(self):
        return statistics.median(self.samples)


def chart(bars):
    """An SVG in which each piece of work has a linear scale of its own."""
    parts, top = [], 0
    for work in dict.fromkeys(bar.work for bar in bars):
        group = sorted((bar for bar in bars if bar.work == work), key=lambda bar: bar.seconds)
        top += ROW
        parts.append(f'<text class="work" x="0" y="{top}">{escape(work)}</text>')
        for bar in group:
            top += ROW
            length = max(1, round(LONGEST * bar.seconds / group[-1].seconds))
            ours = ' class="ours"' if bar.who == "Tranche" else ""
            taken = f"{bar.seconds:.1f} s" if bar.seconds >= 1 else f"{1000 * bar.seconds:.0f} ms"
            parts += [
                f'<text x="0" y="{top}">{escape(bar.who)}</text>',
                f'<rect{ours} x="{LEFT}" y="{top - 12}" width="{length}" height="14" rx="2"/>',
                f'<text x="{LEFT + length + 6}" y="{top}">{taken}</text>',
            ]
        top += ROW // 2
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{top}" role="img">',
            "<title>The time that each takes for the same work. Shorter is better.</title>",
            f"<style>{STYLE}</style>",
            *parts,
            "</svg>\n",
        ]
    )
