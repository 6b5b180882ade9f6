"""The browser app: a small server on this computer, and plain pages that talk to it."""
