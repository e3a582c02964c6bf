package cli

import (
	"errors"
	"fmt"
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

// Exit returns an error that ends the tool with code, silently if cause is nil.
func Exit(code int, cause error) error { return &exitError{code, cause} }

// Usagef returns an error that ends the tool with exit 2.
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
