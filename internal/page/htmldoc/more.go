package htmldoc

import (
	"bytes"
	"regexp"
	"slices"
)

// moreLabel matches the text of a button that loads further items of a list.
var moreLabel = regexp.MustCompile(`(?i)^((load|show|view|see) (\d+ )?(more|older)( \pL+)?|(more|older) (posts|articles|stories|news|results|items|products)|` +
	`(mehr|weitere( \pL+)?) (laden|anzeigen)|(voir|charger|afficher) plus|(cargar|ver|mostrar) más|(carica|mostra) altr[io]|(carregar|ver|mostrar) mais|` +
	`meer (laden|tonen)|(laad|toon) meer|(pokaż|załaduj) więcej|(показать|загрузить) ещ[её]|もっと見る|加载更多)[^\pL]*$`)

const (
	maxButtons   = 200
	longestLabel = 200 // bytes, with the white space around it
)

// hasMoreButton looks at the first text after the start of each button.
func (p *Parser) hasMoreButton() bool {
	return slices.ContainsFunc(p.buttons, func(at int) bool {
		text := bytes.TrimLeft(p.visible[at:min(at+longestLabel, len(p.visible))], spaces+string(rune(tagMark)))
		text, _, _ = bytes.Cut(text, []byte{tagMark})
		return len(text) > 0 && moreLabel.Match(bytes.Join(bytes.Fields(text), []byte(" ")))
	})
}
