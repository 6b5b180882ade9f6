"""The mathematics of body outlines, on bare arrays. A point is a complex number, x + iy."""
