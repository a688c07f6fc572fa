package layout

import (
	"slices"
	"strings"
	"testing"
)

func TestGamesUseOnlyThePublicAPI(t *testing.T) {
	for _, line := range imports(t, "./internal/arena/...", "./examples/...", "./cmd/hindcast-native/...") {
		for _, imported := range line[1:] {
			ownCode := strings.HasPrefix(imported, "./internal/arena/") && !strings.HasPrefix(line[0], "./examples/")
			if strings.HasPrefix(imported, "./internal/") && !ownCode {
				t.Errorf("%s imports %s", line[0], imported)
			}
		}
	}
}

func TestProgramsLinkOnlyWhatTheyUse(t *testing.T) {
	heavy := []string{"net/http", "quic-go", "prometheus", "golang-jwt", "go-gl", "coder/websocket", "pion"}
	for _, c := range []struct {
		env      []string
		packages []string
	}{
		{wasm, []string{"./internal/arena/webclient", "./cli/connect", "./panel", "./front"}},
		{nil, []string{".", "./lab", "./transport/udp", "./examples/minimal"}},
	} {
		for _, line := range goList(t, c.env, append([]string{"-deps"}, c.packages...)...) {
			if slices.ContainsFunc(heavy, func(name string) bool { return strings.Contains(line[0], name) }) {
				t.Errorf("%v links %s", c.packages, line[0])
			}
		}
	}
}
