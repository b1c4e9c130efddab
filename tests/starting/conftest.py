from tests.packages.workshop import tfue, workshop  # noqa: F401
