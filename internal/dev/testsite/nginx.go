package testsite

import (
	"fmt"
	"os/exec"
)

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
	server { listen %s; root "%s"; include server*.conf; }
}`

// StartNginx serves the files under root, with further directives for the
// http block. It keeps its own files in dir, and takes directives for the
// server block from any server*.conf there.
func StartNginx(dir, root, directives string) (*FileServer, error) {
	return startFileServer(dir, exec.Command("nginx", "-p", dir, "-e", "error.log", "-c", configFile), func(address string) string {
		return fmt.Sprintf(nginxConfig, directives, address, root)
	})
}
