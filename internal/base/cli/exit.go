package cli

import (
	"errors"
	"fmt"
	"os"
	"syscall"
)

// The exit codes that all tools share; 0 is "done".
const (
	ExitFailed    = 1
	ExitUsage     = 2
	ExitMalformed = 3
	ExitBroken    = 4
	ExitPending   = 75
)

type exitError struct {
	code  int
	cause error
}

func (e *exitError) Unwrap() error { return e.cause }

func (e *exitError) Error() string {
	if e.cause == nil {
		return fmt.Sprintf("exit status %d", e.code)
	}
	return e.cause.Error()
}

// Exit returns an error that ends the tool with code, silently if cause is nil. It is for commands only.
func Exit(code int, cause error) error { return &exitError{code, cause} }

// Pending marks an error as "work is left for another run". It is silent if cause is nil.
func Pending(cause error) error { return Exit(ExitPending, cause) }

// LeftPending reports whether a tool that has ended left work for another run.
func LeftPending(tool *os.ProcessState) bool { return tool.ExitCode() == ExitPending || !tool.Exited() }

// Usagef returns an error of wrong usage.
func Usagef(format string, args ...any) error {
	return Exit(ExitUsage, fmt.Errorf(format, args...))
}

// remedy is the "what to do" for faults of the machine, which any write can meet.
func remedy(err error) string {
	switch {
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return "; free some space and run the same command again"
	case errors.Is(err, syscall.EMFILE):
		return "; raise `ulimit -n` and run the same command again"
	}
	return ""
}
