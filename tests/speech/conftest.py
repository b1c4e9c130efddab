from tests.packages.workshop import tfue  # noqa: F401
from tests.unreal.conftest import cases_program, run_case  # noqa: F401
