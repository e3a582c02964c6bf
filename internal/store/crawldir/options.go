package crawldir

import "strconv"

// OptionsDir holds the saved options.
const OptionsDir = "options"

// What it holds. All but the first may hold secrets, and have mode 0600.
const (
	SavedOptions = "options/saved.json"
	StartList    = "options/start"      // the start URLs, with their credentials
	SeedList     = "options/seeds"      // the URLs of --seeds
	SeedSites    = "options/seed-sites" // their origins, with their credentials
	HeaderList   = "options/headers"
	ProxyList    = "options/proxies"
)

// Options are a crawl's saved options: each flag's values under its name. They hold no secret.
type Options map[string][]string

// Starts is the name under which the start URLs are saved.
const Starts = "start"

// Options returns the saved options.
func (d Dir) Options() (Options, error) {
	o := Options{}
	err := Load(d.Path(SavedOptions), &o)
	return o, err
}

// SetOptions saves the options. The caller holds the lock.
func (d Dir) SetOptions(o Options) error { return Save(d.Path(SavedOptions), o) }

// Value returns a flag's value, or "" if it is not set.
func (o Options) Value(name string) string {
	if len(o[name]) == 0 {
		return ""
	}
	return o[name][0]
}

// On reports whether a switch is set.
func (o Options) On(name string) bool { return o.Value(name) == "true" }

// Number returns a flag's value, or 0 if it is not set.
func (o Options) Number(name string) int {
	n, _ := strconv.Atoi(o.Value(name)) // checked before it was saved
	return n
}
