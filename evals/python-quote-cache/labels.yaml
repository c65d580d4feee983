summary: Caches shipping quotes for half of their lifetime.
labelledBy: model
tags: [python, correctness, cross-file]
defects:
  - category: correctness
    why: The setting is in milliseconds and the cache counts seconds, so a five-minute quote is served for 41 hours.
    file: shop/shipping.py
    quote: self._quotes.set(key, cents, settings.QUOTE_LIFETIME // 2)
    also:
      - file: shop/cache.py
        quote: self._entries[key] = (value, now + ttl)
acceptable:
  - file: shop/cache.py
    quote: for k, entry in self._entries.items()
    why: Each set copies the whole cache, and this change is its first user.
