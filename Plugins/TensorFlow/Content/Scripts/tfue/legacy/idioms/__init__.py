"""What numpy and Python once allowed and now refuse, given back to one module at a time.

An idiom takes effect only where today's library would raise or overflow. The real modules are never changed.
"""

import ast
import builtins
import functools
import re
from types import CodeType, ModuleType

from tfue.legacy.idioms import expressions, modules, rewriting
from tfue.legacy.own_builtins import builtins_with
from tfue.legacy.usage import names_in

_SIGNS = {
    *(f"{module}.{name}" for module, names in modules.REMOVED.items() for name in names),
    *("imp", "numpy.fromstring", ".isAlive", ".itemset", ".tostring"),
}


def shows_old_idiom(source: bytes, path: str) -> bool:
    """Whether it uses a name that is gone, which no script written today can."""
    return bool(_any_sign().search(source)) and not _SIGNS.isdisjoint(names_in(ast.parse(source, path)))


def compile_with_idioms(source: bytes, path: str, module: ModuleType) -> CodeType:
    """Also prepares the module in which the code will run."""
    tree = ast.parse(source, path)
    rewriting.rewrite(tree, source)
    own = vars(module).get("__builtins__") or vars(builtins)
    vars(module)["__builtins__"] = builtins_with(modules.with_old_names(own["__import__"]))
    vars(module)[rewriting.HELPERS] = expressions
    return compile(tree, path, "exec", dont_inherit=True)


@functools.cache
def _any_sign() -> re.Pattern[bytes]:
    """Spares most modules a second parse."""
    return re.compile(rf"\b(?:{'|'.join({sign.rpartition('.')[2] for sign in _SIGNS})})\b".encode())
