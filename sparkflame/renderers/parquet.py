"""The rows of `Profile.to_pandas`, as Parquet."""

from __future__ import annotations

from typing import BinaryIO

from sparkflame.model import Profile
from sparkflame.renderers.tables import samples_frame


def write(profile: Profile, out: BinaryIO) -> None:
    # Spark cannot read timestamps in nanoseconds.
    out.write(samples_frame(profile).to_parquet(index=False, coerce_timestamps="us"))
