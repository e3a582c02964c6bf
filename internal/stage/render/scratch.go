package render

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"

	"pipecrawl/internal/store/durable"
)

//go:embed launcher.js
var launcher string

const scratchPattern = "pipecrawl-render-*"

// cleanerScript waits for the end of its input, which comes however this
// process ends, then kills what the launcher registered and removes its files.
const cleanerScript = `PATH=$PATH:/usr/bin:/bin
read -r _
while read -r pid; do kill -s KILL -- "$pid"; done <"$1/pids"
rm -rf "$1" || { sleep 1; rm -rf "$1"; }`

// A scratch is the directory that holds all of one browser's files, and the
// cleaner that ends that browser. Every browser ends this way, so SIGKILL needs no
// code of its own.
type scratch struct {
	dir     string
	lock    *os.File // tells removeStale that the directory is in use
	cleaner *exec.Cmd
	stdin   io.Closer
}

func newScratch() (*scratch, error) {
	closeInheritedOnExec()
	parent := scratchParent()
	removeStale(parent)
	dir, err := os.MkdirTemp(parent, scratchPattern)
	if err != nil {
		return nil, err
	}
	s := &scratch{dir: dir, cleaner: exec.Command("/bin/sh", "-c", cleanerScript, "render-cleaner", dir)}
	s.cleaner.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // out of reach of a signal to our group
	if s.stdin, err = s.cleaner.StdinPipe(); err == nil {
		err = s.cleaner.Start()
	}
	if err != nil {
		return nil, errors.Join(err, os.Remove(dir))
	}
	if s.lock, err = lockDir(dir); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

// layOut lays the directory out as playwright-go expects a driver's.
func (s *scratch) layOut(p Programs) error {
	about, err := json.Marshal(map[string]string{"version": driverVersion, "cli": p.CLI})
	return errors.Join(err,
		os.WriteFile(filepath.Join(s.dir, "pids"), nil, 0o600),
		os.Symlink(p.Node, filepath.Join(s.dir, "node")),
		os.Mkdir(filepath.Join(s.dir, "package"), 0o700),
		os.WriteFile(filepath.Join(s.dir, "package", "package.json"), []byte("{}"), 0o600), // not a module of whatever lies above
		os.WriteFile(filepath.Join(s.dir, "package", "cli.js"), fmt.Appendf(nil, "const driver = %s;\n%s", about, launcher), 0o600),
	)
}

func (s *scratch) close() {
	_ = s.stdin.Close()
	_ = s.cleaner.Wait() // what it leaves, the next removeStale takes
	_ = s.lock.Close()
}

// scratchParent is the temporary directory, unless that is so long that the
// socket which Chromium makes under it would not fit the system's 104 bytes.
func scratchParent() string {
	if dir, err := filepath.Abs(os.TempDir()); err == nil && len(dir) <= 28 {
		return dir
	}
	return "/tmp"
}

// removeStale removes the directories of runs whose cleaner died with them, as in a reboot.
func removeStale(parent string) {
	used, _ := filepath.Glob(filepath.Join(parent, scratchPattern, "pids"))
	for _, pids := range used {
		if lock, err := lockDir(filepath.Dir(pids)); err == nil {
			_ = os.RemoveAll(filepath.Dir(pids)) // it may be another user's
			_ = lock.Close()
		}
	}
}

func lockDir(dir string) (*os.File, error) {
	return durable.OpenLocked(dir, os.O_RDONLY, durable.TryLock)
}

// closeInheritedOnExec keeps the descriptors that this process inherited,
// such as the crawl directory's lock, from the programs that it starts.
func closeInheritedOnExec() {
	open, _ := os.ReadDir("/dev/fd")
	for _, entry := range open {
		if fd, _ := strconv.Atoi(entry.Name()); fd > 2 {
			syscall.CloseOnExec(fd)
		}
	}
}
