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

// Nginx is a real nginx on loopback.
type Nginx struct {
	URL string
	dir string
	cmd *exec.Cmd
}

const nginxConfig = `daemon off; master_process off; pid nginx.pid; error_log error.log;
events { worker_connections 1024; }
http {
	types { text/html html htm; application/pdf pdf; text/plain txt; text/css css; text/javascript js; image/png png; image/svg+xml svg; }
	default_type application/octet-stream;
	log_format plain escape=none '$msec $status $request_uri';
	access_log access.log plain;
	sendfile on; keepalive_requests 100000;
	client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
	%s
	server { listen %s; root "%s"; }
}`

// StartNginx serves the files under root, with further directives for the
// http block. It keeps its own files in dir.
func StartNginx(dir, root, directives string) (*Nginx, error) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	address := free.Addr().String()
	config := fmt.Appendf(nil, nginxConfig, directives, address, root)
	if err := errors.Join(free.Close(), os.WriteFile(filepath.Join(dir, "nginx.conf"), config, 0o666)); err != nil {
		return nil, err
	}
	n := &Nginx{URL: "http://" + address, dir: dir, cmd: exec.Command("nginx", "-p", dir, "-e", "error.log", "-c", "nginx.conf")}
	n.cmd.Stderr = os.Stderr
	if err := n.cmd.Start(); err != nil {
		return nil, err
	}
	for range 1000 {
		if conn, err := net.Dial("tcp", address); err == nil {
			return n, conn.Close()
		}
		time.Sleep(10 * time.Millisecond)
	}
	n.Close()
	return nil, errors.New("nginx does not answer")
}

// Close stops the server.
func (n *Nginx) Close() {
	_ = n.cmd.Process.Signal(syscall.SIGTERM)
	_ = n.cmd.Wait()
}

// An Answer is one line of nginx's access log.
type Answer struct {
	At     time.Time
	Status int
	Target string
}

// Answers returns what was answered since the last call.
func (n *Nginx) Answers() ([]Answer, error) {
	log := filepath.Join(n.dir, "access.log")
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
