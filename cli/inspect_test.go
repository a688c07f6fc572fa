package cli_test

import (
	"encoding/json"
	"image/color"
	"io"
	"math"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/cli"
	"github.com/hindcast/hindcast/geom"
)

type inspected struct {
	Last  int
	Truth struct {
		Marks  []struct{ At []float64 }
		Shapes []struct{ Color, Label string }
	}
}

func askInspector(t *testing.T, address string) (now inspected, status int) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
	if err != nil {
		t.Fatal(err)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	_ = json.NewDecoder(response.Body).Decode(&now) // a refusal is not JSON
	return now, response.StatusCode
}

func pictured(g cli.Game) cli.Game {
	g.Picture = func(*hindcast.View) []cli.Shape {
		return []cli.Shape{{Points: []geom.Vec2{{}}, Radius: 1, Color: color.White, Label: "pond"}, {Points: []geom.Vec2{{X: math.NaN()}}}, {}}
	}
	return g
}

func TestAnyToolInspectsAnyGame(t *testing.T) {
	file := filepath.Join(t.TempDir(), "match.hcr")
	result[keys](t, gallery(), "lab --players 1 --duration 2s --record "+file)
	other := pictured(cli.Game{Name: "other", Rules: hindcast.NewGame("other")})
	summary := result[struct {
		Game  string
		Ticks int
		Kinds []string
	}](t, other, "inspect "+file)
	if summary.Game != "gallery" || summary.Ticks < 119 || summary.Ticks > 121 || !slices.Equal(summary.Kinds, []string{"hunter", "duck"}) {
		t.Error(summary)
	}
	for shapes, g := range []cli.Game{other, pictured(gallery())} { // a picture is only of its own game
		page := start(t, g, "inspect --no-open "+file, 1)[0]
		if now, _ := askInspector(t, page+"instant?tick=60"); len(now.Truth.Marks) != 2 || len(now.Truth.Shapes) != shapes {
			t.Errorf("%s shows %+v", g.Name, now)
		}
		bare, _ := url.Parse(page)
		if _, status := askInspector(t, "http://"+bare.Host+"/instant"); status != http.StatusForbidden {
			t.Errorf("without the secret: %d", status)
		}
	}
}

func TestALiveMatchIsInspected(t *testing.T) {
	page := start(t, pictured(gallery()), "play --no-open --bots 1 --inspect 127.0.0.1:0", 2)[1]
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		now, status := askInspector(t, page+"instant?tick=1e9")
		if now.Last > 60 && len(now.Truth.Marks) == 2 && len(now.Truth.Shapes) == 1 {
			break
		}
		if time.Now().After(deadline) {
			t.Fatal(status, now)
		}
	}
	page = start(t, gallery(), "serve --no-webtransport --inspect 127.0.0.1:0", 2)[1]
	if _, status := askInspector(t, page+"rooms"); status != http.StatusOK {
		t.Error(status)
	}
}

func TestInspectNamesWhatIsWrong(t *testing.T) {
	text := filepath.Join(t.TempDir(), "notes.txt")
	if err := os.WriteFile(text, []byte("not a recording at all"), 0o600); err != nil {
		t.Fatal(err)
	}
	for line, want := range map[string]string{
		"inspect": "one FILE", "inspect absent.hcr": "absent.hcr", "inspect " + text: "not a Hindcast recording",
		"inspect --listen nowhere " + text: "--listen", "play --inspect nowhere": "--inspect", "serve --inspect nowhere": "--inspect",
	} {
		if err := run(t.Context(), gallery(), io.Discard, line); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", line, err)
		}
	}
}
