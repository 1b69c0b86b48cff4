"""Running work on other processes."""
