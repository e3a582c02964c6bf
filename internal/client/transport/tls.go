package transport

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/asn1"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
)

const (
	maxIssuerRequests = 4 // for one chain, redirects included
	maxIssuerBytes    = 64 << 10
)

// cipherSuites adds to Go's those with RSA key exchange, which browsers still offer.
func cipherSuites() []uint16 {
	ids := []uint16{
		tls.TLS_RSA_WITH_AES_128_GCM_SHA256, tls.TLS_RSA_WITH_AES_256_GCM_SHA384,
		tls.TLS_RSA_WITH_AES_128_CBC_SHA, tls.TLS_RSA_WITH_AES_256_CBC_SHA,
	}
	for _, suite := range tls.CipherSuites() {
		ids = append(ids, suite.ID)
	}
	return ids
}

func (t *Transport) tlsConfig(hostname string, intermediates []*x509.Certificate) *tls.Config {
	config := &tls.Config{
		RootCAs: t.roots, InsecureSkipVerify: t.opts.Insecure, ClientSessionCache: tls.NewLRUClientSessionCache(0),
		CipherSuites: cipherSuites(), Renegotiation: tls.RenegotiateFreelyAsClient,
	}
	if len(intermediates) > 0 {
		config.InsecureSkipVerify = true // crypto/tls takes no further intermediates, so its check is made here
		config.VerifyConnection = func(state tls.ConnectionState) error {
			// The state names a proxy as well as a host, but never an IP address.
			return t.verify(cmp.Or(state.ServerName, hostname), slices.Concat(state.PeerCertificates, intermediates))
		}
	}
	return config
}

// verify checks the first certificate against the trusted roots, by way of the others.
func (t *Transport) verify(hostname string, certs []*x509.Certificate) error {
	opts := x509.VerifyOptions{DNSName: hostname, Roots: t.roots, Intermediates: x509.NewCertPool()}
	for _, cert := range certs[1:] {
		opts.Intermediates.AddCert(cert)
	}
	if _, err := certs[0].Verify(opts); err != nil {
		return &tls.CertificateVerificationError{UnverifiedCertificates: certs, Err: err}
	}
	return nil
}

// unknownIssuer returns the certificates of a host if all that is wrong is that they lead to no trusted root.
func unknownIssuer(err error) []*x509.Certificate {
	if bad, ok := errors.AsType[*tls.CertificateVerificationError](err); ok && errors.As(bad.Err, new(x509.UnknownAuthorityError)) {
		return bad.UnverifiedCertificates
	}
	return nil
}

// fetchIssuers requests the certificates that a host's own name as their issuers, as browsers
// do. It returns none if they lead to no trusted root, and an error if a later try may do better.
func (t *Transport) fetchIssuers(ctx context.Context, req *Request, sent []*x509.Certificate) ([]*x509.Certificate, error) {
	certs, asked := slices.Clone(sent), 0
	for i := 0; i < len(certs); i++ {
		if slices.ContainsFunc(certs, func(c *x509.Certificate) bool { return bytes.Equal(c.RawSubject, certs[i].RawIssuer) }) {
			continue
		}
		for urls := certs[i].IssuingCertificateURL; len(urls) > 0 && asked < maxIssuerRequests; urls = urls[1:] {
			url, err := weburl.Parse(urls[0])
			if err != nil || !strings.HasPrefix(url, "http:") { // https could need a certificate in turn
				continue
			}
			asked++
			answer, err := t.issuerAt(ctx, url, req)
			if err != nil {
				return nil, err
			} else if answer.location != "" {
				urls = slices.Concat(urls[:1], []string{answer.location}, urls[1:])
			}
			certs = append(certs, answer.certs...)
			if t.verify(weburl.Hostname(req.URL), certs) == nil {
				return certs[len(sent):], nil
			}
		}
	}
	return nil, nil
}

type issuerAnswer struct {
	certs    []*x509.Certificate
	location string
}

// issuerAt remembers answers, and shares a request among those who wait, since many hosts name one issuer.
func (t *Transport) issuerAt(ctx context.Context, url string, req *Request) (issuerAnswer, error) {
	key := fmt.Sprint(t.onPrivateSite(ctx, req.URL), url)
	answer, err, _ := t.issuerRequests.Do(key, func() (any, error) {
		t.mu.Lock()
		answer, known := t.issuers[key]
		t.mu.Unlock()
		if known {
			return answer, nil
		}
		answer, err := t.requestIssuer(ctx, Request{Method: http.MethodGet, URL: url, From: req.URL, Header: http.Header{"User-Agent": req.Header["User-Agent"]}})
		if err != nil {
			detail := fmt.Sprintf("%s sends no intermediate certificate, and %s gives none now: %v", weburl.Host(req.URL), url, err)
			return answer, &Error{Word: record.ErrorTLS, Detail: detail, Unconnected: true}
		}
		t.mu.Lock()
		defer t.mu.Unlock()
		if len(t.issuers) >= maxOddHosts {
			clear(t.issuers)
		}
		t.issuers[key] = answer
		return answer, nil
	})
	return answer.(issuerAnswer), err
}

// requestIssuer takes a lasting failure for an answer without certificates.
func (t *Transport) requestIssuer(ctx context.Context, req Request) (issuerAnswer, error) {
	resp, err := t.overNetwork(ctx, req)
	if failure, ok := errors.AsType[*Error](err); ok && failure.Final {
		return issuerAnswer{}, nil
	} else if err != nil {
		return issuerAnswer{}, err
	}
	defer resp.Body.Close()
	if resp.Status >= http.StatusInternalServerError || resp.Status == http.StatusTooManyRequests {
		return issuerAnswer{}, fmt.Errorf("it answered %d", resp.Status)
	}
	data, err := io.ReadAll(io.LimitReader(resp.Body, maxIssuerBytes))
	return issuerAnswer{parseIssuers(data), resp.Location}, err
}

// parseIssuers reads a certificate, or a PKCS #7 bundle of them (RFC 5280, 4.2.2.1), in DER or PEM.
func parseIssuers(data []byte) []*x509.Certificate {
	if block, _ := pem.Decode(data); block != nil {
		data = block.Bytes
	}
	var bundle struct {
		Type    asn1.ObjectIdentifier
		Content struct{ Version, Digests, Content, Certificates asn1.RawValue } `asn1:"explicit,tag:0"`
	}
	if _, err := asn1.Unmarshal(data, &bundle); err == nil {
		data = bundle.Content.Certificates.Bytes
	}
	certs, _ := x509.ParseCertificates(data) // what is no certificate completes no chain
	return certs
}

func readRoots(path string) (*x509.CertPool, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		return nil, err
	}
	if !roots.AppendCertsFromPEM(text) {
		return nil, fmt.Errorf("%s holds no certificate in PEM format", path)
	}
	return roots, nil
}
