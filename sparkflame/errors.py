"""How sparkflame tells its user about trouble."""

import warnings


class SparkflameError(Exception):
    """Something that the user can put right; the message names the cause."""


class SparkflameWarning(UserWarning):
    """Something was missed, skipped or cut, and the result is still usable."""


def warn(message: str) -> None:
    warnings.warn(message, SparkflameWarning, stacklevel=3)


def first_line(error: Exception) -> str:
    return str(error).partition("\n")[0] or type(error).__name__
