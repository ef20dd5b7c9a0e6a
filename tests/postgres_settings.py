"""The tests' settings on a PostgreSQL of their own: pytest --ds tests.postgres_settings"""

import atexit

from benchmarks.services import Postgres
from tests.settings import *  # noqa: F403
from tests.settings import DATA
from webapp import services

_postgres = Postgres().__enter__()
atexit.register(_postgres.__exit__)

DATABASES = {"default": services.database(DATA, _postgres.url)}
