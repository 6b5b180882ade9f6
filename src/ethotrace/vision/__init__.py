"""From video frames to the outline of one animal in each."""
