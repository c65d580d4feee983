package thumbs

import "container/list"

type order struct {
	keys  list.List
	nodes map[string]*list.Element
}

func (o *order) seen(key string) {
	if node, ok := o.nodes[key]; ok {
		o.keys.MoveToFront(node)
		return
	}
	o.nodes[key] = o.keys.PushFront(key)
}

func (o *order) dropOldest() string {
	key := o.keys.Remove(o.keys.Back()).(string)
	delete(o.nodes, key)
	return key
}
