import sys

from tfue.cli.main import main

sys.exit(main())
