package catalog

import (
	"context"

	"github.com/hashicorp/terraform-plugin-log/tflog"
)

type warningKey struct{}

// WithWarnings has the client pass to report what a user should know of calls that succeeded all the same, such as a
// lock that could not be freed. Parallel writes call report concurrently.
func WithWarnings(ctx context.Context, report func(message string)) context.Context {
	return context.WithValue(ctx, warningKey{}, report)
}

func warn(ctx context.Context, message string) {
	tflog.Warn(ctx, message)
	if report, ok := ctx.Value(warningKey{}).(func(string)); ok {
		report(message)
	}
}
