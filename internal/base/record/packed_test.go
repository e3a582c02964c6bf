package record

import (
	"bytes"
	"testing"
)

func TestLinkLineTakesWhatAppendWrites(t *testing.T) {
	link := Record{URL: "u", Depth: 2, From: "f", Kind: KindSitemap, Anchor: "é", Rel: "r", External: true, Skip: "s", Lastmod: "l", Orphan: true}
	var scanned LinkLine
	if line := link.AppendLink(nil, link.AppendSource(nil)); !bytes.Equal(line, link.Append(nil)) || !scanned.Scan(line[:len(line)-1]) {
		t.Fatalf("%s takes the slow path, or differs from Append's", line)
	}
	if got := scanned.Pack(nil).Kind(); got != KindSitemap || scanned.Anchor != "é" {
		t.Errorf("got kind %q of %+v", got, scanned)
	}
}

func TestALinkToAPageIsPreferredToOneThatOnlyChecks(t *testing.T) {
	page, asset := Record{Depth: 1, From: "b", Kind: KindA}, Record{Depth: 1, From: "a", Kind: KindAsset}
	if depth, _, _ := asset.Pack(nil).Unpack(); depth != 1 || bytes.Compare(page.Pack(nil), asset.Pack(nil)) >= 0 {
		t.Errorf("the asset comes first, or has depth %d", depth)
	}
}

func FuzzLinkLineEqualsDecode(f *testing.F) {
	f.Add(`{"url":"http://a.test/","depth":0}`)
	f.Add(`{"url":"http://a.test/b","depth":12,"from":"http://a.test/","kind":"a","anchor":"é","rel":"x","skip":"depth"}`)
	f.Add(`{"url":"http://b.test/","depth":1,"kind":"sitemap","external":true,"lastmod":"2020","orphan":true}`)
	f.Add(`{"url":"http://b.test/","depth":1,"from":"a\u0000b","status":200,"other":[1],"body":"text"}`)
	f.Add(`{"url":"http://a.test/b","depth":1,"kind":"asset"}`)
	f.Add(`{"url":"http://a.test/b","depth":1,"check":true}`)
	f.Fuzz(func(t *testing.T, line string) {
		var rec Record
		var link LinkLine
		err, scanned := rec.Decode([]byte(line)), link.Scan([]byte(line))
		if err != nil || rec.Depth < 0 {
			if scanned {
				t.Fatalf("Scan took what Decode refuses: %v", err)
			}
			return
		}
		packed := rec.Pack(nil)
		if got, want := packed.Append(nil, []byte(rec.URL)), rec.Append(nil); !bytes.Equal(got, want) {
			t.Fatalf("unpacked %s, want %s", got, want)
		}
		if scanned && (!bytes.Equal(link.Append(nil), rec.Append(nil)) || !bytes.Equal(link.Pack(nil), packed)) {
			t.Fatalf("Scan gave %+v, Decode %+v", link, rec)
		}
	})
}
