package cli

import (
	"fmt"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

const (
	passwordFlag  = "password"
	ticketKeyFlag = "ticket-key"
)

// secretWords maps each setting that keeps strangers out, or can hold one that does, to words
// that betray a variable that was meant for it.
var secretWords = map[string][]string{
	passwordFlag:  {"PASS", "PW", "SECRET"},
	ticketKeyFlag: {"TICKET"},
	configFlag:    {"CONF"},
}

// kubernetesVariable matches those that Kubernetes makes for a service, whatever it is called.
var kubernetesVariable = regexp.MustCompile(`_(SERVICE_HOST|SERVICE_PORT(_.+)?|PORT(_\d+_.+)?)$`)

func definePassword(flags *pflag.FlagSet, password *string, usage string) {
	flags.StringVar(password, passwordFlag, "", usage+"; prefer "+envName(passwordFlag)+", which other users cannot see")
}

// loadPassword is loadSettings for a command that takes only its password from the environment.
func loadPassword(flags *pflag.FlagSet) error {
	from := origins{}
	if err := setFromEnv(flags.Lookup(passwordFlag), from); err != nil {
		return err
	}
	return checkSecrets(flags, from)
}

// checkSecrets refuses a secret setting that was attempted and came to nothing, as a script's
// unset variable does. To carry on would leave the server open to anyone.
func checkSecrets(flags *pflag.FlagSet, from origins) (err error) {
	flags.VisitAll(func(f *pflag.Flag) {
		if err != nil || secretWords[f.Name] == nil {
			return
		}
		if f.Changed && isBlank(f.Value) {
			err = fmt.Errorf("%s is empty: give it a value, or leave it out to do without", from.of(f.Name))
		} else if name := misspeltVariable(f.Name); name != "" {
			err = fmt.Errorf("%s is not a setting: if you meant %s, rename it, or else unset it", name, envName(f.Name))
		}
	})
	return err
}

func isBlank(value pflag.Value) bool {
	text := value.String()
	if list, ok := value.(pflag.SliceValue); ok {
		text = strings.Join(list.GetSlice(), "")
	}
	return strings.TrimSpace(text) == ""
}

// misspeltVariable returns a variable that seems meant for a secret flag and is not read, or "".
func misspeltVariable(flag string) string {
	right := envName(flag)
	for _, pair := range os.Environ() {
		name, _, _ := strings.Cut(pair, "=")
		upper := strings.ToUpper(name)
		isRead := name == right || runtime.GOOS == "windows" && upper == right
		if isRead || kubernetesVariable.MatchString(name) {
			continue
		}
		rest, ours := strings.CutPrefix(upper, envPrefix)
		hints := slices.ContainsFunc(secretWords[flag], func(word string) bool { return strings.Contains(rest, word) })
		if ours && hints || editDistance(upper, right) <= 2 {
			return name
		}
	}
	return ""
}

// editDistance returns how many bytes must be added, removed or changed to turn a into b.
func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			changed := diagonal
			if a[i] != b[j] {
				changed++
			}
			diagonal = row[j+1]
			row[j+1] = min(changed, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
