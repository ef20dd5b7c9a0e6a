"""Django's settings. The environment variables that they read are listed in docs/running.md."""

import os
from pathlib import Path
from urllib.parse import urlsplit

import dj_database_url

from webapp.data_folder import data_folder, secret_key

PACKAGE = Path(__file__).resolve().parent
DATA = data_folder()
# Unfinished uploads and work in progress lie beside the blobs, so that storing is a rename.
UPLOADS_FOLDER = DATA / "uploads"
SCRATCH_FOLDER = DATA / "scratch"
# Anything here can be made again.
CACHE_FOLDER = DATA / "cache"
MEDIA_ROOT = DATA / "blobs"
FILE_UPLOAD_PERMISSIONS = 0o400
FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o700

SECRET_KEY = os.environ.get("FACETRY_SECRET_KEY") or secret_key(DATA)
DEBUG = os.environ.get("FACETRY_DEBUG") == "1"
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]"]
# The address at which a proxy offers the site to other machines.
if PUBLIC_URL := os.environ.get("FACETRY_URL", "").rstrip("/"):
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = PUBLIC_URL.startswith("https:")
REDIS_URL = os.environ.get("REDIS_URL")

_SQLITE = {
    "ENGINE": "django.db.backends.sqlite3",
    "NAME": DATA / "facetry.sqlite3",
    "OPTIONS": {
        "init_command": "PRAGMA journal_mode=WAL",
        # A deferred transaction that later writes fails at once instead of waiting its turn.
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
    },
}
_url = os.environ.get("DATABASE_URL")
_database = dj_database_url.parse(_url) if _url else _SQLITE
DATABASES = {"default": {**_database, "CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "ninja",  # Installed so that the API's docs need no CDN.
    "webapp.projects",
    "webapp.tasks",
    "webapp.datasets",
    "webapp.runs",
    "webapp.annotations",
    "webapp.exchange",
    "webapp.parts",
    "webapp.training",
    "webapp.reports",
    "webapp.comparisons",
    "webapp.audits",
    "webapp.fragments",
    "webapp.measure",
    "webapp.shapes",
    "webapp.keeping",
    "webapp.operations",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "webapp.middleware.safe_headers",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "webapp.middleware.PagesNeedLogin",
    "django.contrib.messages.middleware.MessageMiddleware",
    "webapp.middleware.InputErrorsBecomeMessages",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]

ROOT_URLCONF = "webapp.urls"
NINJA_PAGINATION_CLASS = "webapp.pagination.BoundedPages"
FORM_RENDERER = "webapp.forms.Renderer"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # Inside the package in a wheel, beside it in a checkout.
        "DIRS": [PACKAGE / "templates", PACKAGE.parent / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.static",
                "webapp.template_tags",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]

STATIC_URL = "/static/"
STATICFILES_DIRS = [PACKAGE / "static"]
WHITENOISE_USE_FINDERS = True
# Bundles keep their names across upgrades, so browsers have to ask whether they changed.
WHITENOISE_MAX_AGE = 0
STORAGES = {
    "default": {
        "BACKEND": "django.core.files.storage.FileSystemStorage",
        # A name is its content's hash, so two writers of one name write the same bytes.
        "OPTIONS": {"allow_overwrite": True},
    },
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
# Room for the list of files in a delivery. File content comes by tus and is never buffered.
DATA_UPLOAD_MAX_MEMORY_SIZE = 128 * 2**20
DATA_UPLOAD_MAX_NUMBER_FIELDS = 20_000

AUTH_USER_MODEL = "projects.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "UserAttributeSimilarity")
]
LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = "login"
# Browsers share cookies between ports, so the default names clash with other local Django sites.
SESSION_COOKIE_NAME = "facetry_session"
CSRF_COOKIE_NAME = "facetry_csrf"

TIME_ZONE = "UTC"
USE_I18N = False

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {"django": {"handlers": [], "level": "ERROR"}},
}
