//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/arena/bot"
	"github.com/hindcast/hindcast/transport"
	"github.com/hindcast/hindcast/transport/udp"
)

// watch runs rooms at an endpoint, and measures them once every bot has joined.
func (s scenario) watch(ctx context.Context, endpoint transport.Endpoint) (result, error) {
	rooms, err := s.host(hindcast.ServerConfig{Endpoints: []transport.Endpoint{endpoint}})
	if err != nil {
		return result{}, err
	}
	idle := liveHeapBytes()
	stopped := make(chan error, 1)
	go func() { stopped <- rooms.Run(ctx) }()
	for began := time.Now(); rooms.Vitals().Players < s.rooms*s.players; time.Sleep(50 * time.Millisecond) {
		if time.Since(began) > joinLimit {
			return result{}, errors.Join(fmt.Errorf("only %d bots joined", rooms.Vitals().Players), rooms.Close())
		}
	}
	time.Sleep(s.warmUp)
	from := read(rooms)
	time.Sleep(s.duration)
	to := read(rooms)
	return s.compare(from, to, liveHeapBytes()-idle), errors.Join(rooms.Close(), <-stopped)
}

func (s scenario) inMemory(ctx context.Context) (result, error) {
	memory := transport.NewMemory()
	clients, err := s.clients(func() (hindcast.ClientConfig, error) { return hindcast.ClientConfig{Endpoint: memory.Dial()}, nil })
	if err != nil {
		return result{}, err
	}
	go bot.Run(ctx, s.arena, clients, bot.Config{Style: s.style, Seed: 1})
	return s.watch(ctx, memory)
}

func (s scenario) overUDP(ctx context.Context) (result, error) {
	self, err := os.Executable()
	if err != nil {
		return result{}, err
	}
	socket, err := udp.Listen("127.0.0.1:0")
	if err != nil {
		return result{}, err
	}
	defer socket.Close()
	bots := exec.CommandContext(ctx, self, "-bots-for", strconv.Itoa(int(socket.Addr().Port())), "-style", s.style.String(),
		"-rooms", strconv.Itoa(s.rooms), "-players", strconv.Itoa(s.players), "-warm-up", s.warmUp.String(), "-duration", s.duration.String())
	bots.Stderr = os.Stderr
	leash, err := bots.StdinPipe()
	if err != nil {
		return result{}, err
	}
	began := time.Now()
	if err := bots.Start(); err != nil {
		return result{}, err
	}
	r, err := s.watch(ctx, socket)
	err = errors.Join(err, leash.Close(), bots.Wait())
	if err != nil {
		return r, err
	}
	r.BotCores = round((bots.ProcessState.UserTime() + bots.ProcessState.SystemTime()).Seconds() / time.Since(began).Seconds())
	if runtime.GOOS == "linux" { // where it is in kilobytes
		r.PeakResident = round(float64(usage().Maxrss) * 1024 / 1e6)
	}
	return r, nil
}

// playOverUDP plays until standard input is closed.
func (s scenario) playOverUDP(ctx context.Context, port string) error {
	clients, err := s.clients(func() (hindcast.ClientConfig, error) {
		socket, err := udp.Dial("127.0.0.1:" + port)
		return hindcast.ClientConfig{Endpoint: socket}, err
	})
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	go func() {
		defer stop()
		_, _ = io.Copy(io.Discard, os.Stdin) // an error ends it just as well
	}()
	bot.Run(ctx, s.arena, clients, bot.Config{Style: s.style, Seed: 1})
	return nil
}
