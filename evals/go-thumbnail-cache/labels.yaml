summary: Lets lookups in a cache run side by side.
labelledBy: model
tags: [go, concurrency, cross-file]
defects:
  - category: correctness
    why: Get reorders a linked list through order.seen, and now does so under a read lock.
    file: cache.go
    quote: |
      c.mu.RLock()
      defer c.mu.RUnlock()
      image, ok := c.images[key]
      if ok {
        c.order.seen(key)
    also:
      - file: order.go
        quote: o.keys.MoveToFront(node)
