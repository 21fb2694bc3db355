// Package cli has the commands that the binary runs when a person starts it.
package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"

	"terraform-provider-metastore/internal/config/release"
	"terraform-provider-metastore/internal/model/finding"
)

// Exit statuses.
const (
	statusOK     = 0
	statusFailed = 1
	statusUsage  = 2
)

// An action does a command's work once its flags are parsed. Results go to stdout, progress and warnings to stderr.
type action func(ctx context.Context, stdout, stderr io.Writer) error

type command struct {
	name, summary string
	// define declares the command's flags. Commands take no other arguments.
	define func(*flag.FlagSet) action
}

var commands = []command{
	{"check", "test the connection to a metastore, step by step", checkCommand},
	{"export", "write existing databases as configuration that is ready to plan", exportCommand},
	{"install", "copy this program to where terraform init and tofu init find it", installCommand},
	{"version", "print the version", versionCommand},
}

// A usageError is a mistake on the command line. It is followed by a pointer to the command's help.
type usageError string

func (e usageError) Error() string { return string(e) }

// Run runs the command that args name, and returns the exit status.
func Run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	if len(args) == 0 {
		printCommands(stderr)
		return statusUsage
	}
	name := args[0]
	switch name {
	case "help", "-h", "-help", "--help":
		if len(args) > 1 && indexOfCommand(args[1]) >= 0 {
			return Run(ctx, []string{args[1], "-h"}, stdout, stderr)
		}
		printCommands(stdout)
		return statusOK
	case "-v", "-version", "--version":
		name = "version"
	}
	index := indexOfCommand(name)
	if index < 0 {
		fmt.Fprintf(stderr, "There is no command %q.\n\n", name)
		printCommands(stderr)
		return statusUsage
	}

	err := commands[index].run(ctx, args[1:], stdout, stderr)
	if err == nil {
		return statusOK
	}
	fmt.Fprintf(stderr, "Error: %v\n", err)
	if f, _ := errors.AsType[finding.Finding](err); f.Remedy.Action == finding.Configure {
		fmt.Fprintf(stderr, "Set %s.\n", flagOf(f.Remedy.Target))
	}
	if _, misused := errors.AsType[usageError](err); misused {
		fmt.Fprintf(stderr, "Run \"%s %s --help\" for its flags.\n", release.Program, name)
		return statusUsage
	}
	return statusFailed
}

func indexOfCommand(name string) int {
	return slices.IndexFunc(commands, func(c command) bool { return c.name == name })
}

func (c command) run(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	flags := flag.NewFlagSet(c.name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	act := c.define(flags)
	switch err := flags.Parse(args); {
	case errors.Is(err, flag.ErrHelp):
		fmt.Fprintf(stdout, "%s %s: %s\n\n", release.Program, c.name, c.summary)
		flags.SetOutput(stdout)
		flags.PrintDefaults()
		return nil
	case err != nil:
		return usageError(err.Error())
	case flags.NArg() > 0:
		return usageError(fmt.Sprintf("%s takes only flags, and %q is not one", c.name, flags.Arg(0)))
	}
	return act(ctx, stdout, stderr)
}

func printCommands(w io.Writer) {
	fmt.Fprintf(w, "Usage: %s COMMAND [flags]\n\nThis is a provider for Terraform and OpenTofu. Run by hand, it has these commands:\n\n", release.Program)
	for _, c := range commands {
		fmt.Fprintf(w, "  %-9s%s\n", c.name, c.summary)
	}
	fmt.Fprintf(w, "\nRun \"%s COMMAND --help\" for a command's flags.\n", release.Program)
}

func versionCommand(*flag.FlagSet) action {
	return func(_ context.Context, stdout, _ io.Writer) error {
		_, err := fmt.Fprintln(stdout, release.Program, release.Version)
		return err
	}
}
