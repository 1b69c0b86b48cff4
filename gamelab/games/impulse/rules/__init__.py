"""What orders and attacks do."""
