"""The process of a job that runs in the background."""

import sys
from pathlib import Path

from fsocore.jobs.job import carry_out_handed_over

carry_out_handed_over(Path(sys.argv[1]))
