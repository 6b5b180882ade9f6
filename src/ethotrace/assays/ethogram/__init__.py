"""A lab's own behaviours, learned from spans that a person labelled. Any assay can have them."""
