package layout

import (
	"slices"
	"strings"
	"testing"
)

// order lists the core's packages. Each may import only those before it.
var order = strings.Fields(`base/bits base/reuse base/inbox base/clock schema conn/link conn/netsim conn/secure conn/admit conn/gate conn/dial conn/channel command history
	world control codec snapshot interest view predict server client record`)

func TestTheCoreImportsOnlyDownward(t *testing.T) {
	var patterns []string
	for _, name := range order {
		patterns = append(patterns, "./internal/"+name)
	}
	for _, line := range imports(t, patterns...) {
		allowed := append([]string{"./geom", "./transport"}, patterns[:slices.Index(patterns, line[0])]...)
		for _, imported := range line[1:] {
			if strings.HasPrefix(imported, ".") && !slices.Contains(allowed, imported) {
				t.Errorf("%s imports %s, which is not below it", line[0], imported)
			}
			if imported == "net/http" || imported == "os/signal" {
				t.Errorf("%s imports %s, and the core has no sockets of its own", line[0], imported)
			}
		}
	}
}

func TestGamesUseOnlyThePublicAPI(t *testing.T) {
	for _, line := range imports(t, "./internal/arena/...", "./examples/...", "./cmd/hindcast-native/...") {
		for _, imported := range line[1:] {
			ownCode := strings.HasPrefix(imported, "./internal/arena/") && !strings.HasPrefix(line[0], "./examples/")
			servesThePage := line[0] == "./internal/arena/host" && imported == "./internal/tools/site"
			if strings.HasPrefix(imported, "./internal/") && !ownCode && !servesThePage {
				t.Errorf("%s imports %s", line[0], imported)
			}
		}
	}
}

func TestProgramsLinkOnlyWhatTheyUse(t *testing.T) {
	heavy := []string{"net/http", "quic-go", "prometheus", "golang-jwt", "go-gl", "coder/websocket"}
	for _, c := range []struct {
		env      []string
		packages []string
	}{
		{wasm, []string{"./internal/arena/webclient"}},
		{nil, []string{".", "./lab", "./transport/udp", "./examples/minimal"}},
	} {
		for _, line := range goList(t, c.env, append([]string{"-deps"}, c.packages...)...) {
			if slices.ContainsFunc(heavy, func(name string) bool { return strings.Contains(line[0], name) }) {
				t.Errorf("%v links %s", c.packages, line[0])
			}
		}
	}
}
