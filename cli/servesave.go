package cli

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/pflag"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/saves"
)

// settleSaving fills in what follows from saving: a key that lasts, and no wait for matches to end.
func (s *serveSettings) settleSaving(flags *pflag.FlagSet) {
	if s.save != "" && s.keyFile == "" && s.Server.Key == (hindcast.ServerKey{}) {
		s.keyFile = s.save + ".key"
	}
	if (s.save != "" || s.Server.Saves != nil) && !flags.Changed("drain") {
		s.drain = 0
	}
}

// checkSaves finds whether every save can be restored, before any file is made or changed.
func (s *service) checkSaves() error {
	if s.save == "" {
		return nil
	}
	for _, other := range []string{s.record, s.keyFile} {
		if other != "" && samePath(s.save, other) {
			return fmt.Errorf("%s names a file that another flag does too", s.from.of("save"))
		}
	}
	all, err := saves.Read(s.save)
	if err != nil {
		return fmt.Errorf("%s: %w", s.from.of("save"), err)
	}
	for _, room := range slices.Sorted(maps.Keys(all)) {
		unmatched, err := hindcast.CheckSave(s.Rules, s.serverConfig(), all[room])
		if err != nil {
			return fmt.Errorf("%s: %s cannot be restored: %w", s.from.of("save"), saves.Path(s.save, room), err)
		}
		for i := 0; i < len(unmatched) && s.check; i++ { // a server that starts logs them itself
			s.log.Warn("save differs from the game", "room", room, "difference", unmatched[i])
		}
	}
	if s.check {
		s.log.Info("saves can be restored", "path", s.save, "found", len(all))
	}
	return nil
}

// openSaves gives a config its store, and returns what to call once the rooms are closed.
func (s *service) openSaves(config *hindcast.ServerConfig) (closeStore func(*error), err error) {
	if s.save == "" {
		return func(*error) {}, nil
	}
	store, err := saves.Open(s.save)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.from.of("save"), err)
	}
	config.Saves = store
	return func(err *error) { *err = errors.Join(*err, store.Close()) }, nil
}
