"""Draw speed-ups beside their targets."""

from pathlib import Path
from typing import NamedTuple

from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator

MET, MISSED = "#2a6fb0", "#d9822b"
PANEL_INCHES = 4.5
BAR_INCHES = 0.3


class Bar(NamedTuple):
    name: str
    ratio: float
    goal: float


def draw(panels: dict[str, list[Bar]], path: Path) -> None:
    """Draw a panel for each group, on a logarithmic axis where 1 is a tie."""
    height = BAR_INCHES * max(map(len, panels.values())) + 1.4
    figure = Figure((PANEL_INCHES * len(panels) + 1, height), layout="constrained")
    axes = figure.subplots(1, len(panels), squeeze=False)[0]
    for ax, (title, bars) in zip(axes, panels.items(), strict=True):
        names, ratios, goals = zip(*bars, strict=True)
        colours = [MET if bar.ratio >= bar.goal else MISSED for bar in bars]
        ax.barh(names, [ratio - 1 for ratio in ratios], left=1, color=colours)
        ax.plot(goals, names, "k|", markersize=14, markeredgewidth=1.5)
        for name, ratio, goal in bars:
            end = (max(ratio, goal), name)
            ax.annotate(f"{ratio:.1f}", end, (5, -3), textcoords="offset points")
        ax.set_xscale("log")
        ax.set_xlim(min(1, 0.8 * min(ratios)), 1.6 * max(*ratios, *goals))
        ax.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
        ax.xaxis.set_minor_locator(NullLocator())
        ax.xaxis.set_major_formatter("{x:g}")
        ax.invert_yaxis()
        ax.set(title=title, xlabel="times as fast; | marks the target")
        ax.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=120)
