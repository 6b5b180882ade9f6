"""RODA: the published way to classify swim paths (Gehring et al. 2015; Vouros et al. 2018)."""
