package finding

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
)

// List collects findings in the order in which they were made.
type List []Finding

// Add records an error about the value at the path, unless err is nil. A Finding keeps its code and its remedy.
func (l *List) Add(err error, path ...any) {
	if err == nil {
		return
	}
	f, _ := errors.AsType[Finding](err)
	if f.Error() != err.Error() {
		f = Finding{Message: err.Error(), Remedy: f.Remedy, Cause: err}
	}
	if len(path) > 0 {
		f.Path = path
	}
	*l = append(*l, f)
}

// Refuse records an error.
func (l *List) Refuse(at Path, format string, args ...any) {
	*l = append(*l, Finding{Path: at, Message: fmt.Sprintf(format, args...)})
}

// Warn records a warning.
func (l *List) Warn(at Path, format string, args ...any) {
	*l = append(*l, Finding{Level: Warning, Path: at, Message: fmt.Sprintf(format, args...)})
}

// Of returns the findings of one level.
func (l List) Of(level Level) List {
	return slices.DeleteFunc(slices.Clone(l), func(f Finding) bool { return f.Level != level })
}

// Err joins the errors, and is nil if there are only warnings.
func (l List) Err() error {
	var errs []error
	for _, f := range l.Of(Error) {
		errs = append(errs, f)
	}
	return errors.Join(errs...)
}

type listenerKey struct{}

// Listen returns a context in which Notify calls the listener, from one goroutine at a time.
func Listen(ctx context.Context, listener func(Finding)) context.Context {
	var mutex sync.Mutex
	return context.WithValue(ctx, listenerKey{}, func(f Finding) {
		mutex.Lock()
		defer mutex.Unlock()
		listener(f)
	})
}

// Notify passes on what a user should know about a call that succeeds all the same, such as a lock that stayed behind.
func Notify(ctx context.Context, f Finding) {
	if listener, ok := ctx.Value(listenerKey{}).(func(Finding)); ok {
		f.Level = Warning
		listener(f)
	}
}
