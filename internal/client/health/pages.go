package health

import "slices"

// pages are what a check can ask for.
type pages struct {
	Start  Answer    `json:"start,omitzero"`  // the last page that the user named, or else the first that worked
	Recent [2]Answer `json:"recent,omitzero"` // the last two that worked, newest first
	Shell  bool      `json:"shell,omitempty"` // they were like the start page, as all pages of an application are
}

// unchecked are the answers that a run left without records because it had no time for their check.
// Without them, runs that are too short for a check would each begin with the same URLs.
type unchecked struct {
	Cause  Answer            `json:"cause"`
	Kinds  map[string]string `json:"kinds"`  // by URL
	Worked bool              `json:"worked"` // the host has been checked since
}

// HasPage reports whether any page of the origin has worked.
func (o *Origin) HasPage() bool { return o.Start.URL != "" }

// Worked notes a page that is its URL's own.
func (o *Origin) Worked(page Answer, named bool) {
	start := o.Start // in a list of URLs, each page takes its place
	if same := page.URL == o.Start.URL; !o.HasPage() || named && !same || same && page.Kind != "" {
		for i, other := range o.Recent {
			if same && other.Like(o.Start) { // it may well have changed along with the start page
				o.Recent[i] = Answer{}
			}
		}
		o.Start = page
	}
	if page.URL != o.Recent[0].URL && o.Recent[0].URL != "" {
		o.Recent[1] = o.Recent[0]
	}
	o.Recent[0], o.unsaved = page, true
	if page.URL != start.URL && page.Kind != "" {
		o.Shell = page.Like(start) && page.Like(o.Recent[1])
	}
	if !page.Started.Before(o.DownSince) {
		o.recovered()
	}
}

// Weigh sets an answer against what is known, and reports whether it is normal for the site: the first page of
// all, or the start page's body unless other pages are known to differ. A page with far fewer links is odd.
func (o *Origin) Weigh(a *Answer) (normal bool) {
	a.Odd = a.Odd || a.barer(o.Start)
	differ := !o.Shell && slices.ContainsFunc(o.Recent[:], func(page Answer) bool { return page.URL != "" && page.URL != o.Start.URL })
	return a.Class == Served && (!o.HasPage() || a.Like(o.Start) && (a.URL == o.Start.URL || !differ))
}

// Pages returns those to ask for in a check, in turn. The host works if one of them Works.
func (o *Origin) Pages(cause Answer) []Answer {
	switch {
	case !o.HasPage() || cause.Class == Served && o.Shell: // a new shell looks just like a maintenance page
		return nil
	case cause.Class == Neutral, cause.Class == Served && cause.Odd && cause.URL != o.Start.URL:
		return []Answer{o.Start}
	case cause.Like(o.Start) && cause.Kind != o.Start.Kind: // the site's pages differ only in numbers
		return []Answer{o.Start}
	}
	// The start page comes last, since it is the most likely to be cached.
	recent := slices.DeleteFunc(slices.Clone(o.Recent[:]), func(page Answer) bool {
		return page.URL == "" || page.URL == cause.URL || page.Like(cause) || cause.Class == Served && page.Kind == ""
	})
	if len(recent) == 0 {
		return []Answer{o.Start}
	}
	return recent
}

// Works reports whether what a page answered in a check shows that the host works. A Neutral cause is one that is not known.
func Works(page, cause, now Answer) bool {
	switch {
	case now.Like(page):
		return true
	case now.barer(page), now.Odd:
		return false
	case cause.Class == Neutral:
		return now.Class != Bad && (now.Class != Moved || now.Status/100 == 2)
	case cause.Class == Served && page.Kind == "" && now.Class == Served: // what it was is not known
		return true
	case now.Like(cause) || now.SignIn && cause.SignIn:
		return false
	}
	return now.Class != Bad || cause.Class == Served && !MayPass(now.Status, "")
}

// Postpone has the next run begin with a check, because one has failed, or there was no time for that of some answers.
func (o *Origin) Postpone(cause Answer, answers []Answer) {
	o.Unchecked = &unchecked{Cause: cause, Kinds: map[string]string{}}
	for _, a := range answers[:min(len(answers), maxFailing)] {
		o.Unchecked.Kinds[a.URL] = a.Kind
	}
}

// Postponed returns the cause of the check with which a run must begin.
func (o *Origin) Postponed() (cause Answer, due bool) {
	if o.Unchecked == nil || o.Unchecked.Worked {
		return Answer{}, false
	}
	return o.Unchecked.Cause, true
}

// Awaits reports whether an earlier run left a URL's answer unchecked, and the host has worked since.
func (o *Origin) Awaits(url string) bool {
	return o.Unchecked != nil && o.Unchecked.Worked && o.Unchecked.Kinds[url] != ""
}

// Repeats reports, once, whether a URL that the origin Awaits has given the same answer again.
func (o *Origin) Repeats(a Answer) bool {
	if !o.Awaits(a.URL) {
		return false
	}
	defer delete(o.Unchecked.Kinds, a.URL)
	return o.Unchecked.Kinds[a.URL] == a.Kind
}
