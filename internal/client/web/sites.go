package web

import (
	"cmp"
	"container/list"
	"sync"
	"sync/atomic"
	"time"

	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/client/pace"
	"pipecrawl/internal/client/robots"
)

// Idle sites are forgotten, the longest idle first, beyond this much memory.
// With --state they are only read again.
const (
	idleMemory = 24 << 20
	siteMemory = 4 << 10
)

// A site is what the client knows of a host, with or without "www.", over http or https.
type site struct {
	name    string
	pace    *pace.Host
	origins map[string]*origin

	users  int
	idle   *list.Element
	memory int
}

// An origin has its own robots.txt, and can be down by itself.
type origin struct {
	name   string
	far    bool // it is not plainly on a private network
	robots robotsCopy
	health sharedHealth

	localOnce  sync.Once
	localRules *robots.Rules
	blanket    atomic.Pointer[[]string] // the values of X-Robots-Tag that a whole preview has
}

// The table's lock guards the sites' maps and counts too.
type siteTable struct {
	sync.Mutex
	all    map[string]*site
	idle   list.List
	memory int
	err    error // from saving a site that was forgotten
}

// visit returns the site and origin of a URL, which stay in memory until leave.
func (c *Client) visit(url string) (*site, *origin, error) {
	t := &c.sites
	t.Lock()
	defer t.Unlock()
	s := t.all[weburl.Site(url)]
	if s == nil {
		s = &site{name: weburl.Site(url), origins: map[string]*origin{}}
		s.pace = c.pacer.Host(s.name)
	}
	o := s.origins[weburl.Origin(url)]
	if o == nil {
		o = &origin{name: weburl.Origin(url), far: isFar(c.transport.Preview(url).Served(url))}
		o.robots.turn = make(chan struct{}, 1)
		if err := o.health.load(c.store, o.name); err != nil {
			return nil, nil, err
		}
		s.origins[o.name] = o
	}
	if t.all == nil {
		t.all = map[string]*site{}
	}
	t.all[s.name] = s
	s.users++
	if s.idle != nil {
		t.idle.Remove(s.idle)
		s.idle, t.memory = nil, t.memory-s.memory
	}
	return s, o, nil
}

func (c *Client) leave(s *site) {
	t := &c.sites
	t.Lock()
	defer t.Unlock()
	s.users--
	if s.users > 0 {
		return
	}
	s.memory = siteMemory
	for _, o := range s.origins {
		s.memory += o.robots.memory
	}
	s.idle, t.memory = t.idle.PushBack(s), t.memory+s.memory
	for t.memory > idleMemory {
		oldest := t.idle.Remove(t.idle.Front()).(*site)
		delete(t.all, oldest.name)
		t.memory -= oldest.memory
		c.save(oldest)
	}
}

func (c *Client) save(s *site) {
	t := &c.sites
	t.err = cmp.Or(t.err, s.pace.Flush())
	for _, o := range s.origins {
		t.err = cmp.Or(t.err, o.health.flush())
		if o.robots.doubted.Load() {
			t.err = cmp.Or(t.err, c.storeRobots(o.name, nil, time.Now()))
		}
	}
}

func (c *Client) saveSites() error {
	c.sites.Lock()
	defer c.sites.Unlock()
	for _, s := range c.sites.all {
		c.save(s)
	}
	return c.sites.err
}
