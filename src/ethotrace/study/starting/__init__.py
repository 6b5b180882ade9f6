"""Making a study folder from a lab's files, or from another program's project."""
