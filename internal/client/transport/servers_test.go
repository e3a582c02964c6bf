//go:build all

package transport

import (
	"bufio"
	"crypto/x509"
	"fmt"
	"io"
	"net"
	"os/exec"
	"strings"
	"testing"

	"pipecrawl/internal/dev/testsite"
)

func freeAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

func certificateFiles(t *testing.T) (cert, key string) {
	own, _ := issue(t, "own", nil)
	return writePEM(t, "CERTIFICATE", own.Raw), writePEM(t, "RSA PRIVATE KEY", x509.MarshalPKCS1PrivateKey(testKey()))
}

func TestNginxThatDropsRequestsOverHTTP2(t *testing.T) {
	cert, key := certificateFiles(t)
	address := freeAddress(t)
	nginx, err := testsite.StartNginx(t.TempDir(), t.TempDir(), fmt.Sprintf(`server {
		listen %s ssl http2; ssl_certificate %s; ssl_certificate_key %s;
		location = / { return 200 $server_protocol; }
		location / { return 444; } }`, address, cert, key))
	if err != nil {
		t.Fatal(err)
	}
	tr := open(t, Options{CACert: cert})
	expect(t, tr, "https://"+address+"/", "200 HTTP/2.0")
	for range 3 {
		expect(t, tr, "https://"+address+"/dropped", "connect")
	}
	nginx.Close()
	if answers, err := nginx.Answers(); len(answers) != 4 {
		t.Errorf("nginx saw %d requests, want 4: %v", len(answers), err)
	}
}

// Go's server cannot renegotiate. OpenSSL's does when a line of its input is "r".
func TestRenegotiation(t *testing.T) {
	cert, key := certificateFiles(t)
	address := freeAddress(t)
	server := exec.CommandContext(t.Context(), "stdbuf", "-oL", "openssl", "s_server", "-tls1_2", "-state", "-naccept", "1", "-accept", address, "-cert", cert, "-key", key)
	in, _ := server.StdinPipe()
	out, _ := server.StdoutPipe()
	server.Stderr = server.Stdout
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() })
	lines := bufio.NewScanner(out)
	await := func(text string) {
		for lines.Scan() && !strings.Contains(lines.Text(), text) {
		}
	}
	await("ACCEPT")
	go func() {
		await("GET /")
		_, _ = io.WriteString(in, "r\n")
		await("write finished")
		_, _ = io.WriteString(in, "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok")
	}()
	expect(t, open(t, Options{CACert: cert}), "https://"+address+"/", "200 ok")
}
