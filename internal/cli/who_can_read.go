package cli

import (
	"context"
	"encoding/json"
	"io"
	"strings"

	"github.com/spf13/pflag"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/command/audit"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/model/secret"
)

var whoCanReadCommand = command{
	use:     "who-can-read DB.TABLE[.COLUMN]",
	summary: "List who can read a table or a column, by which rule and through which view",
	about: "It asks the metastore's grants, and Ranger, Sentry and HDFS where their addresses are given. It names each system\n" +
		"that it did not ask. None of them knows who is in a group, so a group is an answer of its own.\n" +
		"Exit status: 0 answered, 2 a system that was given could not be asked, 1 the command failed.",
	examples: []string{
		"who-can-read shop.customers.email --ranger-url https://ranger.example.com:6182 --ranger-username auditor",
		"# Every column, with the fields of the data source metastore_who_can_read",
		"who-can-read shop.customers --format json",
	},
	judges: true,
	define: defineWhoCanRead,
}

func defineWhoCanRead(flags *pflag.FlagSet) action {
	var lake lake
	var systems accessSystems
	format := choiceFlag(flags, "format", "`format` of the answer: text (default), markdown or json", "text", "markdown", "json")
	lake.bindFlags(flags)
	systems.bindFlags(flags)
	return func(ctx context.Context, stdout, _ io.Writer) error {
		if flags.NArg() != 1 || !strings.Contains(flags.Arg(0), ".") {
			return usageError("who-can-read needs one table or column, as in: who-can-read shop.customers.email")
		}
		env, settings, err := lake.open(ctx, catalog.Config{ReadOnly: true})
		if err != nil {
			return err
		}
		defer env.Client.Close()
		table, column, err := splitColumnName(ctx, env.Client, strings.TrimSpace(flags.Arg(0)))
		if err != nil {
			return err
		}
		answer, err := audit.WhoCanRead(ctx, env, systems.around(settings, env.Client, lake.hdfs).Clients, table, column)
		if err != nil {
			return err
		}
		return writeAnswer(stdout, answer, *format)
	}
}

// splitColumnName takes the longest start of the text that is a database, since those of a REST catalog have dots too.
func splitColumnName(ctx context.Context, client *catalog.Client, text string) (table meta.Name, column string, _ error) {
	databases, err := client.DatabaseNames(ctx)
	if err != nil {
		return table, "", err
	}
	database, _, _ := strings.Cut(text, ".")
	for _, name := range databases {
		if len(name) > len(database) && strings.HasPrefix(strings.ToLower(text), name+".") {
			database = text[:len(name)]
		}
	}
	object, column, hasColumn := strings.Cut(text[len(database)+1:], ".")
	if hasColumn && column == "" {
		return table, "", usageError("a column must follow the dot in " + text)
	}
	if table, err = meta.ParseName(strings.Trim(database, "`") + "." + strings.Trim(object, "`")); err != nil {
		return table, "", usageError(err.Error())
	}
	return table, column, nil
}

func writeAnswer(stdout io.Writer, answer audit.Answer, format string) (err error) {
	worded := answer.Report()
	if format == "json" {
		encoder := json.NewEncoder(stdout)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		err = encoder.Encode(secret.HideValues(answer.Values().Object(), nil))
	} else {
		err = worded.Write(stdout, format, hasColour(stdout))
	}
	if err == nil && worded.HasErrors() {
		return errFound
	}
	return err
}
