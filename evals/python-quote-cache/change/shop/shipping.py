from shop import settings
from shop.cache import Cache


class Shipping:
    def __init__(self, carrier):
        self._carrier = carrier
        self._quotes = Cache()

    def quote(self, zone, grams):
        """The price in cents, which the carrier honours for QUOTE_LIFETIME."""
        key = (zone, grams)
        cents = self._quotes.get(key)
        if cents is None:
            cents = self._carrier.price(zone, grams, timeout_ms=settings.CARRIER_TIMEOUT)
            self._quotes.set(key, cents, settings.QUOTE_LIFETIME // 2)
        return cents
