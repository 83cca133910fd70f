"""A suite's tables, and its figures beside their targets."""

import json
import shlex
import statistics
import sys
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

from benchmarks import chart, machine

type Cell = float | str


@dataclass(frozen=True)
class Target:
    name: str
    figure: float
    relation: str
    goal: float
    met: bool
    # A miss means that an answer was wrong, not that it was slow.
    required: bool = False


class Report:
    def __init__(self, suite: str) -> None:
        self.suite = suite
        self.command = shlex.join(["python", "-m", "benchmarks", *sys.argv[1:]])
        self.machine = machine.describe()
        self.tables: dict[str, dict[str, dict[str, Cell]]] = {}
        self.targets: list[Target] = []
        self.speedups: dict[str, list[chart.Bar]] = {}

    def row(self, table: str, name: str, cells: Mapping[str, Cell]) -> None:
        """Add a line to a table, and show it as progress."""
        self.tables.setdefault(table, {})[name] = dict(cells)
        text = ", ".join(f"{key} {_text(value)}" for key, value in cells.items())
        print(f"{name}: {table}: {text}", file=sys.stderr, flush=True)

    def at_least(self, name: str, figure: float, goal: float) -> None:
        self.targets.append(
            Target(name, figure, "at least", goal, bool(figure >= goal))
        )

    def at_most(self, name: str, figure: float, goal: float) -> None:
        self.targets.append(Target(name, figure, "at most", goal, bool(figure <= goal)))

    def require(self, name: str, error: float, most: float) -> None:
        """Fail the run if an error is too large: a wrong answer's time is void."""
        met = bool(error <= most)
        self.targets.append(Target(name, error, "at most", most, met, required=True))

    def speedup(self, group: str, name: str, ratio: float, goal: float) -> None:
        """Add a target that is also a bar in the chart's panel for the group."""
        self.speedups.setdefault(group, []).append(chart.Bar(name, ratio, goal))
        self.at_least(f"{name}: {group} speed-up", ratio, goal)

    def mean_speedup(self, group: str, goal: float) -> None:
        ratios = [bar.ratio for bar in self.speedups[group]]
        name = f"geometric mean of {len(ratios)}"
        self.speedup(group, name, statistics.geometric_mean(ratios), goal)

    def has_wrong_answer(self) -> bool:
        return any(target.required and not target.met for target in self.targets)

    def markdown(self) -> str:
        targets: dict[str, dict[str, Cell]] = {
            target.name: {
                "figure": target.figure,
                "target": f"{target.relation} {target.goal:g}",
                "result": _verdict(target),
            }
            for target in self.targets
            if not (target.required and target.met)
        }
        tables = self.tables | {"targets": targets}
        sections = [_table(title, rows) for title, rows in tables.items() if rows]
        return "\n\n".join([f"`{self.command}` on {self.machine}.", *sections]) + "\n"

    def write(self, folder: Path) -> None:
        results = {
            "command": self.command,
            "machine": self.machine,
            "tables": self.tables,
            "targets": [asdict(target) for target in self.targets],
        }
        (folder / f"{self.suite}.json").write_text(json.dumps(results, indent=2))
        (folder / f"{self.suite}.md").write_text(self.markdown())
        if self.speedups:
            chart.draw(self.speedups, folder / f"{self.suite}.png")


def _verdict(target: Target) -> str:
    if target.met:
        return "met"
    return "**wrong answer**" if target.required else "**missed**"


def _text(cell: Cell) -> str:
    if isinstance(cell, str):
        return cell
    return f"{cell:,.0f}" if abs(cell) >= 100 else f"{cell:.3g}"


def _table(title: str, rows: dict[str, dict[str, Cell]]) -> str:
    columns = list(dict.fromkeys(key for cells in rows.values() for key in cells))
    lines = [["", *columns], ["---", *["--:"] * len(columns)]]
    for name, cells in rows.items():
        lines.append([name, *(_text(cells.get(key, "")) for key in columns)])
    body = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    return f"### {title[0].upper()}{title[1:]}\n\n{body}"
