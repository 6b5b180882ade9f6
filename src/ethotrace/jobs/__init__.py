"""Doing long work: on several cores, with progress, and only once."""

from ethotrace.jobs.cache import Cache, digest
from ethotrace.jobs.runner import Progress, Runner

__all__ = ["Cache", "Progress", "Runner", "digest"]
