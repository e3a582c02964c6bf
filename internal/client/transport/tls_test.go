package transport

import (
	"context"
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"pipecrawl/internal/dev/testsite"
)

var testKey = sync.OnceValue(func() *rsa.PrivateKey {
	key, _ := rsa.GenerateKey(rand.Reader, 2048) // it fails only for a short length
	return key
})

// issue makes a certificate for 127.0.0.1 and site.test, an authority's if it has a name. Without a parent it is a root.
func issue(t *testing.T, name string, parent *x509.Certificate, issuerURLs ...string) (*x509.Certificate, *tls.Config) {
	t.Helper()
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
		IsCA: name != "", BasicConstraintsValid: true, IssuingCertificateURL: issuerURLs,
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, DNSNames: []string{"site.test"},
	}
	if parent == nil {
		parent = template
	}
	der, err := x509.CreateCertificate(rand.Reader, template, parent, testKey().Public(), testKey())
	if err != nil {
		t.Fatal(err)
	}
	cert, err := x509.ParseCertificate(der)
	if err != nil {
		t.Fatal(err)
	}
	return cert, &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: testKey()}}}
}

func writePEM(t *testing.T, kind string, der []byte) string {
	path := filepath.Join(t.TempDir(), "file.pem")
	if err := os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func serveTLS(t *testing.T, config *tls.Config) string {
	site := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok") }))
	site.TLS, site.Config.ErrorLog = config, log.New(io.Discard, "", 0)
	site.StartTLS()
	t.Cleanup(site.Close)
	return site.URL + "/"
}

func bundle(t *testing.T, cert *x509.Certificate) string {
	set, signedData := asn1.RawValue{Tag: asn1.TagSet, IsCompound: true}, asn1.ObjectIdentifier{1, 2, 840, 113549, 1, 7, 2}
	content := []any{1, set, []any{signedData}, asn1.RawValue{Class: asn1.ClassContextSpecific, IsCompound: true, Bytes: cert.Raw}, set}
	der, err := asn1.Marshal(struct {
		Type    asn1.ObjectIdentifier
		Content []any `asn1:"explicit,tag:0"`
	}{signedData, content})
	if err != nil {
		t.Fatal(err)
	}
	return string(der)
}

func TestMissingIntermediate(t *testing.T) {
	files, mux := testsite.Pages{}, http.NewServeMux()
	mux.Handle("/", files)
	mux.Handle("/moved", http.RedirectHandler("/upper", http.StatusFound))
	mux.Handle("/loop", http.RedirectHandler("/loop", http.StatusFound))
	mux.HandleFunc("/busy", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) })
	ca := testsite.Serve(t, mux)
	root, _ := issue(t, "root", nil)
	upper, _ := issue(t, "upper", root)
	lower, _ := issue(t, "lower", upper, ca.URL+"/upper.p7c")
	unknown, _ := issue(t, "unknown", nil)
	files["/upper"], files["/upper.p7c"], files["/unknown"] = string(upper.Raw), bundle(t, upper), string(unknown.Raw)
	files["/lower"] = string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lower.Raw}))
	trusting := Options{CACert: writePEM(t, "CERTIFICATE", root.Raw)}

	for _, c := range []struct {
		parent     *x509.Certificate
		path, want string
		requests   int // for two pages
	}{
		{upper, "/upper", "200 ok", 1},
		{upper, "/moved", "200 ok", 2},
		{lower, "/lower", "200 ok", 2},
		{unknown, "/unknown", "tls", 1},
		{upper, "/absent", "tls", 1},
		{upper, "/loop", "tls", 1},
		{upper, "/busy", "tls", 2},
	} {
		_, config := issue(t, "", c.parent, ca.URL+c.path)
		url, tr, before := serveTLS(t, config), open(t, trusting), ca.Requests()
		for range 2 {
			if got := outcome(t, tr, Request{URL: url, Header: http.Header{"X-Key": {"secret"}}}); got != c.want {
				t.Errorf("%s: got %s, want %s", c.path, got, c.want)
			}
		}
		if got := ca.Requests() - before; got != c.requests {
			t.Errorf("%s: %d requests to the authority, want %d", c.path, got, c.requests)
		}
	}
	for _, r := range ca.Log() {
		if r.Header.Get("X-Key") != "" {
			t.Errorf("%s got the site's secret", r.Target)
		}
	}

	t.Run("a public site may not name a private address", func(t *testing.T) {
		_, config := issue(t, "", upper, ca.URL+"/upper")
		site, before := strings.Trim(serveTLS(t, config), "htps:/"), ca.Requests()
		public := trusting
		public.Dial = func(ctx context.Context, address string, admit func(netip.Addr) error) (net.Conn, error) {
			if address == "site.test:443" {
				_ = admit(netip.MustParseAddr("203.0.113.1"))
				return new(net.Dialer).DialContext(ctx, "tcp", site)
			}
			return dial(ctx, address, admit)
		}
		if expect(t, open(t, public), "https://site.test/", "tls"); ca.Requests() != before {
			t.Error("the private address was asked")
		}
	})
	t.Run("a completed chain is still checked", func(t *testing.T) {
		_, good := issue(t, "", upper, ca.URL+"/upper")
		_, bad := issue(t, "", unknown)
		var current atomic.Pointer[tls.Config]
		current.Store(good)
		url := serveTLS(t, &tls.Config{GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) {
			config := current.Load().Clone()
			config.SessionTicketsDisabled = true
			return config, nil
		}})
		tr := open(t, trusting)
		expect(t, tr, url, "200 ok")
		current.Store(bad)
		tr.closeIdle()
		expect(t, tr, url, "tls")
	})
}

func TestOnlyRSAKeyExchange(t *testing.T) {
	cert, config := issue(t, "own", nil)
	config.MaxVersion, config.CipherSuites = tls.VersionTLS12, []uint16{tls.TLS_RSA_WITH_AES_128_GCM_SHA256}
	expect(t, open(t, Options{CACert: writePEM(t, "CERTIFICATE", cert.Raw)}), serveTLS(t, config), "200 ok")
}
