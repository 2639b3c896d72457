"""Bytes to a Grid of cells: text, web pages and workbooks."""
