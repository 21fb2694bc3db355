package cli

import (
	"context"
	"errors"
	"flag"
	"io"
)

func exportCommand(*flag.FlagSet) action {
	return func(context.Context, io.Writer, io.Writer) error { return errors.ErrUnsupported }
}
