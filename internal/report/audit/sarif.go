package audit

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/base/weburl"
)

type object = map[string]any

var (
	sarifLevels = map[string]string{Error: "error", Warning: "warning", Notice: "note"}

	// sarifText keeps a text from being read as a link or a placeholder.
	sarifText = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")
)

// mostResults is what GitHub accepts in one run.
const mostResults = 25_000

// sarif writes SARIF 2.1.0, with one run for all crawls, and the worst results first.
type sarif struct {
	findingsOnly
	out        *bufio.Writer
	results    map[string][]string // by severity
	found      int
	unseen     []object
	unfinished bool
}

func beginSARIF(out *bufio.Writer) format {
	var rules []object
	for _, c := range All {
		rules = append(rules, object{
			"id": c.ID, "shortDescription": object{"text": c.Title}, "fullDescription": object{"text": c.Rule}, "help": object{"text": c.Advice},
			"defaultConfiguration": object{"level": sarifLevels[c.Severity]},
		})
	}
	write(out, `{"$schema":"https://json.schemastore.org/sarif-2.1.0.json","version":"2.1.0","runs":[{"tool":`,
		toJSON(object{"driver": object{"name": "pipecrawl", "version": cli.Version, "rules": rules}}), `,"results":[`)
	return &sarif{out: out, results: map[string][]string{}, unseen: []object{}}
}

func (s *sarif) finding(f *Finding) {
	if s.found++; len(s.results[f.Severity]) == mostResults {
		return
	}
	// GitHub rejects an upload in which a location has another scheme than the checkout's.
	file := url.URL{Path: cmp.Or(f.File, weburl.Host(f.URL)+weburl.Target(weburl.Mask(f.URL)))}
	uri := strings.ReplaceAll(file.EscapedPath(), ":", "%3A")
	if path.IsAbs(f.File) {
		uri = "file://" + uri
	}
	place := object{"artifactLocation": object{"uri": uri}}
	if f.Line != 0 {
		place["region"] = object{"startLine": f.Line}
	}
	s.results[f.Severity] = append(s.results[f.Severity], toJSON(object{
		"ruleId": f.Check, "level": sarifLevels[f.Severity], "message": object{"text": sarifText.Replace(plain(f.problem()))},
		"locations":           []object{{"physicalLocation": place}},
		"partialFingerprints": object{"finding/v1": fmt.Sprintf("%.16x", sha256.Sum256([]byte(f.Check+" "+f.URL+" "+f.Target)))},
		"properties":          object{"url": f.URL, "target": f.Target, "rounds": f.Rounds},
	}))
}

func (s *sarif) endSite(a *Audit) {
	s.unfinished = s.unfinished || !a.crawl.Ended() || a.Unjudged() != ""
	for _, sentence := range a.Unseen() {
		s.note(a.crawl.Site() + ": " + sentence)
	}
}

func (s *sarif) note(text string) {
	s.unseen = append(s.unseen, object{"level": "note", "message": object{"text": sarifText.Replace(text)}})
}

func (s *sarif) end() {
	all := slices.Concat(s.results[Error], s.results[Warning], s.results[Notice])
	write(s.out, "\n", strings.Join(all[:min(len(all), mostResults)], ",\n"))
	if s.found > mostResults {
		s.note(fmt.Sprintf("these are the worst %d of %d findings", mostResults, s.found))
	}
	write(s.out, "\n", `],"invocations":[`, toJSON(object{"executionSuccessful": !s.unfinished, "toolExecutionNotifications": s.unseen}), "]}]}\n")
}
