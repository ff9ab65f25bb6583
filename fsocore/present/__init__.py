"""A result as a report, and a report as text, a printable page, a workbook or a map file."""
