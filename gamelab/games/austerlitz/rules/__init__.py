"""The one set of rules that both battles are played by."""
