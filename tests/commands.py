"""The command, as a process of its own."""

import sys

FSOCORE = [sys.executable, "-P", "-m", "fsocore"]
