"""Prepares the Python that a project's scripts run in, before a play. See docs/internals/package-tools.md.

    python -I -S -X utf8 bootstrap.py --project FOLDER [--as-is] [--debug PORT [--wait]]

Any Python must be able to parse this file, so that a wrong version gets a plain answer.
"""

import sys

if __name__ == "__main__":
    if not (3, 11) <= sys.version_info[:2] <= (3, 14):
        found = " ".join([sys.executable.replace("\\", "/"), "is Python", sys.version.split()[0]])
        print("error\t" + found + ". Scripts need Python 3.11 to 3.14: name one in the plugin's settings.")
        sys.exit(1)

    from pathlib import Path

    sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
    from tfue.packages.launch import main

    sys.exit(main(sys.argv[1:]))
