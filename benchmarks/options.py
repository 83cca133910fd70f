"""What the command line asks of a suite."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks import synthetic, workloads
from benchmarks.workloads import Workload

# Quick mode divides the large synthetic sizes by this, so that a suite takes seconds.
QUICK_DIVISOR = 20


@dataclass(frozen=True)
class Options:
    data: Path | None
    only: tuple[str, ...] = ()
    budget: float = 1.0
    patient: bool = False

    @property
    def quick(self) -> bool:
        return self.data is None

    def rows(self, full: int) -> int:
        return full // QUICK_DIVISOR if self.quick else full

    def select(self, names: Collection[str]) -> list[str]:
        """Return those of a suite's cases that were asked for."""
        if unknown := set(self.only) - set(names):
            raise SystemExit(
                f"no case {', '.join(sorted(unknown))}; there are {', '.join(names)}"
            )
        return [name for name in names if name in self.only or not self.only]

    def load(self, names: Iterable[str], quick: Iterable[str]) -> Iterator[Workload]:
        """Yield the standard workloads, or in quick mode the named stand-ins."""
        if self.data is None:
            yield from map(synthetic.stand_in, self.select(list(quick)))
        else:
            for name in self.select(list(names)):
                yield workloads.load(name, self.data)
