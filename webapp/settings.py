"""Django's settings. The environment variables that they read are listed in docs/running.md."""

import os
from pathlib import Path
from urllib.parse import urlsplit

from webapp import services
from webapp.data_folder import data_folder, secret_key

PACKAGE = Path(__file__).resolve().parent
DATA = data_folder()
# Unfinished uploads and work in progress lie beside the blobs, so that storing is a link.
UPLOADS_FOLDER = DATA / "uploads"
SCRATCH_FOLDER = DATA / "scratch"
# Anything here can be made again.
CACHE_FOLDER = DATA / "cache"
MEDIA_ROOT = DATA / "blobs"

SECRET_KEY = os.environ.get("FACETRY_SECRET_KEY") or secret_key(DATA)
DEBUG = os.environ.get("FACETRY_DEBUG") == "1"
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]"]
# The address at which a proxy offers the site to other machines.
if PUBLIC_URL := os.environ.get("FACETRY_URL", "").rstrip("/"):
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = PUBLIC_URL.startswith("https:")
# Every request comes through a proxy that speaks TLS and sets the X-Forwarded headers itself.
if BEHIND_PROXY := os.environ.get("FACETRY_BEHIND_PROXY") == "1":
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = True
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
# The addresses at or below which webhooks may be sent.
WEBHOOK_URLS = os.environ.get("FACETRY_WEBHOOK_URLS", "").replace(",", " ").split()
METRICS_TOKEN = os.environ.get("FACETRY_METRICS_TOKEN", "")

REDIS_URL = os.environ.get("REDIS_URL")
DATABASES = {"default": services.database(DATA, os.environ.get("DATABASE_URL"))}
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
    "webapp.operations.middleware.observe",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "webapp.middleware.safe_headers",
    "webapp.middleware.api_refusals_are_json",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "webapp.middleware.PagesNeedLogin",
    "webapp.middleware.UnstorableInputIsRefused",
    "webapp.middleware.log_activity",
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
    "default": services.storage(os.environ),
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
# Without a host, no mail is sent, and the operator resets passwords.
EMAIL_HOST = os.environ.get("FACETRY_MAIL_HOST", "")
EMAIL_PORT = int(os.environ.get("FACETRY_MAIL_PORT") or 587)
EMAIL_HOST_USER = os.environ.get("FACETRY_MAIL_USER", "")
EMAIL_HOST_PASSWORD = os.environ.get("FACETRY_MAIL_PASSWORD", "")
EMAIL_USE_SSL = EMAIL_PORT == 465
EMAIL_USE_TLS = not EMAIL_USE_SSL and os.environ.get("FACETRY_MAIL_PLAIN") != "1"
EMAIL_TIMEOUT = 10
DEFAULT_FROM_EMAIL = os.environ.get("FACETRY_MAIL_FROM") or f"facetry@{ALLOWED_HOSTS[-1]}"
LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = "login"
# Browsers share cookies between ports, so the default names clash with other local Django sites.
SESSION_COOKIE_NAME = "facetry_session"
CSRF_COOKIE_NAME = "facetry_csrf"

TIME_ZONE = "UTC"
USE_I18N = False

LOGGING = services.logging(as_json=os.environ.get("FACETRY_LOG_FORMAT") == "json")
