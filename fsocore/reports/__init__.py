"""Results as documents: a printable page, a workbook and a CSV."""
