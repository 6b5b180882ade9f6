"""The figures of a water-maze report. Most take a table with the design and the measures of each trial."""
