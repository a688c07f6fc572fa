package cli

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	toml "github.com/pelletier/go-toml/v2"
	"github.com/spf13/pflag"

	"github.com/hindcast/hindcast/internal/base/textfile"
)

const (
	envPrefix      = "HINDCAST_"
	configFlag     = "config"
	defaultsFlag   = "defaults"
	maxConfigBytes = 1 << 20
)

// origins says, for each flag that was set, where from, for use in errors.
type origins map[string]string

func (o origins) of(flag string) string {
	if from, ok := o[flag]; ok {
		return from
	}
	return "--" + flag
}

// reword has an error that names a flag say where its value came from instead.
func (o origins) reword(err error) error {
	if err == nil {
		return nil
	}
	first, rest, _ := strings.Cut(err.Error(), " ")
	if flag, isFlag := strings.CutPrefix(first, "--"); isFlag && o[flag] != "" {
		return errors.New(o[flag] + " " + rest)
	}
	return err
}

func envName(flag string) string {
	return envPrefix + strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))
}

// loadSettings fills the flags that the command line left out: from the environment, or else from
// the TOML file that the config flag names, or else from that of the defaults flag.
func loadSettings(flags *pflag.FlagSet) (from origins, err error) {
	from = origins{}
	flags.VisitAll(func(f *pflag.Flag) { err = errors.Join(err, setFromEnv(f, from)) })
	if err != nil {
		return from, err
	}
	for _, file := range []string{configFlag, defaultsFlag} {
		path := flags.Lookup(file).Value.String()
		if path == "" {
			continue
		}
		text, err := textfile.ReadFile(path, maxConfigBytes)
		if err != nil {
			return from, fmt.Errorf("%s: %w", from.of(file), err)
		}
		if err := applyConfig(flags, path, []byte(text), from); err != nil {
			return from, err
		}
	}
	return from, checkSecrets(flags, from)
}

// setFromEnv sets a flag that the command line left out. An empty variable counts as unset, but
// for a secret setting, where checkSecrets must see it.
func setFromEnv(f *pflag.Flag, from origins) error {
	value, isSet := os.LookupEnv(envName(f.Name))
	isSet = isSet && (value != "" || secretWords[f.Name] != nil)
	if !isSet || f.Changed || f.Name == "help" {
		return nil
	}
	from[f.Name] = envName(f.Name)
	return setFlag(f, value, from[f.Name])
}

// strayVariables returns those with the prefix that name no flag. They are not errors, since
// Kubernetes makes such variables for any service called hindcast.
func strayVariables(flags *pflag.FlagSet) (names []string) {
	for _, pair := range os.Environ() {
		name, _, _ := strings.Cut(pair, "=")
		if rest, ok := strings.CutPrefix(name, envPrefix); ok && flags.Lookup(strings.ToLower(strings.ReplaceAll(rest, "_", "-"))) == nil {
			names = append(names, name)
		}
	}
	return names
}

// syntaxError names the line, and a character that only looks right, such as a curly quote.
func syntaxError(text []byte, err *toml.DecodeError) error {
	line, column := err.Position()
	typed := strings.Split(string(text), "\n")[line-1]
	r, _ := utf8.DecodeRuneInString(typed[min(column-1, len(typed)):])
	if r > unicode.MaxASCII && r != utf8.RuneError {
		return textfile.Errorf(line, "%#U is not TOML: type plain spaces, hyphens and quotes", r)
	}
	return textfile.Errorf(line, `%w (write TOML, such as drain = "30s")`, err)
}

func applyConfig(flags *pflag.FlagSet, path string, text []byte, from origins) error {
	var values map[string]any
	if err := toml.Unmarshal(text, &values); err != nil {
		if decode, ok := errors.AsType[*toml.DecodeError](err); ok {
			return fmt.Errorf("%s, %w", path, syntaxError(text, decode))
		}
		return fmt.Errorf("%s: %w", path, err)
	}
	given := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		f := flags.Lookup(strings.ReplaceAll(key, "_", "-"))
		if f == nil || f.Name == configFlag || f.Name == defaultsFlag || f.Name == "help" {
			return fmt.Errorf("%s: unknown key %q; the keys are the names of the flags, in no table", path, key)
		}
		if other, twice := given[f.Name]; twice {
			return fmt.Errorf("%s: %s and %s are the same setting", path, other, key)
		}
		given[f.Name] = key
		if f.Changed {
			continue
		}
		from[f.Name] = key + " in " + path
		if err := setFromConfig(f, values[key], from[f.Name]); err != nil {
			return err
		}
	}
	return nil
}

func setFromConfig(f *pflag.Flag, value any, from string) error {
	list, isList := f.Value.(pflag.SliceValue)
	// Turning a number into text would change a password such as 0x10.
	isText := isList || f.Value.Type() == "string"
	switch v := value.(type) {
	case string:
		if kind, _ := pflag.UnquoteUsage(f); (kind == "file" || kind == "folder") && strings.ContainsFunc(v, unicode.IsControl) {
			return fmt.Errorf("%s is %q, whose backslashes are read as escapes; put the path in single quotes", from, v)
		}
		return setFlag(f, v, from)
	case int64:
		if !isText {
			return setFlag(f, strconv.FormatInt(v, 10), from)
		}
	case float64:
		if f.Value.Type() == "float64" {
			return setFlag(f, strconv.FormatFloat(v, 'g', -1, 64), from)
		}
	case bool:
		if !isText {
			return setFlag(f, strconv.FormatBool(v), from)
		}
	case []any:
		var items []string
		for _, item := range v {
			if text, ok := item.(string); ok {
				items = append(items, text)
			}
		}
		if isList && len(items) == len(v) {
			f.Changed = true
			return list.Replace(items)
		}
	}
	return fmt.Errorf("%s must be %s", from, wanted(f))
}

func setFlag(f *pflag.Flag, value, from string) error {
	if f.Value.Set(value) != nil {
		return fmt.Errorf("%s is %q, and must be %s", from, value, wanted(f))
	}
	f.Changed = true
	return nil
}

func wanted(f *pflag.Flag) string {
	switch f.Value.Type() {
	case "int", "int64", "uint", "uint64":
		return "a whole number"
	case "float64":
		return "a number"
	case "bool":
		return "true or false"
	case "duration":
		return `a time with its unit, such as "30s"`
	case "stringSlice":
		return "a list of texts"
	}
	return "text in quotes"
}
