package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/hindcast/hindcast/internal/conn/netsim"
)

// choices are the values that a shell offers for a flag, in whichever command has it.
var choices = map[string]string{
	"link":       netsim.Profiles(),
	"off":        "prediction, reconciliation, smoothing, interpolation, rewind, relay",
	"log-format": "text, json",
	"log-level":  "debug, info, warn, error",
}

func addCompletion(cmd *cobra.Command) {
	for flag, values := range choices {
		directive := cobra.ShellCompDirectiveNoFileComp
		if flag == "link" {
			directive = cobra.ShellCompDirectiveDefault // it may be a file
		}
		// This fails only for a command without the flag.
		_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(strings.Split(values, ", "), directive))
	}
}
