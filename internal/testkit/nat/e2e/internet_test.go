//go:build netns && linux

package e2e

import (
	"bytes"
	_ "embed"
	"io"
	"log"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

//go:embed networks.sh
var networks string

// Every machine is a round trip from every other. The tests carry the packets, since not every kernel
// has netem.
const roundTrip = 100 * time.Millisecond

var (
	public, homeNAT, awayNAT = netip.MustParseAddr("198.18.0.1"), netip.MustParseAddr("198.18.1.2"), netip.MustParseAddr("198.18.2.2")

	darkUntil            atomic.Int64 // in Unix milliseconds: until when no UDP passes
	downPackets, downAll atomic.Int64 // UDP packets to the away side, and their bytes
)

func TestMain(m *testing.M) {
	if os.Getpid() != 1 || os.Getenv("NAT_BUILT") == "" {
		log.Fatal("run these tests with .ci/nat, which gives them namespaces of their own")
	}
	lines := map[netip.Addr]*os.File{public: tunnel("public"), homeNAT: tunnel("home-nat"), awayNAT: tunnel("away-nat")}
	if out, err := exec.Command("sh", "-c", networks).CombinedOutput(); err != nil {
		log.Fatalf("%v: %s", err, out)
	}
	for _, line := range lines {
		go carry(line, lines)
	}
	os.Exit(m.Run())
}

func tunnel(name string) *os.File {
	fd, err := unix.Open("/dev/net/tun", unix.O_RDWR|unix.O_CLOEXEC, 0)
	if err != nil {
		log.Fatal(err)
	}
	request, _ := unix.NewIfreq(name)
	request.SetUint16(unix.IFF_TUN | unix.IFF_NO_PI)
	if err := unix.IoctlIfreq(fd, unix.TUNSETIFF, request); err != nil {
		log.Fatal(err)
	}
	return os.NewFile(uintptr(fd), name)
}

func carry(from *os.File, lines map[netip.Addr]*os.File) {
	type packet struct {
		to   *os.File
		data []byte
		due  time.Time
	}
	wire := make(chan packet, 1<<14)
	go func() {
		for p := range wire {
			time.Sleep(time.Until(p.due))
			_, _ = p.to.Write(p.data)
		}
	}()
	for buf := make([]byte, 2048); ; {
		n, err := from.Read(buf)
		if err != nil || n < 20 || buf[0]>>4 != 4 {
			continue
		}
		to, isUDP := netip.AddrFrom4([4]byte(buf[16:20])), buf[9] == unix.IPPROTO_UDP
		if isUDP && to == awayNAT {
			downPackets.Add(1)
			downAll.Add(int64(n))
		}
		if lines[to] != nil && (!isUDP || time.Now().UnixMilli() >= darkUntil.Load()) {
			wire <- packet{lines[to], slices.Clone(buf[:n]), time.Now().Add(roundTrip / 2)}
		}
	}
}

// makeSymmetric has both routers pick a port at random for each flow, until the test ends.
func makeSymmetric(t *testing.T) {
	set := func(rule string) {
		for _, router := range []string{"home-nat", "away-nat"} {
			start(t, router, "nft", "flush chain ip router out; add rule ip router out oifname wan "+rule).wait()
		}
	}
	set("masquerade fully-random")
	t.Cleanup(func() { set("masquerade") })
}

type process struct {
	t   *testing.T
	cmd *exec.Cmd

	mu             sync.Mutex
	stdout, stderr bytes.Buffer
}

type locked struct {
	mu *sync.Mutex
	to io.Writer
}

func (l locked) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.to.Write(p)
}

func built(name string) string { return filepath.Join(os.Getenv("NAT_BUILT"), name) }

// start runs a program on a machine until the test ends.
func start(t *testing.T, machine string, args ...string) *process {
	p := &process{t: t, cmd: exec.Command("ip", append([]string{"netns", "exec", machine}, args...)...)}
	p.cmd.Stdout, p.cmd.Stderr = locked{&p.mu, &p.stdout}, locked{&p.mu, &p.stderr}
	if err := p.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if p.kill(); t.Failed() {
			t.Logf("%s: %s:\n%s", machine, args, p.output())
		}
	})
	return p
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill() // it may have ended
	_ = p.cmd.Wait()
}

func (p *process) wait() {
	p.t.Helper()
	if err := p.cmd.Wait(); err != nil {
		p.t.Fatal(err, p.output())
	}
}

func (p *process) output() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.stdout.String() + p.stderr.String()
}

// await waits until the process has printed a text so many times, and returns the word after the last.
func (p *process) await(text string, times int) string {
	p.t.Helper()
	for began := time.Now(); time.Since(began) < 40*time.Second; time.Sleep(20 * time.Millisecond) {
		if parts := strings.Split(p.output(), text); len(parts) > times {
			return append(strings.Fields(parts[times]), "")[0]
		}
	}
	p.t.Fatalf("%v did not print %q %d times", p.cmd.Args, text, times)
	return ""
}
