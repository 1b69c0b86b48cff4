"""A game's balance as one self-contained page."""

from gamelab.charts.export.html_report import report

__all__ = ["report"]
