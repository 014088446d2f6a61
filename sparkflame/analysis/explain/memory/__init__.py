"""Findings about memory: deaths, near misses, leaks, and reservations that went unused."""

from __future__ import annotations

from sparkflame.analysis.explain.finding import Finding
from sparkflame.analysis.explain.memory import leaks, near_limit, unused
from sparkflame.analysis.explain.memory.use import MemoryUse


def lesser_findings(use: MemoryUse, has_deaths: bool) -> list[Finding]:
    """Those that have cost no time yet. A leak is worth naming even after a death."""
    found = [] if has_deaths else list(near_limit.find(use))
    found += leaks.find(use)
    return found if found or has_deaths else list(unused.find(use))
