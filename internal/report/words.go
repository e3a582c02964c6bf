package report

import (
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// Number writes 1234567 as "1,234,567".
func Number(n int) string { return humanize.Comma(int64(n)) }

// Count writes "1 page" or "1,200 pages". Each "(s)" or "(one|many)" in words
// takes the form that n calls for.
func Count(n int, words string) string { return Number(n) + " " + Inflect(n, words) }

// Inflect is Count without the number.
func Inflect(n int, words string) string {
	before, rest, found := strings.Cut(words, "(")
	if !found {
		return words
	}
	forms, rest, _ := strings.Cut(rest, ")")
	one, many, both := strings.Cut(forms, "|")
	if !both {
		one, many = "", forms
	}
	if n == 1 {
		return before + one + Inflect(n, rest)
	}
	return before + many + Inflect(n, rest)
}

// Ratio writes a ratio with two decimals below 1, one below 100, and else none.
func Ratio(r float64) string {
	switch {
	case r == 0 || r >= 100:
		return Number(int(r + 0.5))
	case r >= 1:
		return fmt.Sprintf("%.1f", r)
	}
	return fmt.Sprintf("%.2f", r)
}

// Elapsed writes a duration in its two largest units.
func Elapsed(d time.Duration) string {
	switch s := int(d.Round(time.Second).Seconds()); {
	case s < 10:
		return fmt.Sprintf("%.1f s", d.Seconds())
	case s < 60:
		return fmt.Sprintf("%d s", s)
	case s < 3600:
		return fmt.Sprintf("%d min %d s", s/60, s%60)
	case s < 48*3600:
		return fmt.Sprintf("%d h %d min", s/3600, s/60%60)
	default:
		return fmt.Sprintf("%d days %d h", s/86400, s/3600%24)
	}
}

// Percent writes a share, and rounds none to 0% or 100% that is not.
func Percent(part, whole int) string {
	switch share := 100 * float64(part) / float64(max(whole, 1)); {
	case share > 0 && share < 1:
		return "<1%"
	case share > 99 && share < 100:
		return ">99%"
	default:
		return fmt.Sprintf("%.0f%%", share)
	}
}
