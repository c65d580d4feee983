from shop import settings


class Shipping:
    def __init__(self, carrier):
        self._carrier = carrier

    def quote(self, zone, grams):
        """The price in cents, which the carrier honours for QUOTE_LIFETIME."""
        return self._carrier.price(zone, grams, timeout_ms=settings.CARRIER_TIMEOUT)
