"""Motifs: kinds of movement found with no labels, in any arena. Several assays use them."""
