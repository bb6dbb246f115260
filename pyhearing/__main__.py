import sys

from pyhearing.cli import main

sys.exit(main())
