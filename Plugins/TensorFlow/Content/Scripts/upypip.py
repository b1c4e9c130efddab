"""Installs packages from a script or the editor's console: `import upypip as pip; pip.install("scipy")`."""

from tfue.packages.in_game import *  # noqa: F403
