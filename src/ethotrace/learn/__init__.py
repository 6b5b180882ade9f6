"""Supervised learning on bare arrays."""
