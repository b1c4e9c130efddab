"""`${NAME}` in requirements.txt, which stands for an environment variable."""

import os
import re

VARIABLE = re.compile(r"\$\{([A-Z0-9_]+)\}")


def expanded(text: str) -> str:
    """As with pip, a variable that is unset or empty stays as it is written."""
    return VARIABLE.sub(lambda found: os.environ.get(found[1]) or found[0], text)


def unset_note(text: str) -> str:
    """To follow an error message."""
    names = [name for name in dict.fromkeys(VARIABLE.findall(text)) if not os.environ.get(name)]
    return "".join(f" The environment variable {name} is not set." for name in names)
