"""`python -m shaderlab`, for where the `shaderlab` command is not on the path."""

import sys

from shaderlab.cli import main

sys.exit(main())
