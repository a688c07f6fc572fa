package main

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/examples/raid/rules"
)

var kills = flag.Int("kills", 25, "how many times to kill the server")

const (
	childArgs = "BACKEND_TEST_ARGS"
	password  = "a long secret"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// TestMain is the command itself in a child process, with a server step that clients lack.
func TestMain(m *testing.M) {
	args := os.Getenv(childArgs)
	if args == "" {
		os.Exit(m.Run())
	}
	go func() { // it does not outlive the test
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(1)
	}()
	if os.Getenv("HURRY") != "" {
		rules.Game.ServerStep(hurry)
	}
	os.Args = append(os.Args[:1], strings.Split(args, "\n")...)
	main()
}

// hurry makes a raid last a tenth of a second, and puts a random haul in each bag.
func hurry(t *hindcast.Tick) {
	rules.Raids.Edit(t, func(r *rules.Raid) {
		r.LiftAt = min(r.LiftAt, t.Now()+3)
		r.NextAt = min(r.NextAt, t.Now()+3)
	})
	rules.Raiders.Each(t, func(_ hindcast.ID, r *rules.Raider) {
		r.Pos, r.Health = rules.Sites.Built(t).Exit, rules.MaxHealth
		r.Bag = []rules.Item{{Ware: rules.Ware(t.Rand().IntN(4))}}
	})
}

// A service is the command, which keeps its folder and its ports from one start to the next.
type service struct {
	*testing.T
	data, api, game string
	env             []string
	cmd             *exec.Cmd
	log             *os.File
}

func newService(t *testing.T, env ...string) *service {
	s := &service{T: t, data: t.TempDir(), api: "http://127.0.0.1:0", game: "127.0.0.1:0", env: env}
	s.log = must(os.Create(filepath.Join(s.data, "log")))
	t.Cleanup(func() { _ = s.log.Close() })
	t.Cleanup(s.kill)
	s.start()
	return s
}

func (s *service) start() {
	s.Helper()
	s.cmd = exec.Command(os.Args[0])
	args := []string{"serve", "-data", s.data, "-listen", s.game, "-http", strings.TrimPrefix(s.api, "http://"), "-bots=0", "-save-every=10ms"}
	s.cmd.Env = append(append(os.Environ(), s.env...), childArgs+"="+strings.Join(args, "\n"))
	s.cmd.Stderr = s.log
	must(s.cmd.StdinPipe())
	out := bufio.NewReader(must(s.cmd.StdoutPipe()))
	must(0, s.cmd.Start())
	if _, err := fmt.Fscanf(out, "accounts: %s\ngame: %s\n", &s.api, &s.game); err != nil {
		log := must(os.ReadFile(s.log.Name()))
		s.Fatalf("it did not start: %s", log[max(len(log)-500, 0):])
	}
}

func (s *service) kill() {
	_ = s.cmd.Process.Kill() // it may have ended
	_ = s.cmd.Wait()
}

func (s *service) call(method, path, name, password string) (status int, body string) {
	request := must(http.NewRequest(method, s.api+path, nil))
	request.SetBasicAuth(name, password)
	response, err := http.DefaultClient.Do(request)
	must(0, err)
	defer response.Body.Close()
	return response.StatusCode, string(must(io.ReadAll(response.Body)))
}

func (s *service) join(name string) *hindcast.Client {
	s.call(http.MethodPost, "/accounts", name, password)
	client := must(player{api: s.api, name: name, password: password, timeout: time.Second}.join(s.Context()))
	go client.Run(s.Context()) //nolint:errcheck // tests read Err
	s.await("an answer", func() bool { return client.State() != hindcast.StateConnecting })
	return client
}

func (s *service) await(what string, done func() bool) {
	s.Helper()
	for began := time.Now(); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Since(began) > 40*time.Second {
			s.Fatalf("still waiting for %s", what)
		}
	}
}

func (s *service) database() *database {
	db := must(openDatabase(filepath.Join(s.data, "accounts.db")))
	s.Cleanup(func() { _ = db.Close() })
	return db
}

func TestAPlayerSignsInAndBringsTheirBag(t *testing.T) {
	s := newService(t)
	for _, c := range []struct {
		path, name, password string
		want                 int
	}{
		{"/accounts", "ann", password, http.StatusCreated},
		{"/accounts", "ann", "another secret", http.StatusConflict},
		{"/accounts", "'; DROP TABLE", password, http.StatusBadRequest},
		{"/accounts", "mallory", password, http.StatusCreated},
		{"/tickets", "ann", "another secret", http.StatusUnauthorized},
		{"/tickets", "nobody", password, http.StatusUnauthorized},
		{"/tickets?room=%07", "ann", password, http.StatusBadRequest},
	} {
		if status, body := s.call(http.MethodPost, c.path, c.name, c.password); status != c.want {
			t.Errorf("%+v got %d %s", c, status, body)
		}
	}
	must(s.database().Exec(`UPDATE accounts SET medkits = 5, banned = name = 'mallory'`))
	view := s.join("ann").Frame(time.Now())
	if err := s.join("mallory").Err(); !errors.Is(err, hindcast.ReasonBanned) {
		t.Errorf("a banned account was told %v", err)
	}
	if _, me := rules.Raiders.OwnedBy(view, view.Me()); me.Name != "ann" || rules.Worth(me.Bag...) != 25 {
		t.Errorf("the raider is %+v", me)
	}
}

func TestEachResultIsStoredOnceAcrossKills(t *testing.T) {
	s := newService(t, "HURRY=1")
	ann := s.join("ann")
	db := s.database()
	s.await("a result", func() bool { return must(db.account(t.Context(), 1)).Raids > 0 })

	chance, midWrite := rand.New(rand.NewPCG(1, 2)), 0
	temporary := filepath.Join(s.data, "raid.save.tmp")
	writing := func() bool { _, err := os.Stat(temporary); return err == nil }
	for i := range *kills {
		time.Sleep(time.Duration(chance.IntN(400)) * time.Millisecond)
		for began := time.Now(); i%2 == 0 && !writing() && time.Since(began) < 100*time.Millisecond; {
			time.Sleep(20 * time.Microsecond)
		}
		s.kill()
		if writing() {
			midWrite++
			must(0, os.Remove(temporary))
		}
		s.start() // which fails if the save does not open
	}
	s.await("ann's return", func() bool { return ann.State() == hindcast.StatePlaying && ann.Stats().Resumes > 0 })
	if me := ann.Frame(time.Now()).Me(); me != 1 {
		t.Errorf("ann is player %d", me)
	}
	if err := s.cmd.Process.Signal(syscall.SIGTERM); err != nil {
		t.Skip("no orderly stop here: ", err)
	}
	must(0, s.cmd.Wait())

	// The world in the last save is the book to check against.
	config := hooks(db)
	config.Key, config.Saves = hindcast.ServerKeyFrom([32]byte{}), readOnly{path: filepath.Join(s.data, "raid.save")}
	var raids, banked int
	must(hindcast.NewServer(rules.Game, config)).Inspect(func(v *hindcast.View) {
		raids, banked = rules.Sites.Get(v).Number, rules.Raids.Get(v).Banked
		if rules.Raids.Get(v).NextAt == 0 {
			raids--
		}
	})
	var rows, distinct int
	must(0, db.QueryRow(`SELECT count(*), count(DISTINCT raid) FROM results`).Scan(&rows, &distinct))
	gold := must(db.account(t.Context(), 1)).Gold
	t.Logf("%d kills, %d in mid-write: %d raids and %d gold in the world, %d results and %d gold in the database", *kills, midWrite, raids, banked, rows, gold)
	if rows != raids || distinct != raids || gold != banked {
		t.Errorf("the database differs from the world; it has %d different raids", distinct)
	}
}

type readOnly struct {
	hindcast.SaveStore
	path string
}

func (r readOnly) Load(context.Context) (map[string][]byte, error) {
	save, err := os.ReadFile(r.path)
	return map[string][]byte{"": save}, err
}
