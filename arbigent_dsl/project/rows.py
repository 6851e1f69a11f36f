"""The rows of `each`: a list in the project, or a CSV file as spreadsheets save it."""

import csv
import io
import re
from collections.abc import Iterator

from arbigent_dsl.language.templates import Template
from arbigent_dsl.project.model import Row
from arbigent_dsl.project.phrases import Phrases, fault_of_name
from arbigent_dsl.source.collector import Collector
from arbigent_dsl.source.files import Sources
from arbigent_dsl.source.nodes import quoted
from arbigent_dsl.source.position import Position
from arbigent_dsl.source.text import SourceFile
from arbigent_dsl.source.values import Record

MAX_ROWS = 100_000
_SEPARATORS = ",;\t|"
_DECLARED_SEPARATOR = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)
_HEADER = "the first row must name the columns, each as its {{variable}}"


class _BadFile(Exception):
    def __init__(self, line: int, message: str, hint: str = "") -> None:
        self.line, self.message, self.hint = line, message, hint


def read_rows(record: Record, phrases: Phrases, sources: Sources, problems: Collector) -> tuple[Row, ...]:
    if not isinstance(record["each"], str):
        return _inline(record["each"], phrases, problems)
    at = record.at("each")
    if record["each"].lower().endswith((".xlsx", ".xls", ".ods", ".numbers")):
        problems.error(at, "each", "this is a workbook, not a CSV file", "save it as CSV, in UTF-8")
    elif file := sources.read(sources.resolve(record["each"], at.file), at, "CSV file"):
        try:
            return _from_csv(file)
        except _BadFile as bad:
            problems.error(Position(file.path, bad.line), "each", bad.message, bad.hint)
    return ()


def _inline(records: list[Record], phrases: Phrases, problems: Collector) -> tuple[Row, ...]:
    rows = []
    for each in records:
        phrases.check_names(each)
        if differing := each.node.keys.keys() ^ records[0].node.keys.keys():
            message = f"only one of this row and the first has {quoted(min(differing))}"
            problems.error(each.position, "each", message, 'every row has the same keys; write "" for no value')
        rows.append(Row(each.position, {one.name.name: one.value for one in phrases.bindings(each)}))
    return tuple(rows)


def _from_csv(file: SourceFile) -> tuple[Row, ...]:
    records = _records(file.text)
    first, header = next(records, (1, []))
    _check_header(first, header)
    width, rows = max((at + 1 for at, name in enumerate(header) if name), default=0), list[Row]()
    for line, cells in records:
        if len(cells) < width or any(cells[width:]) or any(c and not n for n, c in zip(header, cells, strict=False)):
            message = f"this row does not fit the {sum(map(bool, header))} named in line {first}"
            hint = f"{_HEADER}, with no title above it; a value that holds the separator must be in quotes"
            raise _BadFile(line, message.replace(" named", " columns named" if width > 1 else " column named"), hint)
        if cells[:width] == header[:width]:
            raise _BadFile(line, "this row repeats the names of the columns", "remove it")
        if len(rows) == MAX_ROWS:
            raise _BadFile(line, f"more than {MAX_ROWS:,} rows")
        values = {name: Template.of(cell) for name, cell in zip(header, cells, strict=False) if name}
        rows.append(Row(Position(file.path, line), values))
    if not rows:
        raise _BadFile(first, "this file has no rows of data, so nothing would be tested", _HEADER)
    return tuple(rows)


def _check_header(line: int, header: list[str]) -> None:
    seen = set()
    for name in filter(None, header):
        if reason := fault_of_name(name):
            raise _BadFile(line, f"{quoted(name)} cannot name a column", f"{_HEADER}: {reason}")
        if name in seen:
            raise _BadFile(line, f"two columns are named {quoted(name)}")
        seen.add(name)


def _records(text: str) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not empty, with its line. A name holds no separator, so the header tells which one is used."""
    declared = _DECLARED_SEPARATOR.match(text)
    body, skipped = (text[declared.end() :], 1) if declared else (text, 0)
    used = re.search(rf"[^\n]*?([{_SEPARATORS}])", body.lstrip().partition("\n")[0])
    separator = declared[1] if declared else used[1] if used else ","
    reader = csv.reader(io.StringIO(body), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if any(stripped := [cell.strip() for cell in cells]):
                yield line + skipped, stripped
            line = reader.line_num + 1
    except csv.Error as error:
        hint = 'close each quote, and write a quote inside a value as ""'
        raise _BadFile(line + skipped, f"this row is not valid CSV: {error}", hint) from None
