"""Results as sentences and charts, for the pages and the report alike."""
