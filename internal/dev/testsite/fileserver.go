package testsite

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const configFile = "main.conf"

// A FileServer is a real nginx or Apache on loopback.
type FileServer struct {
	URL string
	dir string
	cmd *exec.Cmd
}

func startFileServer(dir string, cmd *exec.Cmd, config func(address string) string) (*FileServer, error) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	address := free.Addr().String()
	if err := errors.Join(free.Close(), os.WriteFile(filepath.Join(dir, configFile), []byte(config(address)), 0o666)); err != nil {
		return nil, err
	}
	s := &FileServer{URL: "http://" + address, dir: dir, cmd: cmd}
	cmd.Stderr, cmd.SysProcAttr = os.Stderr, &syscall.SysProcAttr{Setpgid: true} // Apache signals its whole group when it stops
	return s, s.start()
}

func (s *FileServer) start() error {
	if err := s.cmd.Start(); err != nil {
		return err
	}
	for range 3000 {
		if conn, err := net.Dial("tcp", strings.TrimPrefix(s.URL, "http://")); err == nil {
			return conn.Close()
		}
		time.Sleep(10 * time.Millisecond)
	}
	s.Close()
	return fmt.Errorf("%s does not answer", s.cmd.Path)
}

// Restart has the server read its configuration again.
func (s *FileServer) Restart() error {
	s.Close()
	s.cmd = &exec.Cmd{Path: s.cmd.Path, Args: s.cmd.Args, Stderr: s.cmd.Stderr, SysProcAttr: s.cmd.SysProcAttr}
	return s.start()
}

// Close stops the server.
func (s *FileServer) Close() {
	_ = s.cmd.Process.Signal(syscall.SIGTERM)
	_ = s.cmd.Wait()
}

// An Answer is one line of the access log.
type Answer struct {
	At     time.Time
	Status int
	Target string
}

// Answers returns what was answered since the last call.
func (s *FileServer) Answers() ([]Answer, error) {
	log := filepath.Join(s.dir, "access.log")
	text, err := os.ReadFile(log)
	if err != nil {
		return nil, err
	}
	var answers []Answer
	for line := range strings.Lines(string(text)) {
		fields := strings.SplitN(strings.TrimSuffix(line, "\n"), " ", 3)
		if len(fields) < 3 {
			break
		}
		ms, _ := strconv.ParseInt(strings.Replace(fields[0], ".", "", 1), 10, 64)
		status, _ := strconv.Atoi(fields[1])
		answers = append(answers, Answer{time.UnixMilli(ms), status, fields[2]})
	}
	return answers, os.Truncate(log, 0)
}
