package crawldir

const optionsFile = "options/saved.json"

// Options are a crawl's saved options: each flag's values under its name. They hold no secret.
type Options map[string][]string

// Starts is the name under which the start URLs are saved.
const Starts = "start"

// Options returns the saved options.
func (d Dir) Options() (Options, error) {
	o := Options{}
	err := d.load(optionsFile, &o)
	return o, err
}

// Value returns a flag's value, or "" if it is not set.
func (o Options) Value(name string) string {
	if len(o[name]) == 0 {
		return ""
	}
	return o[name][0]
}

// On reports whether a switch is set.
func (o Options) On(name string) bool { return o.Value(name) == "true" }
