package record

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
)

func TestATableGivesItsColumnOfURLs(t *testing.T) {
	for _, table := range []string{
		"url,title,clicks\nA,First,10\nB,Second,3\n",
		"Internal: all\r\n\"Address\";\"Status\"\r\n\"A\";\"200\"\r\n\"B\";\"404\"\r\n",
		"sep=;\nSeite;CTR\nA;1,5 %\n;\nB;0,2 %\n",
		"Export of example.com, May,,\n,,\n#,Top pages,Note\n1,A,\"two\n\nlines, https://c.test/\"\n2,B,5\" disk\n",
		"# Export\n\nTitle\tLanding page\r\tA\r\"Best\" of Node.js\tB\r",
		"URL\nA\nB\n",
		"url,title\nA,one\ttwo\nB,x;y\n",
		"page_url,\nA,\nB,\n",
		"url, title\nA, \"One, two\"\nurl, title\nB\n",
		"| URL | n |\n|---|---|\n| A | 1 |\n| B | 2 |\n",
		"A,First,10\nB,Second,3\n",
		"A,The first\nB,second\n",
		"A\t10\nB\n",
		"1;A\n2;B\n",
		"\"A\",10\n\"B\",3\n",
		"A,,\nB,,\n",
		"A,,10\nB,,3\n",
		"\"A\",\n\"B\"\n",
		"Title,URL\n#1 best seller,A\nSecond,B\n",
		"#1 best seller;A\n# 2 on the list;B\n",
		"Tag,URL\n#sale,A\n# not now,https://c.test/\n#note, no link\n#new,B\n",
		"URL,Note\nA,x\n#https://c.test/,https://d.test/\nB,y\n",
		"Title,URL\n{draft},A\nSecond,B\n",
		"{draft} one\tA\r{{title}}\tB\r",
		"Company,Domain\nOne Ltd,a.test/a\nTwo,b.test/b\n",
	} {
		text := strings.NewReplacer("Address", "Address", "A", "https://a.test/a", "Best", "Best", "B", "https://b.test/b").Replace(table)
		if urls, skipped, err := readAll(strings.NewReader(text)); fmt.Sprint(urls) != "[https://a.test/a https://b.test/b]" || skipped != nil || err != nil {
			t.Errorf("%q: got %q, %q, %v", table, urls, skipped, err)
		}
	}
}

func TestAListWithCommasIsNoTable(t *testing.T) {
	for list, warns := range map[string]bool{
		"https://a.test/x,y\nhttps://a.test/z\n":                             false,
		"# one, two\nhttps://a.test/a,1,b.html\nhttps://a.test/a,2,c.html\n": false,
		"https://a.test/a;v=1\nhttps://a.test/b;v=2\n":                       false,
		"https://a.test/?to=1,https://b.test/\n":                             false,
		"https://a.test/@52.5,13.4,10z\nhttps://a.test/?ids=1,2\n":           false,
		"https://a.test/Paris,_Texas\n":                                      false,
		"https://a.test/a b,c d.pdf\n":                                       false,
		"https://a.test/a,200,text/html\n":                                   true,
		"https://a.test/a,10\nhttps://a.test/b,3\n":                          true,
	} {
		var urls, warnings []string
		r := Open(nil, strings.NewReader(list), nil)
		r.Warn = func(format string, args ...any) { warnings = append(warnings, fmt.Sprintf(format, args...)) }
		err := r.Each(func(r *Record) error { urls = append(urls, r.URL); return nil })
		if strings.ReplaceAll(strings.Join(urls, "\n"), "%20", " ")+"\n" != strings.TrimPrefix(list, "# one, two\n") || err != nil || (warnings != nil) != warns {
			t.Errorf("%q: got %q, %q, %v", list, urls, warnings, err)
		}
	}
}

func TestWindows1252HasTheLayoutOfUTF8(t *testing.T) {
	for table, refused := range map[string]int{
		"URL;CTR\nhttps://a.test/a;1,5\nhttps://a.test/café;2,5\n":    3,
		"https://a.test/a;Thé;1,5\nhttps://a.test/café;Été;2,5\n":     2,
		"https://a.test/a;1,5\nhttps://a.test/café;2,5\n":             2,
		"URL;Durée\nhttps://a.test/a;1,5\n":                           0,
		"Titre;URL\nThé;https://a.test/a\nCafé;https://a.test/café\n": 3,
	} {
		saved, _ := charmap.Windows1252.NewEncoder().String(table)
		urls, skipped, err := readAll(strings.NewReader(saved))
		if fmt.Sprint(urls) != "[https://a.test/a]" || len(skipped) != min(refused, 1) || err != nil {
			t.Errorf("%q: got %q, %q, %v", table, urls, skipped, err)
		} else if want := fmt.Sprintf(`stdin:%d: "https://a.test/caf\xe9" is not UTF-8`, refused); refused > 0 && !strings.HasPrefix(skipped[0], want) {
			t.Errorf("%q: got %q, want %s", table, skipped, want)
		}
	}
}

func TestWhatIsUnclearInATableIsNamed(t *testing.T) {
	for table, want := range map[string]string{
		"Source,Destination\nhttps://a.test/,https://b.test/\n":    `stdin has more than one column of URLs: "Source" and "Destination"`,
		"https://a.test/a,https://b.test/b\n":                      "column 1 and column 2",
		"url,n\nhttps://a.test/,1\nhttps://a.test/x,y,2\n":         "stdin:3: the row has 3 columns, not 2",
		"n,url\n1,\n2,https://a.test/\n":                           `stdin:2: the row has no URL in "url"`,
		"url,n\n/about,1\nhttps://a.test/,1\n":                     `stdin:2: "/about" is not a URL`,
		"url,n\n(not set),1\nhttps://a.test/,1\n":                  `stdin:2: "(not set)" is not a URL`,
		"url,n\nhttps://a.test/,1\nhttps://b.test/,1\nTotal,2\n":   `stdin:4: "Total" is not a URL`,
		"url,n\nhttps://a.test/,\"open\nhttps://b.test/,1\n/c,1\n": `stdin:4: "/c" is not a URL`,
		"To do, 2024\nhttps://a.test/a,1.html\n":                   `stdin:1: "To do, 2024" is not a URL`,
		"PK\x03\x04\x14\x00":                                       "save its URLs as CSV",
	} {
		if _, skipped, err := readAll(strings.NewReader(table)); !strings.Contains(fmt.Sprint(skipped, err), want) {
			t.Errorf("%q: got %q and %v, want %s", table, skipped, err, want)
		}
	}
}
