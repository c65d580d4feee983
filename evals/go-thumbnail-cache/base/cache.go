package thumbs

import (
	"container/list"
	"sync"
)

// Cache holds rendered thumbnails. It is safe for concurrent use.
type Cache struct {
	mu     sync.Mutex
	limit  int
	images map[string][]byte
	order  order
}

func New(limit int) *Cache {
	return &Cache{limit: limit, images: map[string][]byte{}, order: order{nodes: map[string]*list.Element{}}}
}

func (c *Cache) Get(key string) ([]byte, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	image, ok := c.images[key]
	if ok {
		c.order.seen(key)
	}
	return image, ok
}

func (c *Cache) Put(key string, image []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.images[key] = image
	c.order.seen(key)
	if len(c.images) > c.limit {
		delete(c.images, c.order.dropOldest())
	}
}
