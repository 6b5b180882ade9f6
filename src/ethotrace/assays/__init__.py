"""Assays: each turns tracks into labelled spans, measures and figures."""
