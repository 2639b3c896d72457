"""A Grid to named columns: the header, and the rows that are not data."""
