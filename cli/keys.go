package cli

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/base/textfile"
	"github.com/hindcast/hindcast/ticket"
)

const maxPEMBytes = 64 << 10

func keyCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "key FILE",
		Short: "Make a server key, so that invites survive a restart",
		Long:  "Make a key for serve --key-file unless FILE has one, and print the public half that invites pin.",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			key, err := hindcast.LoadServerKey(args[0])
			if err == nil {
				_, err = fmt.Fprintln(cmd.OutOrStdout(), key.Public())
			}
			return err
		},
	}
}

func ticketKeyCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "ticket-key FILE",
		Short: "Make the key pair that signs and checks tickets",
		Long: "Write a private key to FILE, for the backend that issues tickets, and its public key to FILE.pub,\n" +
			"for serve --ticket-key. Both are Ed25519 in PEM. Neither file may exist.",
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			private, public, err := ticket.GenerateKey()
			if err != nil {
				return err
			}
			path := args[0]
			if err := writeNewFile(path, private, 0o600); err != nil {
				return err
			}
			if err := writeNewFile(path+".pub", public, 0o644); err != nil {
				return errors.Join(err, os.Remove(path))
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "private: %s\npublic:  %s.pub\n", path, path)
			return err
		},
	}
}

func writeNewFile(path string, text []byte, mode os.FileMode) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = f.Write(text)
	err = errors.Join(err, f.Close())
	if err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

func ticketCommand() *cobra.Command {
	var (
		claims   ticket.Claims
		keyPath  string
		lifetime time.Duration
	)
	cmd := &cobra.Command{
		Use:   "ticket --key FILE --audience AUDIENCE --identity ID",
		Short: "Issue a ticket that admits one player once",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if lifetime < time.Second || lifetime > time.Hour {
				return fmt.Errorf("--lifetime is %v, and must be from 1s to 1h", lifetime)
			}
			key, err := readPrivateKey(keyPath)
			if err != nil {
				return fmt.Errorf("--key: %w", err)
			}
			claims.Expires = time.Now().Add(lifetime)
			token, err := ticket.Issue(key, claims)
			if err == nil {
				_, err = fmt.Fprintln(cmd.OutOrStdout(), token)
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&keyPath, "key", "", "the private key's `file`, from ticket-key")
	flags.StringVar(&claims.Audience, "audience", "", "the `audience` that the server printed when it started")
	flags.StringVar(&claims.Identity, "identity", "", "the player's `id`")
	flags.StringVar(&claims.Name, "name", "", "the player's `name` (default their own choice)")
	flags.StringVar(&claims.Room, "room", "", "the only `room` that the ticket opens (default any)")
	flags.StringVar(&claims.Data, "data", "", "the player's join data, as a `JSON` object")
	flags.DurationVar(&lifetime, "lifetime", 5*time.Minute, "how long the ticket lasts")
	for _, name := range []string{"key", "audience", "identity"} {
		cobra.CheckErr(cmd.MarkFlagRequired(name))
	}
	return cmd
}

func readPrivateKey(path string) (ed25519.PrivateKey, error) {
	text, err := textfile.ReadFile(path, maxPEMBytes)
	if err != nil {
		return nil, err
	}
	key, err := ticket.ParsePrivateKey([]byte(text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return key, nil
}

// readPublicKeys returns every key in a PEM file.
func readPublicKeys(path string) (keys []ed25519.PublicKey, err error) {
	text, err := textfile.ReadFile(path, maxPEMBytes)
	if err != nil {
		return nil, err
	}
	keys, err = ticket.ParsePublicKeys([]byte(text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return keys, nil
}
