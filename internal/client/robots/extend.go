package robots

import (
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Extend returns a robots.txt in which each group ends with the lines that more gives for the rules of its agents.
// The file's own lines stay as they are. One without a group for "*" gets one.
func Extend(text []byte, more func(*Rules) []string) []byte {
	text, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), text) // neither decoder fails
	newline := "\n"
	if strings.Contains(string(text), "\r\n") {
		newline = "\r\n"
	} else if !strings.Contains(string(text), "\n") && strings.Contains(string(text), "\r") {
		newline = "\r"
	}
	lines := strings.SplitAfter(string(text), newline[len(newline)-1:])
	groups := groupsOf(lines)
	if !slices.ContainsFunc(groups, func(g group) bool { return slices.Contains(g.agents, "*") }) {
		groups = append(groups, group{agents: []string{"*"}, end: len(lines) - 1, isNew: true})
	}
	ended := true // the group before has a rule, so that a further User-agent line does not join it
	for _, g := range groups {
		var added []string
		for i := 0; i < len(g.agents) && added == nil; i++ {
			added = more(Parse([]byte(strings.Join(lines, "")), g.agents[i]))
		}
		if added != nil {
			if g.isNew {
				added = slices.Concat([]string{"", "User-agent: *"}, added)
			}
			if g.isNew && !ended {
				added = slices.Insert(added, 0, "Disallow:")
			}
			if last := lines[g.end]; last != "" && !isLineEnd(rune(last[len(last)-1])) {
				lines[g.end] += newline
			}
			lines[g.end] += strings.Join(added, newline) + newline
		}
		ended = g.hasRule || added != nil
	}
	if len(text) == 0 {
		return []byte(strings.TrimPrefix(lines[0], newline))
	}
	return []byte(strings.Join(lines, ""))
}

type group struct {
	agents         []string
	end            int // its last line
	hasRule, isNew bool
}

func groupsOf(lines []string) (all []group) {
	for i, line := range lines {
		line, _, _ = strings.Cut(line, "#")
		key, value := split(strings.TrimSpace(line))
		if key == "useragent" && (len(all) == 0 || all[len(all)-1].hasRule) {
			all = append(all, group{})
		}
		if len(all) == 0 || key == "" || key == "sitemap" {
			continue
		}
		g := &all[len(all)-1]
		if g.end = i; key == "useragent" {
			g.agents = append(g.agents, token(value))
		}
		g.hasRule = g.hasRule || key == "allow" || slices.Contains(disallowKeys, key)
	}
	return all
}
