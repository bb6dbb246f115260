"""What a model costs, and what quantising it lost, as Markdown."""

from collections.abc import Mapping, Sequence

from pyhearing.model import Model


def _table(heading: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [heading, ["---"] * len(heading), *rows])


def layer_table(model: Model, errors_db: Mapping[str, float]) -> str:
    """A GRU's error stands beside its recurrent matrix."""
    rows, macs, table_bytes = [], 0, model.constants.nbytes
    for layer in model.layers:
        size = layer.tiles().nbytes + layer.scales().nbytes
        macs, table_bytes = macs + layer.weights.size, table_bytes + size
        error_db = errors_db.get(layer.name.removesuffix(".recurrent"))
        rows.append(
            [
                layer.name,
                f"{layer.inputs} x {layer.outputs}",
                f"{layer.weights.size:,}",
                f"{size:,}",
                f"{layer.accumulator_peaks().max() / 2**31:.0%}",
                "" if error_db is None else f"{error_db:.1f}",
            ]
        )
    heading = ["Layer", "Inputs x outputs", "MACs a row", "Bytes", "Worst case of int32", "Error, dB"]
    return _table(heading, [*rows, ["All", "", f"{macs:,}", f"{table_bytes:,}", "", ""]])


def score_table(scores: Mapping[str, Mapping[str, float]]) -> str:
    """One column for each version of the network."""
    names = next(iter(scores.values()))
    rows = [[name, *(f"{column[name]:.4g}" for column in scores.values())] for name in names]
    return _table(["On the test share", *scores], rows)
