"""The study folder: its settings, design, labels, models and results."""
