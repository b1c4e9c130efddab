from tests.models.hub import hub  # noqa: F401
from tests.packages.workshop import tfue, workshop  # noqa: F401
from tests.shipping.stand_in_engine import engine, package  # noqa: F401
