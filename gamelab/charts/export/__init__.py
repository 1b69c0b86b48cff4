"""Charts, tables and reports as files."""
