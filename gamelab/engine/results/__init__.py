"""What the exact and the sampled methods return."""
