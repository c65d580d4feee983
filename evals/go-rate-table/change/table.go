package rates

// Table holds tax rates in basis points, by region. It is safe for concurrent use.
type Table struct {
	rates map[string]int
}

func (t *Table) Rate(region string) (int, bool) {
	rate, ok := t.rates[region]
	return rate, ok
}
