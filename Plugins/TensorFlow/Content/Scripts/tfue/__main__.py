import sys
from pathlib import Path

if not __package__:  # run by its path, as the editor does, with a Python that has no tfue installed
    sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tfue.cli.main import main

sys.exit(main())
