package htmldoc

import (
	"regexp"
	"slices"
	"strings"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/page/same"
)

// DescribeTarget gives the answer of an outbound link the few facts that the start of its body shows.
func DescribeTarget(target *record.Record, start []byte) {
	p := parsers.Get().(*Parser)
	defer parsers.Put(p)
	doc := p.Parse(&record.Record{URL: target.URL, Status: target.Status, Type: target.Type, Body: start})
	base := weburl.NewBase(target.URL, nil)
	var menu []string
	for i := range doc.Links {
		link := &doc.Links[i]
		url, err := base.Resolve(link.Href)
		if isOwn := err == nil && weburl.Site(url) == weburl.Site(target.URL); isOwn && link.Kind == record.KindA && weburl.Target(url) != "/" {
			menu = append(menu, weburl.Target(url)+" "+doc.Anchor(link))
		}
	}
	f := &doc.Facts
	target.Title, target.Description, target.Lang, target.H1 = strings.Clone(f.Title), strings.Clone(f.Description), strings.Clone(f.Lang), strings.Clone(f.H1)
	target.Words, target.Passages, target.Menu = f.Words, f.Passages, same.Menu(slices.Compact(menu))
	target.Parked = f.Words < mostParkedWords && (parkingMarkup.Match(start) || isForSale(target, string(p.visible.spaced())))
}

// mostParkedWords is more main text than a parking page has. An article about such pages has more.
const mostParkedWords = 400

var (
	// parkingMarkup matches what parking services put into their pages, some of which have no text.
	parkingMarkup = regexp.MustCompile(`<html[^>]* data-adblockkey=|window\.park *= *"|window\.LANDER_SYSTEM|location\.href *= *"/lander["?]|` +
		`src="[^"]*//[\w.]*(sedoparking\.com|parkingcrew\.net|parklogic\.com)/`)
	// An offer speaks of "this domain", or of the host by its name, which isForSale replaces by those words.
	offer = regexp.MustCompile(`(this|the) (web ?site|domain)( name)?( \(?this domain\)?)? (is|may be|might be) (now |currently )?(for sale|available for (sale|purchase)|parked)|` +
		`this domain( name)? (has )?expired|(buy|purchase) this domain|parked free|` +
		`diese domain (kaufen|steht zum verkauf|kann gekauft werden|ist geparkt)|this domain steht zum verkauf|ce (nom de )?domaine est (à|en) vendre|este dominio está (a la|en) venta`)
)

// isForSale wants the offer in the title or the heading, or on a page with little else.
func isForSale(page *record.Record, text string) bool {
	says := func(text string) bool {
		text = strings.ToLower(strings.Join(strings.Fields(text), " "))
		text = strings.NewReplacer("www."+weburl.Domain(page.URL), "this domain", weburl.Domain(page.URL), "this domain").Replace(text)
		return offer.MatchString(text)
	}
	hasMenu := len(page.Menu) > 0 && len(strings.Fields(text)) > 60
	namesHost := strings.Contains(strings.ToLower(page.Title+" "+page.H1), weburl.Domain(page.URL))
	return (namesHost || !hasMenu) && says(page.Title+" "+text)
}
