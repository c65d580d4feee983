package rates

import "sync"

// Table holds tax rates in basis points, by region. It is safe for concurrent use.
type Table struct {
	mu    sync.RWMutex
	rates map[string]int
}

func (t *Table) Rate(region string) (int, bool) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	rate, ok := t.rates[region]
	return rate, ok
}
