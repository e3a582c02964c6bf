package testsite

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

const caddyConfig = `{
	admin off
	auto_https off
	log {
		level ERROR
	}
}
http://%s {
	bind 127.0.0.1
	root * "%s"
	file_server
	%s
}
`

// StartCaddy is StartNginx for Caddy. It has no log for Answers.
func StartCaddy(dir, root, directives string) (*FileServer, error) {
	cmd := exec.Command("caddy", "run", "--adapter", "caddyfile", "--config", filepath.Join(dir, configFile))
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "XDG_CONFIG_HOME="+dir, "XDG_DATA_HOME="+dir)
	return startFileServer(dir, cmd, func(address string) string { return fmt.Sprintf(caddyConfig, address, root, directives) })
}
