"""Tables as one Excel workbook."""

import io
import re
from collections.abc import Mapping
from pathlib import Path

import pandas as pd
import xlsxwriter

MOST_ROWS = 100_000  # a longer table is of no use in a spreadsheet, and is left to its CSV file


def write_workbook(path: Path, sheets: Mapping[str, pd.DataFrame]) -> None:
    """A sheet for each table. Text is always stored as text, never as a formula, a link or a number."""
    options = {
        "strings_to_formulas": False,
        "strings_to_urls": False,
        "nan_inf_to_errors": True,
        "in_memory": True,
    }
    content = io.BytesIO()  # so that a full disk is an ordinary OSError
    with xlsxwriter.Workbook(content, options) as book:
        bold, taken = book.add_format({"bold": True}), set[str]()
        for number, (title, table) in enumerate(sheets.items()):
            name = re.sub(r"[\[\]:*?/\\']", "_", title)[:31]
            sheet = book.add_worksheet(f"{name[:26]} {number}" if name.casefold() in taken else name)
            taken.add(name.casefold())
            sheet.add_write_handler(
                str, lambda own, row, column, text, *look: own.write_string(row, column, text, *look)
            )
            if len(table) > MOST_ROWS or table.shape[1] > 16_000:
                sheet.write(0, 0, f"This table is too large for a workbook. It is in {title}.csv.")
                continue
            for level in range(table.columns.nlevels):
                sheet.write_row(level, 0, [str(x) for x in table.columns.get_level_values(level)], bold)
            for row, cells in enumerate(
                table.astype(object).where(table.notna(), None).to_numpy().tolist(), table.columns.nlevels
            ):
                sheet.write_row(row, 0, cells)
            sheet.freeze_panes(table.columns.nlevels, 0)
            sheet.set_column(0, max(0, table.shape[1] - 1), 14)
    path.write_bytes(content.getvalue())
