package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// Parse reads the flags and returns the other arguments. After --help or
// --version it returns an error that ends the tool with exit 0.
func (env Env) Parse() ([]string, error) {
	help := env.Flags.BoolP("help", "h", false, "show this help")
	version := env.Flags.Bool("version", false, "show the version")
	if err := env.Flags.Parse(env.Args); err != nil {
		return nil, Usagef("%v; see %s --help", err, env.Flags.Name())
	}
	switch {
	case *help:
		return nil, env.show(env.help())
	case *version:
		return nil, env.show(fmt.Sprintf("%s (pipecrawl) %s\n", *env.name, Version))
	}
	return env.Flags.Args(), nil
}

func (env Env) show(text string) error {
	if _, err := env.Stdout.WriteString(text); err != nil {
		return err
	}
	return Exit(0, nil)
}

func (env Env) help() string {
	prose, examples, found := strings.Cut(strings.TrimSpace(env.usage), "\n\nExamples:")
	const noise = "[=true|false]" // which pflag shows after every switch
	flags := strings.ReplaceAll(env.Flags.FlagUsagesWrapped(100), noise, strings.Repeat(" ", len(noise)))
	text := prose + "\n\nOptions:\n" + flags
	if found {
		text += "\nExamples:" + examples + "\n"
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
