package rates

import "maps"

// New is the only way to fill a Table. To change a rate, build another.
func New(rates map[string]int) *Table {
	return &Table{rates: maps.Clone(rates)}
}
