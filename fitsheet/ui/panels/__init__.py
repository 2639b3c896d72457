"""Parts of pages, each drawn by calling it."""
