package htmldoc

import (
	"strings"

	"pipecrawl/internal/base/record"
)

// assets lists what an element loads. Style sheets and icons come through addRelated, objects through addEmbedded.
func (p *Parser) assets(t *tag) {
	switch t.name {
	case "img", "source":
		p.addAsset(t.get("src"), t.get("alt"))
		p.addSrcset(t.get("srcset"), t.get("alt"))
	case "link":
		p.addSrcset(t.get("imagesrcset"), "")
	case "video":
		p.addAsset(t.get("src"), "")
		p.addAsset(t.get("poster"), "")
	case "script", "audio", "track":
		p.addAsset(t.get("src"), "")
	case "input":
		if strings.EqualFold(t.get("type"), "image") {
			p.addAsset(t.get("src"), t.get("alt"))
		}
	case "image", "use":
		p.addAsset(t.get("href"), "")
		p.addAsset(t.get("xlink:href"), "")
	}
}

func (p *Parser) addAsset(src, alt string) {
	if !isBlank(src) && src[0] != '#' {
		p.add(Link{Href: src, Kind: record.KindAsset, alt: alt})
	}
}

// addSrcset parts candidates as the HTML standard does: a URL runs to the next
// space and may hold commas, and its descriptors run to the next comma.
func (p *Parser) addSrcset(srcset, alt string) {
	for {
		srcset = strings.TrimLeft(srcset, spaces+",")
		if srcset == "" {
			return
		}
		end := strings.IndexAny(srcset, spaces)
		if end < 0 {
			end = len(srcset)
		}
		src := srcset[:end]
		srcset = srcset[end:]
		if !strings.HasSuffix(src, ",") {
			_, srcset, _ = strings.Cut(srcset, ",")
		}
		p.addAsset(strings.TrimRight(src, ","), alt)
	}
}
