"""python3 -m conformance [--sample | --record] [--spark VERSION] [SUITE...]."""

import sys

from conformance.runner import main

sys.exit(main())
