package main

import (
	"fmt"
	"io"
	"strings"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/base/help"
)

// A shell's completions are a script around one entry for each command.
type shell struct {
	script string
	entry  func(command help.Page) string
}

var shells = map[string]shell{"bash": {bashScript, caseOfWords}, "zsh": {zshScript, caseOfWords}, "fish": {"%s", fishEntry}}

func writeCompletions(out io.Writer, args []string) error {
	sh, known := shells[strings.Join(args, " ")]
	if !known {
		return cli.Usagef("name a shell: pipecrawl completion bash|zsh|fish")
	}
	var top help.Page
	for _, program := range cli.Programs {
		page, err := help.Read(cli.Path(program))
		if err != nil {
			return err
		}
		top.Verbs = append(top.Verbs, page)
	}
	_, err := fmt.Fprintf(out, sh.script, entries(top, sh.entry))
	return err
}

// entries puts a command's verbs before it, since the first case that matches counts.
func entries(command help.Page, entry func(help.Page) string) (text string) {
	for _, verb := range command.Verbs {
		text += entries(verb, entry)
	}
	return text + entry(command)
}

// caseOfWords is matched against the words that are typed already, each followed by a space.
func caseOfWords(command help.Page) string {
	var verbs, flags []string
	for _, verb := range command.Verbs {
		verbs = append(verbs, verb.Name())
	}
	for _, flag := range command.Flags() {
		flags = append(flags, "--"+flag.Name)
	}
	start := strings.TrimPrefix(command.Command+" ", " ")
	if verbs != nil {
		return fmt.Sprintf("    '%s') verbs='%s' flags=--help ;;\n", start, strings.Join(verbs, " "))
	}
	return fmt.Sprintf("    '%s'*) flags='%s' ;;\n", start, strings.Join(flags, " "))
}

const bashScript = `_pipecrawl() {
  local typed='' verbs='' flags='' word=${COMP_WORDS[COMP_CWORD]}
  [ "$COMP_CWORD" -lt 2 ] || typed="${COMP_WORDS[*]:1:COMP_CWORD-1} "
  case $typed in
%s  esac
  case $word in -*) verbs=$flags ;; esac
  COMPREPLY=($(compgen -W "$verbs" -- "$word"))
}
complete -o default -F _pipecrawl pipecrawl
`

const zshScript = `#compdef pipecrawl
_pipecrawl() {
  local typed='' verbs='' flags=''
  (( CURRENT < 3 )) || typed="${words[2,CURRENT-1]} "
  case $typed in
%s  esac
  [[ $PREFIX != -* ]] || verbs=$flags
  if [[ -n $verbs ]]; then compadd -- ${=verbs}; else _files; fi
}
if [[ $funcstack[1] == _pipecrawl ]]; then _pipecrawl "$@"; else compdef _pipecrawl pipecrawl; fi
`

func fishEntry(command help.Page) (text string) {
	quote := func(s string) string { return "'" + strings.NewReplacer(`\`, `\\`, "'", `\'`).Replace(s) + "'" }
	when := func(pattern string) string {
		return "complete -c pipecrawl -n " + quote(`string match -qr -- "^\S+ `+pattern+`" (string join " " -- (commandline -opc) "")`)
	}
	start := strings.TrimPrefix(command.Command+" ", " ")
	for _, verb := range command.Verbs {
		text += fmt.Sprintf("%s -f -a %s -d %s\n", when(start+`\$`), verb.Name(), quote(verb.Purpose()))
	}
	for _, flag := range command.Flags() {
		takesValue := ""
		if flag.Value != "" {
			takesValue = " -r"
		}
		text += fmt.Sprintf("%s -l %s%s -d %s\n", when(start), flag.Name, takesValue, quote(flag.Text))
	}
	return text
}
