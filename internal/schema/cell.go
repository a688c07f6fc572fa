package schema

// CellLayout returns that of a grid's cells, or nil if the kind is not a grid's, or came from a descriptor.
func (k *Kind) CellLayout() *Layout {
	if !k.IsGrid() || len(k.Layout.leaves) == 0 {
		return nil
	}
	f, _ := k.Layout.cells()
	return f.element
}
