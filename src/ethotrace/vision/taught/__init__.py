"""Tracking an animal that the user has pointed at. Only teaching needs torch, and `pointing.teach` loads it."""
