"""Statistical tests and the choice between them."""
