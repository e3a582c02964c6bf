package many

import (
	"maps"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"pipecrawl/internal/base/record"
)

func TestGroup(t *testing.T) {
	const file = `example.test
http://WWW.Example.test:80/docs
{"url":"https://blog.example.test/"}
example.test:8443
bücher.test
http://[::1]:81/
http://report.html/
http://-rf.test/
{"url":"ftp://example.test/"}
`
	for wide, want := range map[bool]map[string]int{
		false: {"example.test": 2, "blog.example.test": 1},
		true:  {"example.test": 3},
	} {
		maps.Copy(want, map[string]int{"example.test:8443": 1, "xn--bcher-kva.test": 1, "%5B::1%5D:81": 1, "%72eport.html": 1, "%2Drf.test": 1})
		var skipped []string
		starts, err := readStarts(record.Open(nil, strings.NewReader(file), func(err error) { skipped = append(skipped, err.Error()) }))
		if err != nil || len(skipped) != 1 || !strings.HasPrefix(skipped[0], "stdin:9:") {
			t.Fatalf("error %v, skipped %q", err, skipped)
		}
		got := map[string]int{}
		for _, s := range group(starts, func(string) bool { return wide }) {
			got[s.name] = len(s.starts)
		}
		if !maps.Equal(got, want) {
			t.Errorf("with subdomains %v: %v, want %v", wide, got, want)
		}
	}
}

func TestDirNamesAreSafeAndDistinct(t *testing.T) {
	safe := regexp.MustCompile(`^[a-z0-9%+][a-zA-F0-9%+._:-]{0,199}$`)
	rapid.Check(t, func(t *rapid.T) {
		stem := strings.Repeat("a", rapid.SampledFrom([]int{0, 198, 300}).Draw(t, "stem"))
		ending := rapid.StringOfN(rapid.RuneFrom([]rune(`2eE%+.-/ '"$\é`)), 0, 3, -1)
		a, b := stem+ending.Draw(t, "a"), stem+ending.Draw(t, "b")
		if !safe.MatchString(dirName(a)) || a != b && dirName(a) == dirName(b) {
			t.Fatalf("%q is %q and %q is %q", a, dirName(a), b, dirName(b))
		}
	})
}
