package starter

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestOnlyAnEmptyFolderIsWritten(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "My Game!")
	library := Library{Version: "v1.2.3"}
	if err := Write(dir, library, Ebiten); err != nil {
		t.Fatal(err)
	}
	mod, _ := os.ReadFile(filepath.Join(dir, "go.mod"))
	main, _ := os.ReadFile(filepath.Join(dir, "main.go"))
	if !strings.Contains(string(mod), Module+" v1.2.3") || !strings.Contains(string(main), `"example.com/my-game/rules"`) {
		t.Errorf("wrote\n%s\n%s", mod, main)
	}
	if lines := strings.Count(string(main), "\n"); lines > 60 {
		t.Errorf("the root package has %d lines", lines)
	}
	for _, taken := range []string{dir, filepath.Join(dir, "main.go")} {
		if err := Write(taken, library, Ebiten); err == nil {
			t.Errorf("%s was written over", taken)
		}
	}
	if _, err := Checkout(dir); err == nil {
		t.Error("a game was taken for the library")
	}
}

func TestAnyFolderGivesAUsableName(t *testing.T) {
	for folder, want := range map[string]string{"duel": "duel", "Space_War 2": "space-war-2", "игра": "game", "v2": "v2-game", "client": "client-game"} {
		if got := gameName(folder); got != want {
			t.Errorf("%s gives %s, want %s", folder, got, want)
		}
	}
}

func TestTheGameInThreeHasNoClientInGo(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "3d")
	if err := Write(dir, Library{Version: "v1.2.3"}, Three); err != nil {
		t.Fatal(err)
	}
	mod, _ := os.ReadFile(filepath.Join(dir, "go.mod"))
	page, _ := os.ReadFile(filepath.Join(dir, "client", "main.ts"))
	inGo, _ := filepath.Glob(filepath.Join(dir, "client", "*.go"))
	if strings.Contains(string(mod), "ebiten") || len(inGo) > 0 || !strings.Contains(string(page), `"./bindings/game-3d.js"`) {
		t.Errorf("wrote %v and\n%s\n%s", inGo, mod, page)
	}
}

func TestTheImageIsSentNoKeysAndDrainsBeforeDockerKillsIt(t *testing.T) {
	for _, client := range []Client{Ebiten, Three} {
		dir := filepath.Join(t.TempDir(), "duel")
		if err := Write(dir, Library{Version: "v1.2.3"}, client); err != nil {
			t.Fatal(err)
		}
		ignored, _ := os.ReadFile(filepath.Join(dir, ".dockerignore"))
		for _, secret := range []string{"*.key", "*.pem", "*.toml", "*.hcr", ".git"} {
			if !strings.Contains(string(ignored), secret+"\n") {
				t.Errorf("with the client %v the builder is sent %s", client, secret)
			}
		}
		image, _ := os.ReadFile(filepath.Join(dir, "Dockerfile"))
		if !strings.Contains(string(image), `"--drain", "7s"`) {
			t.Errorf("docker stop allows 10 s, and the image is\n%s", image)
		}
	}
}
