"""Write results: whole or not at all, never over an input, and with text kept as text."""

import codecs
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet

from nongauss._numerics.json_values import convert_to_json_values
from nongauss.io.atomic import replace_atomically

_TABLE_SUFFIXES = (".csv", ".tsv", ".parquet")
_PAGE_SUFFIXES = (".html", ".htm")


@contextmanager
def open_drafts(
    outputs: Mapping[str, Path | None], inputs: Sequence[Path]
) -> Iterator[dict[str, Path]]:
    """Check the outputs, by option, and yield drafts that replace them if the block succeeds."""
    given = {option: path for option, path in outputs.items() if path}
    for option, path in given.items():
        others = {f"--{name}": other for name, other in given.items() if name != option}
        _validate_output(option, path, {f"the input {file}": file for file in inputs} | others)
    with ExitStack() as stack:
        drafts = {}
        for option, path in given.items():
            try:
                drafts[option] = stack.enter_context(replace_atomically(path.resolve()))
            except OSError as error:
                raise ValueError(f"--{option} {path} cannot be written: {error.strerror}") from None
        yield drafts


def _validate_output(option: str, path: Path, taken: Mapping[str, Path]) -> None:
    for role, other in taken.items():
        is_linked = path.exists() and other.exists() and path.samefile(other)
        if is_linked or path.resolve() == other.resolve():
            raise ValueError(f"--{option} {path} would overwrite {role}; choose another name")
    if path.exists() and not path.is_file():
        raise ValueError(f"--{option} {path} is a directory or a device; give the name of a file")
    suffixes = _PAGE_SUFFIXES if option == "report" else _TABLE_SUFFIXES
    if path.resolve().suffix.lower() not in suffixes:
        raise ValueError(f"--{option} {path} must end in {' or '.join(suffixes)}")


def save_table(table: pa.Table, path: Path) -> None:
    """Write a table as CSV, TSV or Parquet, by the suffix of the name."""
    suffix = path.suffix.lower()
    with replace_atomically(path) as draft, draft.open("wb") as file:
        if suffix == ".parquet":
            pyarrow.parquet.write_table(table, file)
            return
        names = _escape_formulas(pa.array(table.column_names))
        columns = [_escape_formulas(c) if pa.types.is_string(c.type) else c for c in table.columns]
        texts = [names, *(column for column in columns if pa.types.is_string(column.type))]
        if not all(pc.all(pc.string_is_ascii(text), min_count=0).as_py() for text in texts):
            file.write(codecs.BOM_UTF8)  # without it, Excel assumes a local encoding
        options = pyarrow.csv.WriteOptions(delimiter="\t" if suffix == ".tsv" else ",")
        pyarrow.csv.write_csv(pa.table(columns, names=names.to_pylist()), file, options)


def _escape_formulas(text: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """Put an apostrophe before what a spreadsheet would run as a formula."""
    guarded = pc.replace_substring_regex(text, r"^([=+\-@\t\r])", r"'\1")
    return pc.if_else(pc.match_substring_regex(text, r"^[-+]?\d+(\.\d+)?$"), text, guarded)


def format_json(value: Any) -> str:
    """Return strict JSON, in which an infinite or undefined number is null."""
    return json.dumps(convert_to_json_values(value), indent=2, allow_nan=False)
