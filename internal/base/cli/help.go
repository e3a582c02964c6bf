package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// Parse reads the flags and returns the other arguments. After --help or
// --version it returns an error that ends the tool with exit 0.
func (env Env) Parse() ([]string, error) {
	help := env.Flags.BoolP("help", "h", false, "show this help")
	version := env.Flags.Bool("version", false, "show the version")
	if err := env.Flags.Parse(env.Args); err != nil {
		hint := ""
		if unknown := new(pflag.NotExistError); errors.As(err, &unknown) {
			hint = env.meant(cmp.Or(unknown.GetSpecifiedShortnames(), unknown.GetSpecifiedName()))
		}
		return nil, Usagef("%v; %ssee %s --help", err, hint, env.Command())
	}
	switch {
	case *help:
		return nil, env.show(env.help())
	case *version:
		return nil, env.show(fmt.Sprintf("%s (pipecrawl) %s\n", *env.name, Version))
	}
	return env.readOptions()
}

// Command returns the program and its verb, as the user can type them.
func (env Env) Command() string {
	words := strings.Fields(env.Flags.Name())
	return Advice(words[0], words[1:]...)
}

// meant names the flag that an unknown one is closest to, if any is close.
func (env Env) meant(typed string) (best string) {
	least := min(len(typed)/3, 2) + 1
	env.Flags.VisitAll(func(f *pflag.Flag) {
		_, tail, _ := strings.Cut(f.Name, "-") // as in --depth for --max-depth
		if d := min(edits(typed, f.Name), edits(typed, tail)+1); d < least {
			best, least = "did you mean --"+f.Name+"? Else ", d
		}
	})
	return best
}

// edits counts the letters that must be added, dropped or changed to turn a into b.
func edits(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}

func (env Env) show(text string) error {
	if _, err := env.Stdout.WriteString(text); err != nil {
		return err
	}
	return Exit(0, nil)
}

func (env Env) help() string {
	prose, examples, found := strings.Cut(strings.TrimSpace(env.usage), "\n\nExamples:")
	paragraphs := strings.SplitN(prose, "\n\n", 3)
	if len(paragraphs) > 1 {
		paragraphs[1] = dispatched(paragraphs[1])
	}
	text := strings.Join(paragraphs, "\n\n") + "\n" + env.flagsHelp()
	if found {
		text += "\nExamples:" + dispatched(examples) + "\n"
	}
	return text
}

const headingKey = "heading"

// Under gives a flag a heading in the help, in place of "Options".
func Under(heading string, f *pflag.Flag) *pflag.Flag {
	f.Annotations = map[string][]string{headingKey: {heading}}
	return f
}

// flagsHelp lists the flags under their headings, in the order in which they were defined.
func (env Env) flagsHelp() (text string) {
	var headings []string
	groups := map[string]*pflag.FlagSet{}
	env.Flags.VisitAll(func(f *pflag.Flag) {
		if f.Hidden {
			return
		}
		heading := cmp.Or(strings.Join(f.Annotations[headingKey], ""), "Options")
		if groups[heading] == nil {
			headings, groups[heading] = append(headings, heading), &pflag.FlagSet{}
		}
		groups[heading].AddFlag(f)
	})
	const noise = "[=true|false]" // which pflag shows after every switch
	for _, heading := range headings {
		text += "\n" + heading + ":\n" + strings.ReplaceAll(groups[heading].FlagUsagesWrapped(100), noise, strings.Repeat(" ", len(noise)))
	}
	return text
}

// A Command is one verb of a tool, as in "sitemap write".
type Command struct {
	Name  string
	Usage string
	Run   Run
}

// Commands returns a Run that hands over to the verb in the first argument.
func Commands(commands ...Command) Run {
	return func(ctx context.Context, env Env) error {
		i := slices.IndexFunc(commands, func(c Command) bool { return len(env.Args) > 0 && c.Name == env.Args[0] })
		if i < 0 {
			return noCommand(env, commands)
		}
		verb := env.As(*env.name, commands[i].Usage)
		verb.Flags.Init(*env.name+" "+commands[i].Name, 0)
		verb.Args = env.Args[1:]
		return commands[i].Run(ctx, verb)
	}
}

func noCommand(env Env, commands []Command) error {
	env.Flags.SetInterspersed(false)
	args, err := env.Parse()
	if err != nil {
		return err
	}
	var names []string
	for _, c := range commands {
		names = append(names, c.Name)
	}
	problem := "no command given"
	if len(args) > 0 {
		problem = fmt.Sprintf("unknown command %q", args[0])
	}
	return Usagef("%s; use one of %s", problem, strings.Join(names, ", "))
}
