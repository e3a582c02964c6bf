package weburl_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
)

const (
	site     = "https://example.co.uk"
	external = "external"
)

func scopeOf(t *testing.T, flags *pflag.FlagSet, args string) *weburl.Scope {
	var options weburl.ScopeOptions
	options.Register(flags)
	if err := flags.Parse(strings.Fields(args)); err != nil {
		t.Fatal(err)
	}
	scope, err := options.Scope(cli.Expand)
	if err != nil {
		t.Fatal(err)
	}
	return scope.For(site + "/")
}

func verdict(scope *weburl.Scope, url string) string {
	_, outbound, skip := scope.Classify(url, 2)
	if outbound {
		return external + skip
	}
	return skip
}

func TestClassify(t *testing.T) {
	for _, c := range []struct{ args, url, want string }{
		{"", "http://www.example.co.uk/a", ""},
		{"", "https://blog.example.co.uk/", record.SkipOtherHost},
		{"", site + ":8443/", record.SkipOtherHost},
		{"", "https://other.co.uk/", external},
		{"", "https://notexample.co.uk/", external},
		{"", site + ".other.test/", external},
		{"--subdomains", "https://a.blog.example.co.uk/", ""},
		{"--subdomains", "https://blog.example.co.uk:8443/", record.SkipOtherHost},
		{"--subdomains --site me.github.io", "https://you.github.io/", external},
		{"--subdomains --site github.io", "https://you.github.io/", external},
		{"--site http://127.0.0.1:81", "http://127.0.0.1:82/", record.SkipOtherHost},
		{"--site http://127.0.0.1:81", "http://127.0.0.2:81/", external},
		{"--site a.test --site https://me:pw@b.test/x", "http://b.test/", ""},
		{"--site a.test", site + "/", external},
		{"--include /docs/ --include a{1,2}$", site + "/aa", ""},
		{"--include /docs/", site + "/blog/", record.SkipExcluded},
		{"--include /docs/ --exclude old", site + "/docs/old", record.SkipExcluded},
		{"--exclude utm", site + "/a?utm_source=b", ""},
		{"--exclude .", "https://other.test/", external},
		{"--max-depth 2", site + "/", ""},
		{"--max-depth 1", site + "/", record.SkipDepth},
		{"--max-depth 0 --exclude .", site + "/", record.SkipExcluded},
	} {
		if got := verdict(scopeOf(t, new(pflag.FlagSet), c.args), c.url); got != c.want {
			t.Errorf("%s with %q: got %q, want %q", c.url, c.args, got, c.want)
		}
	}
}

func TestSitesComeFromAFileThroughTheClientsFlag(t *testing.T) {
	file := filepath.Join(t.TempDir(), "sites")
	if err := os.WriteFile(file, []byte("a.test\r\n# more\r\nB.test\r\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	flags := new(pflag.FlagSet)
	flags.StringArray("site", nil, "")
	scope := scopeOf(t, flags, "--site @"+file)
	if verdict(scope, "http://b.test/") != "" || verdict(scope, site+"/") != external {
		t.Error("the sites are not those in the file")
	}
}

func TestParameters(t *testing.T) {
	for _, c := range []struct{ args, url, want string }{
		{"", "/a?PHPSESSID=1", "/a"},
		{"", "/a?z=1&utm_source=x&UTM_Medium=y&a=%2F&&fbclid&gclid=2", "/a?z=1&a=%2F&"},
		{"", "/a;v=1;jsessionid=F00.n1/b;JSESSIONID=2?c=;jsessionid=3", "/a;v=1/b?c=;jsessionid=3"},
		{"", "/a/..;jsessionid=1", "/"},
		{"", "/utm_a?sid=1&my_utm_a=2&b=gclid", "/utm_a?sid=1&my_utm_a=2&b=gclid"},
		{"", "/a;?", "/a;?"},
		{"--strip-param sid --strip-param f[*", "/a?sid=1&side=2&f%5B0%5D=3&gclid=4", "/a?side=2"},
		{"--keep-params --strip-param sid", "/a?sid=1&gclid=4", "/a?gclid=4"},
		{"--site other.test", "/a;jsessionid=1?utm_source=x", "/a;jsessionid=1?utm_source=x"},
	} {
		if got, _, _ := scopeOf(t, new(pflag.FlagSet), c.args).Classify(site+c.url, 1); got != site+c.want {
			t.Errorf("%s with %q: got %s, want %s", c.url, c.args, got, c.want)
		}
	}
}

func TestGuards(t *testing.T) {
	scope := scopeOf(t, new(pflag.FlagSet), "")
	for want, targets := range map[string][]string{
		record.SkipTrap: {
			"/x/a/a/a/a", "/a/b/a/b/a/b/", "/p/1/p/1/p/1/x.html", "/a/b/c/a/b/c/a/b/c", "/a/b/a/c/a/d/a/e/a", "/a/////b",
			strings.Repeat("/1", 41), "/?q=" + strings.Repeat("x", 3000), "/?" + strings.Repeat("lang=en&", 5),
		},
		"": {
			"/", "/a/a/a", "/a/b/a/b/a", "/2001/01/01/01/01", "/tree/0/1/0/1/0/1/0/1", "/django/django/tree/main/django/core",
			"/node_modules/a/node_modules/b/node_modules/c/node_modules/d", "/wiki/" + strings.Repeat("%E6%9D%B1", 255),
			"/?f=1&f=2&f=3&f=4&f=5&f=6", "/?f=&f=&f=&f=&f=&f=", "/?path=/a/a/a/a/a/a",
		},
	} {
		for _, target := range targets {
			if got := verdict(scope, site+target); got != want {
				t.Errorf("%.80s: got %q, want %q", target, got, want)
			}
		}
	}
}
