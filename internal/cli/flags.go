package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"terraform-provider-metastore/internal/catalog/lock"
	"terraform-provider-metastore/internal/config/connection"
)

const (
	connectionHeading = "Connection flags"
	secondSideHeading = "Connection flags of the second side"
)

const databaseUsage = "`name` or pattern of the databases, such as shop or 'sales_*'; repeat it or use commas for several"

// side is one server, as the command line names it.
type side struct {
	// settings are as given. Resolve fills them in from the environment.
	settings connection.Settings
	flags    *pflag.FlagSet
}

// bind defines every connection flag, with the prefix before its name. The prefix is empty, or "to-" for a second side.
func (s *side) bind(flags *pflag.FlagSet, prefix string) {
	heading := connectionHeading
	if prefix != "" {
		heading = secondSideHeading
	}
	s.flags = pflag.NewFlagSet(heading, pflag.ContinueOnError)
	s.settings.BindFlags(s.flags, prefix)
	addGroup(flags, s.flags)
}

// given reports whether any of the side's flags is on the command line.
func (s *side) given() (changed bool) {
	s.flags.VisitAll(func(f *pflag.Flag) { changed = changed || f.Changed })
	return changed
}

// addGroup adds flags that the help lists under the group's name.
func addGroup(flags, group *pflag.FlagSet) {
	group.VisitAll(func(f *pflag.Flag) { f.Annotations = map[string][]string{groupAnnotation: {group.Name()}} })
	flags.AddFlagSet(group)
}

// choicesAnnotation holds the values that a shell offers for a flag.
const choicesAnnotation = "choices"

// choiceFlag defines a flag that takes one of the choices, in any letter case. The first is the default.
func choiceFlag(flags *pflag.FlagSet, name, usage string, choices ...string) *string {
	chosen := choices[0]
	flags.Func(name, usage, func(text string) error {
		chosen = strings.ToLower(text)
		if last := len(choices) - 1; !slices.Contains(choices, chosen) {
			return errors.New("use " + strings.Join(choices[:last], ", ") + " or " + choices[last])
		}
		return nil
	})
	flags.Lookup(name).Annotations = map[string][]string{choicesAnnotation: choices}
	return &chosen
}

func completeChoices(cmd *cobra.Command) {
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		if choices := f.Annotations[choicesAnnotation]; choices != nil {
			// It fails only for a flag that is missing or has a completion already.
			_ = cmd.RegisterFlagCompletionFunc(f.Name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
		}
	})
}

// appendTo is for a flag that may be repeated, or may hold several values with commas between them. A value may have spaces.
func appendTo(list *[]string) func(string) error {
	return func(text string) error {
		for value := range strings.SplitSeq(text, ",") {
			if value = strings.TrimSpace(value); value != "" {
				*list = append(*list, value)
			}
		}
		return nil
	}
}

// withDoubleDashes lets a long flag have one dash, as in Terraform's own commands. A flag's value stays as it is.
func withDoubleDashes(root *cobra.Command, args []string) []string {
	flags := root.Flags()
	if named, _, err := root.Find(args[:min(len(args), 2)]); err == nil {
		flags = named.Flags()
	}
	args = slices.Clone(args)
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		if !strings.HasPrefix(args[i], "-") {
			continue
		}
		spelled := strings.TrimLeft(args[i], "-")
		name, _, hasValue := strings.Cut(spelled, "=")
		if len(name) > 1 {
			args[i] = "--" + spelled
		} else if len(name) == 1 {
			args[i] = "-" + spelled
		}
		if f := flags.Lookup(name); f != nil && f.NoOptDefVal == "" && !hasValue {
			i++
		}
	}
	return args
}

func lockingFlag(flags *pflag.FlagSet) *string {
	return choiceFlag(flags, "locking", "`mode` of locking, as in the provider: transaction (default), lock or none",
		string(lock.InTransaction), string(lock.Alone), string(lock.None))
}
