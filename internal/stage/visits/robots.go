package visits

import (
	"regexp"
	"strings"
)

// The purposes of robots.
const (
	Search = "search"
	AI     = "AI"
	SEO    = "SEO"
)

// Own is the name of this program's requests, unless it was given another User-Agent.
const Own = "pipecrawl"

// robots are the main ones, as they spell their names. Of two that an agent names, the earlier counts.
var robots = []struct{ purpose, names string }{
	{AI, `GPTBot OAI-SearchBot ChatGPT-User ClaudeBot Claude-SearchBot Claude-User anthropic-ai PerplexityBot Perplexity-User CCBot Bytespider
		Amazonbot meta-externalagent meta-externalfetcher FacebookBot Google-CloudVertexBot GoogleOther DuckAssistBot MistralAI-User cohere-ai
		Diffbot YouBot Timpibot ImagesiftBot omgili AI2Bot`},
	{SEO, `AhrefsBot AhrefsSiteAudit SemrushBot MJ12bot DotBot rogerbot BLEXBot DataForSeoBot Barkrowler serpstatbot SISTRIX Seekport`},
	{"", Own + ` AdsBot-Google Mediapartners-Google Google-InspectionTool Storebot-Google facebookexternalhit TelegramBot Twitterbot LinkedInBot Slackbot
		Discordbot WhatsApp Pinterestbot archive.org_bot ia_archiver UptimeRobot Pingdom HeadlessChrome Chrome-Lighthouse`},
	{Search, `Applebot Googlebot bingbot DuckDuckBot YandexBot Baiduspider PetalBot SeznamBot Qwantbot MojeekBot Slurp Sogou Yeti coccocbot`},
}

// Purpose returns Search, AI or SEO for a robot of the table, and else "".
func Purpose(robot string) string { return purposes[robot] }

var purposes = func() map[string]string {
	all := map[string]string{}
	for _, row := range robots {
		for name := range strings.FieldsSeq(row.names) {
			all[name] = row.purpose
		}
	}
	return all
}()

// longestAgent is how much of a User-Agent is read.
const longestAgent = 500

var (
	// botWord matches a word such as ExampleBot. Cubot makes telephones.
	botWord = regexp.MustCompile(`(?i)[a-z0-9_.-]*(bot|crawler|spider|scraper|fetcher|archiver)[a-z0-9_-]*`)
	webURL  = regexp.MustCompile(`(?i)https?://[^\s;)]*|\S+@\S+|cubot`)
	// claimed matches the name that follows a browser's, as in "Mozilla/5.0 (compatible; Name/1.0; +https://…)".
	claimed   = regexp.MustCompile(`compatible; ?([A-Za-z][\w-]*)`)
	firstWord = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_-]*`)
	isBrowser = regexp.MustCompile(`^(Mozilla|Opera|Lynx|w3m|Links|ELinks|Dillo|NetSurf|Dalvik|Safari|MobileSafari|UCWEB)\b`).MatchString
)

// robotName returns the name that a robot gives itself, or "" for a browser.
// Outside the table, that is a word such as "bot", a name beside a URL, or the name of a program that is no browser.
func robotName(agent string) (name string) {
	agent = agent[:min(len(agent), longestAgent)]
	lower := strings.ToLower(agent)
	for _, row := range robots {
		for name := range strings.FieldsSeq(row.names) {
			if strings.Contains(lower, strings.ToLower(name)) {
				return name
			}
		}
	}
	words := webURL.ReplaceAllString(agent, "")
	claim := claimed.FindStringSubmatch(words)
	switch name = strings.Trim(botWord.FindString(words), "._-"); {
	case name != "":
		name = name[strings.LastIndexByte(name, '.')+1:] // what stands before may be an address
	case claim != nil && claim[1] != "MSIE" && claim[1] != "Konqueror":
		name = claim[1]
	case !isBrowser(agent):
		name = firstWord.FindString(agent)
	}
	const longestName = 40
	return name[:min(len(name), longestName)]
}
