"""A user's own sitecustomize."""

import os

os.environ["OWN_SITECUSTOMIZE"] = "ran"
