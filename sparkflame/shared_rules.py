"""The values of rules/shared.tsv, which Java and the viewer read too."""

from sparkflame.frames import read_rules

SHARED = {row[0]: row[1] for row in read_rules("shared.tsv")}
