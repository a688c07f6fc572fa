package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// runTool runs a command to its end.
func runTool(args ...string) (string, error) {
	var out bytes.Buffer
	root := rootCommand()
	root.SetArgs(args)
	root.SetOut(&out)
	root.SetErr(new(bytes.Buffer))
	err := root.Execute()
	return strings.Join(strings.Fields(out.String()), " "), err
}

func configFile(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "serve.toml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestFlagsWinOverVariablesAndThoseOverTheFile(t *testing.T) {
	t.Setenv("HINDCAST_CONFIG", configFile(t, "\ufeffmax-players = 3\r\nmax_rooms = 3\r\ntick-rate = 30\r\ndrain = '5s'\r\n"+
		"password = 'hush'\r\norigin = ['https://a.example', 'https://b.example']\r\nno-webtransport = true"))
	t.Setenv("HINDCAST_MAX_PLAYERS", "2")
	t.Setenv("HINDCAST_MAX_ROOMS", "2")
	out, err := runTool("serve", "--check", "--max-players=1")
	for _, want := range []string{"max-players 1 ", "max-rooms 2 ", "tick-rate 30 ", "drain 5s ", "password (set) ",
		"origin [https://a.example,https://b.example] ", "no-webtransport true "} {
		if !strings.Contains(out, want) {
			t.Errorf("no %q in %q: %v", want, out, err)
		}
	}
}

func TestAConfigFileWinsOverTheImagesDefaults(t *testing.T) {
	t.Setenv("HINDCAST_DEFAULTS", "../../deploy/defaults.toml")
	out, err := runTool("serve", "--check", "--config", configFile(t, "listen = '127.0.0.1:0'"))
	if !strings.Contains(out, "listen 127.0.0.1:0 ") || !strings.Contains(out, "log-format json") {
		t.Errorf("the settings are %q: %v", out, err)
	}
}

func TestAMountedKeyThatIsOpenToAllSaysHowToMountIt(t *testing.T) {
	path := filepath.Join(t.TempDir(), "server.key")
	if _, err := runTool("key", path); err != nil || os.Chmod(path, 0o644) != nil || runtime.GOOS == "windows" {
		t.Skip("no file modes: ", err)
	}
	if _, err := runTool("serve", "--check", "--key-file", path); !strings.Contains(fmt.Sprint(err), "defaultMode: 0440") {
		t.Errorf("the error is %v", err)
	}
	if _ = os.Chmod(path, 0o440); failsWith(runTool("serve", "--check", "--key-file", path)) != nil {
		t.Error("the mode that it advises is refused")
	}
}

func failsWith(_ string, err error) error { return err }

func TestABadSettingIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"max-player = 3":               `unknown key "max-player"`,
		"[serve]\nbots = 1":            `unknown key "serve"`,
		"\ndrain = 30s":                "line 2",
		"drain = 30":                   "a time with its unit",
		"password = 0x10":              "text in quotes",
		"bots = 1.5":                   "a whole number",
		"origin = [1]":                 "a list of texts",
		"origin = 'example'":           `"example"`,
		"tick-rate = 0":                "serve.toml is 0, and must be from 10 to 256",
		"max-rooms = 1\nmax_rooms = 2": "the same setting",
		"listen = '7777'":              "host:port",
		"pprof = true":                 "needs --metrics",
		"tls-cert = 'a.pem'":           "together",
		"ticket-key = 'absent.pem'":    "absent.pem",
		"round-time = '25h'":           "round-time in ",
		"key-file = 'absent/key'":      "key-file in ",
		"record = 'absent/m.hcr'":      "record in ",
		"web = 'absent'":               "build-web",
		"trusted-proxy = 'nginx'":      "a range such as",
		"domain = '192.0.2.1'":         "a host name",
		"acme-email = 'a@example.com'": "need --domain",
		"domain = 'a.test'\nacme-url = 'http://127.0.0.1'": "https URL",
		"log-format = 'xml'": "text or json",
	} {
		if _, err := runTool("serve", "--check", "--config", configFile(t, text)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q gave %v, want %q", text, err, want)
		}
	}
	t.Setenv("HINDCAST_MAX_PLAYERS", "many")
	if _, err := runTool("serve", "--check"); !strings.Contains(fmt.Sprint(err), `HINDCAST_MAX_PLAYERS is "many"`) {
		t.Errorf("the error is %v", err)
	}
}
