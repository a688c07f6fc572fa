package main

import (
	"strings"
	"testing"
)

func wantRefusal(t *testing.T, want string, args ...string) {
	t.Helper()
	if _, err := runTool(args...); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
		t.Errorf("%q gave %v, want one line with %q", args, err, want)
	}
}

// passwordCommands would each end at once, and for another reason, if their password were accepted.
var passwordCommands = [][]string{
	{"serve", "--check"},
	{"play", "--no-open", "--bots=-1"},
	{"bots", "--server=nowhere"},
}

func TestAnEmptySecretRefusesToStart(t *testing.T) {
	for _, command := range passwordCommands {
		wantRefusal(t, "--password is empty", append(command, "--password", "")...)
	}
	wantRefusal(t, "--ticket-key is empty", "serve", "--check", "--ticket-key", "")
	wantRefusal(t, "--config is empty", "serve", "--check", "--config", "")
	for _, text := range []string{"password = ''", "password = ' '", "ticket-key = ''", "ticket_key = []", "ticket-key = ['']"} {
		wantRefusal(t, "serve.toml is empty", "serve", "--check", "--config", configFile(t, text))
	}
	t.Setenv("HINDCAST_TICKET_KEY", "")
	wantRefusal(t, "HINDCAST_TICKET_KEY is empty", "serve", "--check")
	t.Setenv("HINDCAST_PASSWORD", "")
	for _, command := range passwordCommands {
		wantRefusal(t, "HINDCAST_PASSWORD is empty", command...)
	}
}

func TestAMisspeltSecretRefusesToStart(t *testing.T) {
	for _, name := range []string{"HINDCAST_PASWORD", "HINDCAST_PSASWORD", "HINDCAST_PASS", "HINDCAST_PWD", "HINDCAST_SERVER_PASSWORD",
		"HINDCAST_PASSWORD_FILE", "HINDCST_PASSWORD", "HINDCASTPASSWORD", "HINDCAST_TICKETKEY", "HINDCAST_TIKET_KEY", "HINDCAST_CONFG"} {
		t.Run(name, func(t *testing.T) {
			t.Setenv(name, "x")
			wantRefusal(t, name+" is not a setting", "serve", "--check")
		})
	}
	t.Setenv("HINDCAST_PASWORD", "x")
	for _, command := range passwordCommands {
		wantRefusal(t, "if you meant HINDCAST_PASSWORD", command...)
	}
}

func TestOtherStrayVariablesDoNotStopAServer(t *testing.T) {
	for _, name := range []string{"HINDCAST_PORT", "HINDCAST_TICKETS_SERVICE_HOST", "HINDCAST_TICKETS_PORT_80_TCP_ADDR", "HINDCAST_MAX_PLAYER", "DB_PASSWORD"} {
		t.Setenv(name, "x")
	}
	t.Setenv("HINDCAST_BOTS", "")
	if _, err := runTool("serve", "--check"); err != nil {
		t.Error(err)
	}
}

func TestPlayAndBotsReadThePasswordVariable(t *testing.T) {
	t.Setenv("HINDCAST_PASSWORD", "sesame")
	bots := []string{"bots", "--players=1", "--duration=1s", "--server", startPlay(t)}
	if _, err := runTool(bots...); err != nil {
		t.Error(err)
	}
	wantRefusal(t, "wrong password", append(bots, "--password=other")...)
}
