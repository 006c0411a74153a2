"""The results as a chart, with a panel for each program."""

from pathlib import Path

import matplotlib  # type: ignore[import]
from matplotlib.figure import Figure  # type: ignore[import]

from .results import NATIVE, SOFTCL, Results, contenders, excuse, program_ms

COLUMNS = 4
# The background is transparent, so each colour must show on both a white page and a black one.
INK, COLOURS, PEER_COLOUR = "#768390", {SOFTCL: "#2f81f7", NATIVE: "#c98a1b"}, "#8b949e"
STYLE = {"svg.fonttype": "none", "svg.hashsalt": "softcl", "font.size": 10, "text.color": INK, "ytick.labelcolor": INK,
         "font.sans-serif": ["Helvetica", "Arial", "DejaVu Sans"]}


def draw(results: Results, path: Path) -> None:
    names, programs, machine = contenders(results), results["programs"], results["machine"]
    rows = -(-len(programs) // COLUMNS)
    with matplotlib.rc_context(STYLE):
        figure = Figure(figsize=(9, 0.4 + rows * (0.5 + 0.25 * len(names))), layout="constrained")
        figure.suptitle(f"Speed, with the fastest as 100%. Longer is better. "
                        f"{machine['cpu']}, {machine['simd']}, {machine['cores']} cores")
        for number, program in enumerate(programs, 1):
            times = [program_ms(program, name) for name in names]
            least = min(filter(None, times), default=0)
            shares = [least / ms if ms else 0 for ms in times]
            panel = figure.add_subplot(rows, COLUMNS, number, frame_on=False, xticks=[], xlim=(0, 1.5))
            bars = panel.barh(names, shares, height=0.72, color=[COLOURS.get(name, PEER_COLOUR) for name in names])
            panel.bar_label(bars, [excuse(program, name) or f"{share:.0%}" for name, share in zip(names, shares)],
                            padding=3)
            panel.set_title(program["name"], loc="left", fontweight="bold", fontsize=11)
            panel.tick_params(length=0)
            panel.invert_yaxis()
        figure.savefig(path, transparent=True, metadata={"Date": None, "Creator": None})
