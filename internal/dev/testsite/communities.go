package testsite

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
)

// The size of each site of Communities: a home page, and articles that link out.
const (
	CommunityArticles   = 12
	CommunityReferences = CommunityArticles * communityLinks

	communityLinks = 10
)

// A Member is a site of one of the Communities.
type Member struct {
	Host      string
	Community string
	Site      http.Handler
}

var (
	everyonesDomains = strings.Fields("video encyclopedia social photos maps news shop forum")
	communities      = []struct{ name, sites, domains string }{
		{"gardening", "allotment-diary fern-society rose-growers wild-meadow",
			"seedbank flora compost-lab bulb-traders pollinators soil-survey garden-tools herbarium frost-watch orchard-trust"},
		{"cycling", "alpine-passes city-cyclist gravel-notes velo-club",
			"route-planner frame-builders gear-ratios race-results tyre-tests bike-law wheel-works touring-maps saddle-fit velodrome"},
		{"astronomy", "backyard-sky comet-watch dark-site lunar-log",
			"star-atlas mirror-makers ephemeris meteor-counts clear-skies eyepieces variable-stars space-agency eclipse-maps sunspots"},
	}
)

// Communities returns twelve sites in three communities. Half of each site's
// links go to domains that all twelve share. Of the rest, one in ten goes to
// any community's domains, and the others go to those of its own. No site links
// to another, so only their outbound links show which belong together.
func Communities() []Member {
	var members []Member
	for _, c := range communities {
		for site := range strings.FieldsSeq(c.sites) {
			random := rand.New(rand.NewPCG(7, uint64(len(members))))
			members = append(members, Member{site + ".example", c.name, communitySite(site, c.domains, random)})
		}
	}
	return members
}

func communitySite(name, domains string, random *rand.Rand) http.Handler {
	pages := map[string][]string{}
	for article := range CommunityArticles {
		path := "/articles/" + strconv.Itoa(article+1)
		pages["/"] = append(pages["/"], path)
		for link := range communityLinks {
			choice := strings.Fields(domains)
			if link%2 == 0 {
				choice = everyonesDomains
			} else if random.IntN(10) == 0 {
				choice = strings.Fields(communities[random.IntN(len(communities))].domains)
			}
			pages[path] = append(pages[path], fmt.Sprintf("http://%s.example/%s/%d/%d", choice[random.IntN(len(choice))], name, article, link))
		}
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if links, found := pages[r.URL.Path]; found {
			WritePage(w, name+r.URL.Path, links...)
		} else {
			http.NotFound(w, r)
		}
	})
}
