"""Scored behaviour and sound statistics from recordings of laboratory animals."""
