"""Runs at the start of every Python that has the jar on its path, as the jar's `sitecustomize`.

That includes the job's own scripts, so it keeps to syntax that any Python can read, takes the jar
off the path again, and hands over to the `sitecustomize` that it hides.
"""

import os
import sys

_entries = os.environ.pop("PYTHONPATH", "").split(os.pathsep)
_absolute = list(map(os.path.abspath, _entries))
_ours = [os.path.abspath(os.path.dirname(__file__))]
# The entry after the jar's is no folder: it reads `<channel>/<role>,<interval>,<budget>,<memory>`.
_configuration = [
    _entry
    for _before, _entry in zip(_absolute, _absolute[1:])
    if _before == _ours[0] and _entry.count(",") >= 2
]
_ours += _configuration

try:
    if _configuration and sys.version_info >= (3, 8):
        __import__("_sparkflame.startup", fromlist=["start"]).start(_configuration[0])
except Exception:
    pass  # The job runs unsampled, and the driver's summary says that Python is missing.

sys.path[:] = [_entry for _entry in sys.path if _entry not in _ours]
# Spark refreshes every cached archive at the start of every task.
for _entry in list(sys.path_importer_cache):
    if os.path.abspath(_entry).startswith(tuple(_ours)):
        del sys.path_importer_cache[_entry]
_entries = [_entry for _entry in _entries if os.path.abspath(_entry) not in _ours]
if any(_entries):
    os.environ["PYTHONPATH"] = os.pathsep.join(_entries)

_own = sys.modules.pop("sitecustomize")
try:
    __import__("sitecustomize")
except ImportError as _error:
    sys.modules["sitecustomize"] = _own
    if "sitecustomize" not in str(_error):
        raise
