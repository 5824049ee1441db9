"""`python -m skerry` is the `skerry` command."""

import sys

from skerry._command.main import main

if __name__ == "__main__":
    sys.exit(main())
