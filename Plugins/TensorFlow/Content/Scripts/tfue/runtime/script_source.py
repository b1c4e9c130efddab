"""Compiles and runs a script's module."""

import importlib.machinery as machinery
import importlib.util
from types import CodeType, ModuleType

from tfue.errors import TfueError
from tfue.runtime import private_modules


class ScriptLoader(machinery.SourceFileLoader):
    """Skips cached bytecode, which misses an edit that keeps the file's size within the same second."""

    def get_code(self, fullname: str) -> CodeType:
        source = self.get_data(self.path)
        try:
            return self.source_to_code(source, self.path)
        except (SyntaxError, ValueError):
            self._refuse_other_encodings(source)
            raise

    def exec_module(self, module: ModuleType) -> None:
        private_modules.prepare(module)
        exec(self.get_code(self.name), vars(module))

    def _refuse_other_encodings(self, source: bytes) -> None:
        advice = "Save it as UTF-8: in Notepad, choose Save As and then Encoding."
        if b"\0" in source:
            raise TfueError(f"{self.path} seems to be saved as UTF-16, which Python cannot read. {advice}") from None
        try:
            importlib.util.decode_source(source)
        except (SyntaxError, UnicodeError):
            raise TfueError(f"{self.path} is saved in an encoding that Python cannot read. {advice}") from None
