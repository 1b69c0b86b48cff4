"""Best play where it may be a mix of options."""
