package transport

// A Path is how a client's datagrams reach its server.
type Path string

// The paths.
const (
	Direct  Path = "direct"
	Relayed Path = "relayed"
)

// Status is what a client's endpoint knows of its way to the server.
type Status struct {
	// Path is empty while there is none.
	Path Path
	// Err is why the latest search for a path failed. It is nil while there is a path that answers.
	Err error
	// Final says that no path was ever found, and that the endpoint has stopped looking.
	Final bool
}

// A Finder is a client's endpoint that must find a path before it carries anything, as one does that
// crosses a NAT. A client shows the path in its statistics, and the failure in its error.
type Finder interface {
	// Status is safe for concurrent use.
	Status() Status
}

// StatusOf returns e's status if e is a [Finder], and otherwise a direct path.
func StatusOf(e Endpoint) Status {
	if finder, ok := e.(Finder); ok {
		return finder.Status()
	}
	return Status{Path: Direct}
}
