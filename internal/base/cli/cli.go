// Package cli owns what every tool does alike: flags, help, messages, signals
// and exit codes.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"sync/atomic"
	"syscall"
	"time"
	"unicode"

	"github.com/spf13/pflag"
	"golang.org/x/term"

	"pipecrawl/internal/base/record"
)

// Version is the release that the tools report and name to servers.
const Version = "1.2.0"

// grace is how long a tool may take to tidy up after a signal. A tool that is
// blocked on its input cannot see its context end, so Main exits for it.
const grace = time.Second

// A Run is the body of a command. Its context ends on SIGINT, SIGTERM or SIGHUP.
type Run func(ctx context.Context, env Env) error

// Env is what a command gets from the process around it.
type Env struct {
	Flags  *pflag.FlagSet // define flags here, then call Parse
	Args   []string
	Stdin  *os.File
	Stdout *os.File
	Stderr *os.File

	name      *string // shared, since Main has the last word
	usage     string
	skipped   *atomic.Bool
	fileWords *[]string // of --options
}

// Main runs a command and exits with the code that its error calls for.
//
// The usage text is the help and the source of the manual page: a line
// "name - what it does", a paragraph that starts with "Usage:", prose, and
// last a paragraph that starts with "Examples:". The flags go before that one.
func Main(name, usage string, run Run) {
	env := Env{Args: os.Args[1:], Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, name: &name, skipped: new(atomic.Bool), fileWords: new([]string)}
	env = env.As(name, usage)

	// With a handler, a closed pipe is an error that unwinds through the tool's clean-up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, _ := signal.NotifyContext(context.Background(), stopSignals()...)
	context.AfterFunc(ctx, func() {
		time.Sleep(grace)
		os.Exit(ExitPending)
	})

	err := run(ctx, env)
	if err != nil && ctx.Err() != nil {
		err = Exit(ExitPending, nil)
	}
	os.Exit(env.finish(err))
}

// stopSignals leaves SIGHUP out under nohup, which a handler would undo.
func stopSignals() []os.Signal {
	if signal.Ignored(syscall.SIGHUP) {
		return []os.Signal{syscall.SIGINT, syscall.SIGTERM}
	}
	return []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP}
}

// As returns the environment of a command with another name, help and flags.
func (env Env) As(name, usage string) Env {
	env.Rename(name)
	env.usage = usage
	env.Flags = pflag.NewFlagSet(name, pflag.ContinueOnError)
	env.Flags.SortFlags = false
	env.Flags.SetOutput(io.Discard)
	return env
}

// Rename has the process speak under another name from here on.
func (env Env) Rename(name string) { *env.name = name }

// Warn writes one line on standard error, as "tool: what happened; what to do".
func (env Env) Warn(format string, args ...any) {
	prefix := ""
	if env.Terminal() {
		prefix = ClearLine // the driver's progress line may stand there
	}
	_, _ = fmt.Fprintf(env.Stderr, "%s%s: %s\n", prefix, *env.name, Printable(fmt.Sprintf(format, args...)))
}

// ClearLine makes a terminal erase the line that its cursor is on.
const ClearLine = "\r\x1b[K"

// Terminal reports whether a person is watching standard error.
func (env Env) Terminal() bool { return term.IsTerminal(int(env.Stderr.Fd())) }

// Skip names a malformed line. The tool goes on, and exits 3 if it ends well.
func (env Env) Skip(err error) {
	env.skipped.Store(true)
	env.Warn("%v", err)
}

// Input reads records from the files named, else from standard input.
func (env Env) Input(files []string) *record.Reader {
	in := record.Open(files, env.Stdin, env.Skip)
	in.Warn = env.Warn
	return in
}

// Printable makes a site's text safe for a terminal: one line, no control codes.
func Printable(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return ' '
		}
		return r
	}, s)
}

// finish says what went wrong, if anything did, and returns the exit code.
func (env Env) finish(err error) int {
	var exit *exitError
	var path *os.PathError
	switch {
	case err == nil && env.skipped.Load():
		return ExitMalformed
	case err == nil:
		return 0
	case errors.As(err, &path) && path.Path == env.Stdout.Name() && errors.Is(err, syscall.EPIPE):
		return 0
	case errors.As(err, &exit):
		if exit.cause != nil {
			env.Warn("%v", err)
		}
		return exit.code
	}
	env.Warn("%v%s", err, remedy(err))
	return ExitFailed
}
