import time


class Cache:
    def __init__(self, clock=time.monotonic):
        self._clock = clock
        self._entries = {}

    def get(self, key):
        value, expires = self._entries.get(key, (None, 0))
        return value if self._clock() < expires else None

    def set(self, key, value, ttl):
        now = self._clock()
        self._entries = {k: entry for k, entry in self._entries.items() if entry[1] > now}
        self._entries[key] = (value, now + ttl)
