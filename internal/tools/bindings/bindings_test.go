package bindings

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/tools/flat"
)

// That the bindings compile and work is tested by .ci/fronts, which has the compilers.

func TestNamesTakeEachLanguagesStyle(t *testing.T) {
	for text, want := range map[string]string{
		"LoadedAt":                   "loaded_at loadedAt LoadedAt",
		"HTTPServer":                 "http_server httpServer HttpServer",
		"TargetIDs":                  "target_ids targetIds TargetIds",
		"Vec2":                       "vec2 vec2 Vec2",
		"Größe":                      "größe größe Größe",
		"rewindWish":                 "rewind_wish rewindWish RewindWish",
		"Pair[int8,example.com/a.B]": "pair_int8_b pairInt8B PairInt8B",
		"_":                          "value value Value",
	} {
		if n := declaredName(text); n.snake()+" "+n.camel()+" "+n.pascal() != want {
			t.Errorf("%s gives %q, want %s", text, n, want)
		}
	}
	for game, want := range map[string]string{"Space War": "space-war", "3d": "game-3d", "игра": "game", "hindcast-runtime": "game-hindcast-runtime", "../*/": "game"} {
		if got := ModuleName(game); got != want {
			t.Errorf("the game %s gives %s, want %s", game, got, want)
		}
	}
}

type (
	frame struct{ Shown int }
	chat  struct {
		Line string `net:"max=8"`
	}
	tuning struct {
		Level  int
		Secret int `net:"server"`
	}
)

func generate(t *testing.T, language string) []File {
	g := hindcast.NewGame("clash")
	hindcast.NewKind[frame](g)
	hindcast.NewKind[tuning](g)
	hindcast.NewMessage[chat](g)
	hindcast.Named("Whisper", hindcast.NewMessage[chat](g))
	hindcast.NewGrid[bool](g, 1, 1)
	hindcast.Named("Stats", hindcast.NewGrid[bool](g, 1, 1))
	hindcast.NewRequest(g, func(*hindcast.Tick, hindcast.PlayerID, chat) {})
	calls, err := flat.Describe(g)
	if err != nil {
		t.Fatal(err)
	}
	files, err := Generate(calls, language)
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestNamesThatCollideAreToldApart(t *testing.T) {
	text := generate(t, "ts")[0].Text
	for _, want := range []string{"readonly frameKind =", "readonly chatMessage =", "readonly chatRequest =", "readonly whisper =",
		"readonly boolGrid =", "readonly statsGrid =", "interface BindingsTuning {", "interface Tuning {"} {
		if strings.Count(text, want) != 1 {
			t.Errorf("the bindings do not have %q once", want)
		}
	}
	if strings.Contains(text, "secret") || strings.Contains(text, "report(") {
		t.Error("the bindings have a server's field, or an input that the game lacks")
	}
}

func TestTypeScriptHasTheCodesInOrder(t *testing.T) {
	var want string
	for _, code := range flat.Codes {
		want += "\t\"" + words(code.Name).camel() + "\",\n"
	}
	if !strings.Contains(runtime(typeScriptRuntime), "const errorCodes = [\n"+want+"]") {
		t.Errorf("the runtime's codes should be\n%s", want)
	}
}

func TestOnlyGeneratedFilesAreWrittenOver(t *testing.T) {
	for _, language := range Languages {
		files, folder := generate(t, language), t.TempDir()
		for range 2 {
			if err := Write(folder, files); err != nil {
				t.Fatal(err)
			}
		}
		own := filepath.Join(folder, files[0].Name)
		if err := os.WriteFile(own, []byte("mine"), 0o666); err != nil {
			t.Fatal(err)
		}
		err := Write(folder, files)
		if text, _ := os.ReadFile(own); err == nil || string(text) != "mine" {
			t.Errorf("%s was written over", own)
		}
	}
}
