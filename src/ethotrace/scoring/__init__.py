"""Labelled spans set against each other, and against time."""
