"""Compiles and runs a script's module."""

import importlib.machinery as machinery
import importlib.util
from types import CodeType, ModuleType

from tfue.errors import TfueError
from tfue.legacy import idioms
from tfue.runtime import private_modules


class ScriptLoader(machinery.SourceFileLoader):
    """Skips cached bytecode, which misses an edit that keeps the file's size within the same second."""

    def get_code(self, fullname: str) -> CodeType:
        return self.source_to_code(self.get_data(self.path), self.path)

    def exec_module(self, module: ModuleType) -> None:
        source, is_old = self.get_data(self.path), private_modules.prepare(module)
        try:
            if is_old or idioms.shows_old_idiom(source, self.path):
                code = idioms.compile_with_idioms(source, self.path, module)
            else:
                code = self.source_to_code(source, self.path)
        except (SyntaxError, ValueError):
            self._refuse_other_encodings(source)
            raise
        exec(code, vars(module))

    def _refuse_other_encodings(self, source: bytes) -> None:
        advice = "Save it as UTF-8: in Notepad, choose Save As and then Encoding."
        if b"\0" in source:
            raise TfueError(f"{self.path} seems to be saved as UTF-16, which Python cannot read. {advice}") from None
        try:
            importlib.util.decode_source(source)
        except (SyntaxError, UnicodeError):
            raise TfueError(f"{self.path} is saved in an encoding that Python cannot read. {advice}") from None
