"""The balance metrics of any game."""

from gamelab.balance.metrics.assessment import Assessment, assess
