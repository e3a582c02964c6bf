package audit

import (
	"bufio"
	"crypto/sha256"
	"fmt"
	"net/url"
	"path"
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

// sarif writes SARIF 2.1.0, with one run for all crawls. The results are streamed.
type sarif struct {
	findingsOnly
	out        *bufio.Writer
	comma      string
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
	return &sarif{out: out, unseen: []object{}}
}

func (s *sarif) finding(f *Finding) {
	place := object{"artifactLocation": object{"uri": weburl.Strict(f.URL)}}
	if file := (url.URL{Path: f.File}); f.File != "" {
		if path.IsAbs(f.File) {
			file.Scheme = "file"
		}
		place["artifactLocation"] = object{"uri": file.String()}
	}
	if f.Line != 0 {
		place["region"] = object{"startLine": f.Line}
	}
	write(s.out, s.comma, "\n", toJSON(object{
		"ruleId": f.Check, "level": sarifLevels[f.Severity], "message": object{"text": sarifText.Replace(plain(f.problem()))},
		"locations":           []object{{"physicalLocation": place}},
		"partialFingerprints": object{"finding/v1": fmt.Sprintf("%.16x", sha256.Sum256([]byte(f.Check+" "+f.URL+" "+f.Target)))},
		"properties":          object{"url": f.URL, "target": f.Target, "rounds": f.Rounds},
	}))
	s.comma = ","
}

func (s *sarif) endSite(a *Audit) {
	s.unfinished = s.unfinished || !a.crawl.Ended()
	for _, sentence := range a.Unseen() {
		s.unseen = append(s.unseen, object{"level": "note", "message": object{"text": sarifText.Replace(a.crawl.Site() + ": " + sentence)}})
	}
}

func (s *sarif) end() {
	write(s.out, "\n", `],"invocations":[`, toJSON(object{"executionSuccessful": !s.unfinished, "toolExecutionNotifications": s.unseen}), "]}]}\n")
}
