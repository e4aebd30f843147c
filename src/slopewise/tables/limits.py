"""Sizes that decide how data is read. They are looked up at each use, so tests can lower them."""

# Columns that would take more memory than this are streamed.
MEMORY_BYTES = 300_000_000
# Ranks, curves, wide penalised fits and rows in order are held whole, in this share of the memory.
HELD_SHARE = 1 / 8

# The most that imputation takes.
IMPUTED_ROWS = 1_000_000

# A streamed piece holds about this much text, or four times as much binary data.
PIECE_BYTES = 8_000_000
# Rows from which the types of streamed columns are decided. Every later row is checked.
SAMPLE_ROWS = 1_000

# Text that is all ASCII for so long is taken to be UTF-8.
ENCODING_BYTES = 64_000_000
# A text file up to this size is searched whole, if its ends show totals or several tables.
LAYOUT_BYTES = 128_000_000

# A longer row is taken for a quotation mark that was never closed.
ROW_BYTES = 64_000_000
# A workbook is read whole, as a grid from its first used cell to its last.
WORKBOOK_BYTES = 2_000_000_000
SHEET_CELLS = 50_000_000
# The cases that an SPSS file's weight may count, since its rows are repeated in memory.
REPEATED_ROWS = 10_000_000
# Past MEMORY_BYTES, gzipped text may be this many times the size of its file.
MOST_INFLATION = 300
