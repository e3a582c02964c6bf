package main

import (
	"io"
	"os"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"pipecrawl/internal/base/cli"
)

// handoverFile is the descriptor on which a script passes its arguments, and gets the lock back.
const handoverFile = 9

// A handover is a script that has become this process, to be started again once its directory is locked.
type handover struct {
	script []string // the interpreter and the file
	words  *os.File
}

// takeOver returns the environment of the script itself: its name, help and arguments.
func takeOver(env cli.Env, name, usage string) (cli.Env, handover, error) {
	if len(env.Args) != 2 {
		return env, handover{}, cli.Usagef("this is a step of %s; see %[1]s --help", name)
	}
	h := handover{env.Args, os.NewFile(handoverFile, "the script's arguments")}
	text, err := io.ReadAll(h.words)
	words := strings.Split(string(text), "\x00")
	env = env.As(name, usage)
	env.Args = words[:len(words)-1]
	return env, h, err
}

// back becomes the script again, with the lock, new arguments and one more variable.
func (h handover) back(lock *os.File, args []string, variable string) error {
	defer runtime.KeepAlive(h.words) // the collector would close them
	defer runtime.KeepAlive(lock)
	if err := unix.Dup2(int(lock.Fd()), handoverFile); err != nil {
		return err
	}
	return unix.Exec(h.script[0], slices.Concat(h.script, args), append(os.Environ(), variable))
}

var reportTool = cli.Path("report")
