"""The central type, `Profile`, and its parts.

It is not named `profile`, since that name belongs to the function `sparkflame.profile`.
"""

from sparkflame.model.builder import ProfileBuilder
from sparkflame.model.coverage import Coverage
from sparkflame.model.profile import Profile
from sparkflame.model.terms import LABELS, METRICS, Labels, Stack

__all__ = ["LABELS", "METRICS", "Coverage", "Labels", "Profile", "ProfileBuilder", "Stack"]
