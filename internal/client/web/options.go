package web

import (
	"time"

	"github.com/spf13/pflag"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/client/cookies"
	"pipecrawl/internal/client/credentials"
	"pipecrawl/internal/client/transport"
)

// Options are the client's flags, and what a program passes in beside them.
// Start from Defaults, or call Register.
type Options struct {
	Concurrency int
	PerHost     int
	Delay       time.Duration
	Timeout     time.Duration
	Retries     int
	MaxBody     int64
	MaxWait     time.Duration // 0 is no limit
	Patience    time.Duration
	OutageWait  time.Duration
	Forbid      []string
	State       string

	RobotsAgent  string
	IgnoreRobots bool

	Credentials
	Cookies
	Transport

	// Outbound says that the URLs are links to other people's hosts, to which Forbid does not apply.
	Outbound bool
	// Deadline, unless zero, is the time after which no request starts.
	Deadline time.Time
	// Announce, if set, is told of each pause and outage that the client waits out.
	Announce func(format string, args ...any)
}

// The options of the client's parts.
type (
	Credentials = credentials.Options
	Cookies     = cookies.Options
	Transport   = transport.Options
)

// Defaults returns the options of a command line without flags.
func Defaults() Options {
	return Options{
		Concurrency: 100,
		PerHost:     8,
		Timeout:     30 * time.Second,
		Retries:     3,
		MaxBody:     16 << 20,
		Patience:    24 * time.Hour,
		OutageWait:  90 * time.Second,
		RobotsAgent: "pipecrawl",
	}
}

// Register sets o to Defaults and defines the client's flags.
func (o *Options) Register(flags *pflag.FlagSet) {
	*o = Defaults()
	flags.Var(cli.Count(&o.Concurrency, 1), "concurrency", "the most requests under way, to all hosts together")
	flags.Var(cli.Count(&o.PerHost, 1), "per-host", "the most requests under way to one host")
	flags.Var(cli.Duration(&o.Delay), "delay", "the least gap between requests to one host")
	flags.Var(cli.Duration(&o.Timeout), "timeout", "the most time for one request, body included")
	flags.Var(cli.Count(&o.Retries, 0), "retries", "how often to repeat a request that fails")
	flags.Var(cli.Size(&o.MaxBody), "max-body", "the most of a body to read, once decompressed")
	flags.Var(cli.Duration(&o.MaxWait), "max-wait", "the longest pause to sit through; a longer one leaves the host's URLs pending (default: no limit)")
	flags.Var(cli.Duration(&o.Patience), "patience", "how long a host may fail as a whole before its URLs get errors instead of staying pending")
	flags.Var(cli.Duration(&o.OutageWait), "outage-wait", "how long to wait for a host that has worked and now fails as a whole, before its URLs stay pending")
	flags.StringArrayVar(&o.Forbid, "forbid", nil, "request no link, redirect or control in which this `RE` matches, or any line of @FILE (repeatable)")
	flags.StringVar(&o.State, "state", "", "keep each host's robots.txt, pace and cookies in `DIR`, for all runs that name it")
	flags.StringVar(&o.RobotsAgent, "robots-agent", o.RobotsAgent, "obey the robots.txt rules for `NAME`")
	flags.BoolVar(&o.IgnoreRobots, "ignore-robots", false, "request what robots.txt forbids; its Crawl-delay still holds")
	o.Credentials.Register(flags)
	o.Cookies.Register(flags)
	o.Transport.Register(flags)
}

// Start is New for a command, which shows pauses on a terminal.
func Start(env cli.Env, o Options) (*Client, error) {
	if env.Terminal() {
		o.Announce = env.Warn
	}
	return New(o)
}
