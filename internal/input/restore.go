package input

// StartAfter has a new buffer carry on from the last press that a saved match had run.
func (b *Buffer) StartAfter(press int64) { b.Received, b.Applied = press, press }
