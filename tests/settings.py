"""The real settings, on a data folder that is thrown away."""

import os
import tempfile

_data = tempfile.TemporaryDirectory(prefix="facetry-tests-", ignore_cleanup_errors=True)
os.environ["FACETRY_DATA"] = _data.name
for _service in ("DATABASE_URL", "REDIS_URL", "FACETRY_S3_BUCKET"):
    os.environ.pop(_service, None)

from webapp.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
