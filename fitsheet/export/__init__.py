"""What leaves the app: the workbook, the formula, predictions and the report."""
