package figures

import "fmt"

// Resumed counts the times that a bot got its own seat back.
type Resumed struct {
	Resumed int64 `json:"resumed"`
}

func (r Resumed) String() string {
	if r.Resumed == 0 {
		return ""
	}
	return fmt.Sprintf("resumed     %d times", r.Resumed)
}
