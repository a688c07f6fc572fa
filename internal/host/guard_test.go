package host

import "testing"

// Only a wait under a guard of the same sort is cut short, so a slow client does not panic its input's goroutine.
func TestAGuardIsSuspectedOnlyUnderItsOwnSort(t *testing.T) {
	sorts := []Sort{OfServer, OfClient, OfReports}
	for _, held := range sorts {
		new(Guard).Do(held, func() {
			for _, wanted := range sorts {
				if got := under(wanted); got != (wanted == held) {
					t.Errorf("under a guard of sort %d, under(%d) is %v", held, wanted, got)
				}
			}
		})
		if under(held) {
			t.Errorf("a guard of sort %d is still held", held)
		}
	}
}
