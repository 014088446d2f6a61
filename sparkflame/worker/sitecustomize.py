"""Runs at the start of every Python that has the jar on its path, as the jar's `sitecustomize`.

That includes the job's own scripts, so it keeps to syntax that any Python can read, takes the jar
off the path again, and hands over to the `sitecustomize` that it hides.
"""

import os
import sys

_home = os.path.dirname(__file__)
_configuration = os.environ.pop("SPARKFLAME_PYTHON", "")

try:
    if _configuration and sys.version_info >= (3, 8):
        __import__("_sparkflame.startup", fromlist=["start"]).start(_configuration)
except Exception:
    pass  # The job runs unsampled, and the driver's summary says that Python is missing.

sys.path[:] = [_entry for _entry in sys.path if _entry != _home]
# Spark refreshes every cached archive at the start of every task.
for _entry in list(sys.path_importer_cache):
    if _entry.startswith(_home):
        del sys.path_importer_cache[_entry]
_entries = os.environ.pop("PYTHONPATH", "").split(os.pathsep)
if [_entry for _entry in _entries if _entry not in ("", _home)]:
    os.environ["PYTHONPATH"] = os.pathsep.join(_entry for _entry in _entries if _entry != _home)

_own = sys.modules.pop("sitecustomize")
try:
    __import__("sitecustomize")
except ImportError as _error:
    sys.modules["sitecustomize"] = _own
    if "sitecustomize" not in str(_error):
        raise
