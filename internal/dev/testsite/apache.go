package testsite

import (
	"fmt"
	"os/exec"
)

const apacheConfig = `ServerName localhost
Listen %[2]s
PidFile apache.pid
ErrorLog error.log
DefaultRuntimeDir .
LoadModule mpm_event_module /usr/lib/apache2/modules/mod_mpm_event.so
LoadModule authz_core_module /usr/lib/apache2/modules/mod_authz_core.so
LoadModule dir_module /usr/lib/apache2/modules/mod_dir.so
LoadModule mime_module /usr/lib/apache2/modules/mod_mime.so
LoadModule filter_module /usr/lib/apache2/modules/mod_filter.so
LoadModule deflate_module /usr/lib/apache2/modules/mod_deflate.so
LoadModule rewrite_module /usr/lib/apache2/modules/mod_rewrite.so
User nobody
Group nogroup
TypesConfig /dev/null
AddType text/html .html
DirectoryIndex index.html
MaxKeepAliveRequests 0
CustomLog access.log "%%{sec}t.%%{msec_frac}t %%>s %%U%%q"
DocumentRoot "%[3]s"
%[1]s
`

// StartApache is StartNginx for Debian's Apache.
func StartApache(dir, root, directives string) (*FileServer, error) {
	return startFileServer(dir, exec.Command("apache2", "-d", dir, "-f", configFile, "-DFOREGROUND"), func(address string) string {
		return fmt.Sprintf(apacheConfig, directives, address, root)
	})
}
