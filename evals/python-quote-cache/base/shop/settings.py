import os

# Every duration here is in milliseconds, as the browser client reads the same values.
CARRIER_TIMEOUT = int(os.environ.get("CARRIER_TIMEOUT", 2_000))
QUOTE_LIFETIME = int(os.environ.get("QUOTE_LIFETIME", 300_000))
