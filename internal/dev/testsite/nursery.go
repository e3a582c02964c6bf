package testsite

import (
	"fmt"
	"strings"
)

// The pages of Faults.

const nurseryLayout = `<!DOCTYPE html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">%s
<style>body{max-width:42rem;margin:2rem auto;padding:0 1rem;font:17px/1.6 Georgia,serif;color:#243024;background:#fbfaf4}
a{color:#2f6b3a}nav a,footer a{margin-right:1em}footer{margin-top:3rem;border-top:1px solid #ccd;font-size:14px}</style>
<nav><a href="/"><b>Fernhill Nursery</b></a> <a href="/plants/">Plants</a> <a href="/guides/">Guides</a>
<a href="/journal/">Journal</a> <a href="/visit">Visit</a> <a href="/about">About</a></nav>
<main><h1>%s</h1>
%s</main>
<footer><a href="/delivery">Delivery</a> <a href="/gift-cards">Gift cards</a> <a href="/account">Your account</a>
<a href="http://photos.example/fernhill">Photos</a> <a href="http://social.example/fernhill" rel="nofollow">Follow us</a></footer>
</html>
`

var (
	nurseryPlants = []string{
		"Astrantia", "Bleeding heart", "Cowslip", "Foxglove", "Hellebore", "Hosta", "Lady fern", "Lavender",
		"Lungwort", "Meadow rue", "Royal fern", "Sea holly", "Snowdrop", "Sweet pea", "Verbena", "Wood anemone",
	}
	nurseryGuides = []string{"Planting in shade", "Dividing perennials", "Sowing under glass", "Beating the frost"}
	nurseryPosts  = []string{
		"First snowdrops", "Potting on", "The new glasshouse", "Bees in the borage", "A dry June", "Saving seed",
		"Autumn colour", "Lifting dahlias", "Making leaf mould", "The winter border", "Mending the wall", "How we began",
	}
)

// A nursery maps each path to its page.
type nursery map[string]string

func nurseryPages() nursery {
	n := nursery{}
	n.addSingles()
	n.addSection("/plants/", "Plants", nurseryPlants, `<p>Hardy, and grown here from seed or cuttings. More on <a href="http://flora.example/wiki/%s">Flora</a>.`,
		`<li><a href="/plants/blue-poppy">Blue poppy</a></ul><p><a href="/price-list.pdf">Price list (PDF)</a> <a href="/basket">Your basket</a><ul>`)
	n.addSection("/guides/", "Guides", nurseryGuides, `<p>Start small, and <a href="http://weather.example/advice/%s">watch the forecast</a>.`,
		`<li>Raising the <a href="/plants/blue-poppy">Himalayan poppy</a>`)
	n.addJournal()
	return n
}

func (n nursery) add(path, title, body string) {
	n[path] = fmt.Sprintf(nurseryLayout, "<title>"+title+" · Fernhill Nursery</title>", title, body)
}

func (n nursery) addSingles() {
	n.add("/", "Hardy plants for shady places", `<p>A family nursery on a north slope. <a href="/shop">Browse the shop</a>,
see <a href="/offers">this month’s offers</a>, or <a href="/find-us">come and find us</a>.`)
	n.add("/about", "About us", `<p>We belong to the <a href="http://growers.example/members/fernhill">growers’ guild</a>, and give seed to the
<a href="http://seedbank.example/2016/catalogue">seed bank</a>. Landscapers get <a href="/trade">trade prices</a>. <a href="/newsletter">Hear from us</a>.`)
	n.add("/newsletter", "Newsletter", `<p>One letter a season. <a href="/thank-you">Sign me up</a>.`)
	for _, path := range []string{"/visit", "/find-us"} {
		n.add(path, "Visit", `<p>Open from Wednesday to Sunday, ten till four. <a href="http://maps.example/fernhill">See the map</a>.`)
	}
	n.add("/open-day", "Open day", "<p>Tea, cake and a tour of the glasshouse.")
	n.add("/christmas-trees", "Christmas trees", "<p>Pot-grown spruce, from the first of December.")
	n["/delivery"] = fmt.Sprintf(nurseryLayout, "", "Delivery", "<p>We post on Mondays, so that no plant spends a weekend in a box.")
	n["/thank-you"] = fmt.Sprintf(nurseryLayout, `<title>Thank you</title><meta name="robots" content="noindex">`, "Thank you", "<p>You are on the list.")
}

func (n nursery) addSection(path, title string, items []string, itemBody, more string) {
	n.add(path, title, "<ul>"+n.addItems(path, items, itemBody)+more+"</ul>")
}

// addItems adds a page for each item, and returns a list of links to them.
func (n nursery) addItems(path string, items []string, body string) (list string) {
	for _, item := range items {
		slug := strings.ToLower(strings.ReplaceAll(item, " ", "-"))
		n.add(path+slug, item, fmt.Sprintf(body, slug))
		list += fmt.Sprintf("<li><a href=\"%s%s\">%s</a>\n", path, slug, item)
	}
	return list
}

func (n nursery) addJournal() {
	const perPage = 3
	path := "/journal/"
	for first := 0; first < len(nurseryPosts); first += perPage {
		list := n.addItems("/journal/", nurseryPosts[first:first+perPage], `<p>Notes from the potting shed, with <a href="http://photos.example/albums/%s">pictures</a>.`)
		older, link := fmt.Sprint("/journal/page/", first/perPage+2), ""
		if first+perPage < len(nurseryPosts) {
			link = `<a href="` + older + `">Older posts</a>`
		}
		n.add(path, "Journal", "<ul>"+list+"</ul>"+link)
		path = older
	}
}
