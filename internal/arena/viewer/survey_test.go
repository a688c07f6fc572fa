package viewer

import (
	"bytes"
	"strings"
	"testing"

	"github.com/hindcast/hindcast"
)

func TestAChangedLibraryIsNotBlamedOnTheRules(t *testing.T) {
	for cause, want := range map[error]string{hindcast.ErrOtherLibrary: "library", hindcast.ErrOtherRules: "other rules"} {
		s := survey{findings: findings{listed: true, done: true, err: cause}, file: &pacedFile{Reader: bytes.NewReader([]byte{0})}}
		if got, _ := s.describe(); !strings.Contains(got, want) {
			t.Errorf("for %q it says %q", cause, got)
		}
	}
}
