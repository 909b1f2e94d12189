"""``python -m memo_plugin`` is the ``memo`` command."""

import sys

from memo_plugin.cli import main

if __name__ == "__main__":
    sys.exit(main())
