package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"terraform-provider-metastore/internal/config/release"
)

// helpWidth is where the descriptions of flags wrap.
const helpWidth = 120

// groupAnnotation holds the heading under which the help lists a flag.
const groupAnnotation = "group"

func formatExamples(examples []string) string {
	lines := make([]string, len(examples))
	for i, example := range examples {
		if !strings.HasPrefix(example, "#") {
			example = release.Program + " " + example
		}
		lines[i] = "  " + example
	}
	return strings.Join(lines, "\n")
}

// printUsage lists a command's own flags apart from its many connection flags.
func printUsage(cmd *cobra.Command) error {
	var text strings.Builder
	if cmd.HasSubCommands() {
		fmt.Fprintf(&text, "Usage: %s COMMAND [flags]\n\nCommands:\n", cmd.CommandPath())
		for _, sub := range cmd.Commands() {
			if !sub.Hidden {
				fmt.Fprintf(&text, "  %-17s%s\n", sub.Name(), sub.Short)
			}
		}
		fmt.Fprintf(&text, "\nRun \"%s COMMAND --help\" for a command's flags and examples.\n", cmd.CommandPath())
	} else {
		fmt.Fprintf(&text, "Usage: %s\n", cmd.UseLine())
		if cmd.HasExample() {
			fmt.Fprintf(&text, "\nExamples:\n%s\n", cmd.Example)
		}
		text.WriteString(groupedFlags(cmd.Flags()))
	}
	_, err := fmt.Fprint(cmd.OutOrStderr(), text.String())
	return err
}

// groupedFlags has the command's own flags first, and the other groups in the order of their headings.
func groupedFlags(flags *pflag.FlagSet) string {
	groups := map[string]*pflag.FlagSet{}
	flags.VisitAll(func(f *pflag.Flag) {
		heading := strings.Join(f.Annotations[groupAnnotation], "")
		if groups[heading] == nil {
			groups[heading] = pflag.NewFlagSet(heading, pflag.ContinueOnError)
		}
		groups[heading].AddFlag(f)
	})
	var text strings.Builder
	for _, heading := range slices.Sorted(maps.Keys(groups)) {
		fmt.Fprintf(&text, "\n%s:\n%s", cmp.Or(heading, "Flags"), groups[heading].FlagUsagesWrapped(helpWidth))
	}
	return text.String()
}
