"""Playing games with random rolls."""
