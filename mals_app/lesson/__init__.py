"""The Method page's text, exercises and experiments."""
