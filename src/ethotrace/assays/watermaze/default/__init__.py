"""The default way to classify swim paths: boosted trees on the shape of the path, needing no labels."""
