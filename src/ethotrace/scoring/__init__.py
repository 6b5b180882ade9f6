"""Spans set against each other and against time: matching, agreement, consensus, shares and cross-validation."""

from ethotrace.scoring.matching import Matching, match
from ethotrace.scoring.raters import agreement, consensus
from ethotrace.scoring.shares import time_by_class, time_shares

__all__ = ["Matching", "agreement", "consensus", "match", "time_by_class", "time_shares"]
