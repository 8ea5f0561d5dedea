import os

import clfilter

# Under "auto" the host would answer most first calls, and the device would go untested.
os.environ["CLFILTER_DEVICE"] = clfilter.default_context().device["id"]
