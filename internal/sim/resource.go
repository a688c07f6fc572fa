package sim

// A Keeper is rules with resources: state of their own, beside the rows, which must follow a client's rollbacks.
type Keeper interface {
	// Prepare comes before each tick. It brings a resource that is new, or out of date, into line with the rows.
	Prepare()
	// Save comes after each tick that a client predicts.
	Save(tick int64)
	// Restore goes back to what was saved after a tick, and puts the resources out of date.
	Restore(tick int64)
	// Forget says that no tick before one will be gone back to.
	Forget(before int64)
}

type noKeeper struct{}

func (noKeeper) Prepare()      {}
func (noKeeper) Save(int64)    {}
func (noKeeper) Restore(int64) {}
func (noKeeper) Forget(int64)  {}

// Resources returns what keeps the rules' resources.
func (s *Sim) Resources() Keeper {
	if k, ok := s.rules.(Keeper); ok {
		return k
	}
	return noKeeper{}
}
