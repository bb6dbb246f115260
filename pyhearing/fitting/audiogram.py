"""Audiograms from CSV files, as people really save them."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from pyhearing.errors import InputError

Thresholds = dict[float, float]  # Hz to dB HL.
EARS = ("left", "right")
MIN_DB_HL, MAX_DB_HL = -10, 120
MIN_HZ, MAX_HZ = 100, 20_000
MAX_FILE_BYTES = 1 << 20

_COLUMN_WORDS = {
    "frequency": re.compile(r"\bfreq|^\W*k?hz\W*$"),
    "left": re.compile(r"\bleft|^l\b"),
    "right": re.compile(r"\bright|^r\b"),
}
# Bone conduction, comfort and discomfort levels, and hearing with an aid: a gain from these is dangerous.
_OTHER_MEASURE = re.compile(r"\b(bc|bone|ucl|ull|ldl|mcl|aided)\b|comfort")
_REMARK = re.compile(r"$|note|comment|remark")
_NOT_MEASURED = {"", "-", "--", "na", "n/a", "#n/a", "nan", "null", "none"}
_SUMMARY_ROW = re.compile(r"(grand |sub)?total|average|mean|pta|sum\b")
_NUMBER = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d{1,2})?"


def read_audiogram(path: str | Path) -> dict[str, Thresholds]:
    """Each ear's thresholds from the columns `frequency`, `left` and `right`. An unmeasured ear has none."""
    rows = _rows(Path(path))
    header_row, header = next(rows)
    columns = _columns(header, f"{path}, row {header_row}")
    ears: dict[str, Thresholds] = {ear: {} for ear in EARS}
    for row, cells in rows:
        where = f"{path}, row {row}"
        if cells == header or cells[0].startswith("#"):
            continue
        if any(map(_OTHER_MEASURE.search, cells)):
            raise InputError(f"{where}: only thresholds by air conduction, with no aid, can be fitted")
        _refuse_stray_numbers(cells, header, columns, where)
        named = {name: cells[index] if index < len(cells) else "" for name, index in columns.items()}
        label = named.pop("frequency")
        measured = {ear: text for ear, text in named.items() if text not in _NOT_MEASURED}
        if _SUMMARY_ROW.match(label or cells[0]) or not (measured or re.match(r"\d.*\W\d.*\W\d", label)):
            continue
        frequency = _frequency_hz(label, where)
        for ear, text in measured.items():
            level = _level_db_hl(text, f"{where}, {ear}")
            if ears[ear].setdefault(frequency, level) != level:
                raise InputError(
                    f"{where}: {frequency:g} Hz is given twice for the {ear} ear, with two values"
                )
    if not any(ears.values()):
        raise InputError(f"{path} has a header but no thresholds")
    return {ear: dict(sorted(thresholds.items())) for ear, thresholds in ears.items()}


def _refuse_stray_numbers(cells: list[str], header: list[str], columns: dict[str, int], where: str) -> None:
    """A number after the known columns is half of a decimal, or belongs to an ear whose name is misspelt."""
    for index, cell in enumerate(cells):
        name = header[index] if index < len(header) else ""
        if index in columns.values() or _OTHER_MEASURE.search(name):
            continue
        is_number = re.fullmatch(_NUMBER, cell.replace(",", "."))
        if index > max(columns.values()) and _REMARK.match(name) and (is_number or (cell and not name)):
            raise InputError(f"{where}: more values than columns; with decimal commas, use semicolons")
        if is_number and name and len(columns) <= len(EARS):
            raise InputError(
                f"{where}: the column {name!r} holds numbers: name it left or right, or remove it"
            )


def _text(path: Path) -> str:
    from charset_normalizer import from_bytes

    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"{path} is over 1 MB, too large for an audiogram")
    text = unicodedata.normalize("NFKC", str(from_bytes(content).best() or "")).lower()
    return re.sub("[\u2010-\u2015\u2212]", "-", re.sub("[\ufeff\u200b\x1a]", "", text))


def _rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    """Numbered rows that are not empty, from the header on. The header shows the delimiter."""
    text = _text(path)
    for delimiter in ";\t,| ":
        reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
        try:
            rows = [(reader.line_num, [cell.strip().strip("'") for cell in cells]) for cells in reader]
        except csv.Error as error:
            raise InputError(f"{path}, row {reader.line_num}: {error}") from error
        rows, header = [row for row in rows if any(row[1])], None
        for index, (_, cells) in enumerate(rows):
            names = {name for cell in cells if (name := _column_name(cell))}
            if "frequency" in names and len(names) > 1:
                header = index  # The last before the numbers: a title may use the same words.
            elif header is not None and any(re.match(r"\d", cell) for cell in cells[1:]):
                break
        if header is not None:
            return iter(rows[header:])
    raise InputError(
        f"{path} has no header: it must be a CSV file with the columns frequency, left and right"
    )


def _column_name(cell: str) -> str | None:
    words = cell.replace("_", " ")
    names = [name for name, pattern in _COLUMN_WORDS.items() if pattern.search(words)]
    return names[0] if len(names) == 1 and not _OTHER_MEASURE.search(words) else None


def _columns(header: list[str], where: str) -> dict[str, int]:
    columns: dict[str, int] = {}
    for index, cell in enumerate(header):
        if (name := _column_name(cell)) and columns.setdefault(name, index) != index:
            raise InputError(f"{where}: two columns could be {name}: {header[columns[name]]!r} and {cell!r}")
        if name in EARS and re.search(r"spl\b", cell):
            raise InputError(f"{where}: {cell!r} is in dB SPL, but thresholds must be in dB HL")
    return columns


def _frequency_hz(text: str, where: str) -> float:
    """No audiogram goes below 100 Hz, so small numbers are kHz, and 1,000 is the same read either way."""
    digits = re.sub(r"[\s'\u2019]|[.,](?=\d{3}[.,])", "", text).replace(",", ".")
    if match := re.fullmatch(f"({_NUMBER})(k?)(?:hz)?", digits):
        value = float(match[1])
        frequency = round(value * 1000 if match[2] or value <= MAX_HZ / 1000 else value, 3)
        if MIN_HZ <= frequency <= MAX_HZ:
            return frequency
    raise InputError(f"{where}: {text!r} is not a frequency from {MIN_HZ} to {MAX_HZ} Hz")


def _level_db_hl(text: str, where: str) -> float:
    match = re.fullmatch(rf"({_NUMBER})\s*(?:db)?\s*(?:hl)?", text.replace(",", "."))
    if not match:
        raise InputError(f"{where}: {text!r} is not a number of dB HL; leave it empty if it was not measured")
    if not MIN_DB_HL <= float(match[1]) <= MAX_DB_HL:
        raise InputError(f"{where}: {match[1]} is outside {MIN_DB_HL} to {MAX_DB_HL} dB HL")
    return float(match[1])
