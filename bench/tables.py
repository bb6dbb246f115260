"""Results as Markdown."""

from collections.abc import Iterable, Sequence

from tabulate import tabulate


def show(title: str, headings: Sequence[object], rows: Iterable[Sequence[object]], digits: int = 1) -> None:
    table = tabulate(rows, list(map(str, headings)), "github", floatfmt=f".{digits}f")
    print(f"### {title}\n\n{table}\n", flush=True)
