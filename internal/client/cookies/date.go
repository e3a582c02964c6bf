package cookies

import (
	"regexp"
	"strings"
	"time"
)

var (
	dateToken = regexp.MustCompile(`[0-9A-Za-z:]+`)
	dateParts = [...]*regexp.Regexp{
		regexp.MustCompile(`^(\d\d?:\d\d?:\d\d?)(\D|$)`),
		regexp.MustCompile(`^(\d\d?)(\D|$)`),
		regexp.MustCompile(`(?i)^(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)`),
		regexp.MustCompile(`^(\d{4}|\d\d)(\D|$)`),
	}
)

// parseDate takes the time, day, month and year wherever they stand (RFC 6265, 5.1.1).
func parseDate(text string) (time.Time, bool) {
	var found [len(dateParts)]string
	for _, token := range dateToken.FindAllString(text, -1) {
		for i, part := range dateParts {
			if m := part.FindStringSubmatch(token); m != nil && found[i] == "" {
				found[i] = m[1]
				break
			}
		}
	}
	layout := "15:4:5 2 Jan 2006"
	if len(found[3]) == 2 {
		layout = "15:4:5 2 Jan 06"
	}
	date, err := time.Parse(layout, strings.Join(found[:], " "))
	return date, err == nil && date.Year() > 1600
}
