package web

import (
	"context"
	"fmt"
	"sync"
	"time"

	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/client/transport"
)

// The key of the last host beyond this machine's own network that has answered, in the state.
const networkKind, networkKey = "network", "answered"

// A network is what answers have shown of the connection to other hosts.
type network struct {
	checking sync.Mutex

	mu        sync.Mutex
	near, far time.Time // the last answer of any host, and of one that is not plainly private
	origin    string    // of the latter
}

func isFar(url string) bool { return !transport.PlainlyPrivate(weburl.Hostname(url)) }

func (n *network) answered(o *origin) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.near = time.Now()
	if o.far {
		n.far, n.origin = n.near, o.name
	}
}

func (n *network) worked(since time.Time, far bool) (bool, string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.far.After(since) || !far && n.near.After(since), n.origin
}

func (c *Client) saveNetwork() error {
	_, origin := c.network.worked(time.Time{}, true)
	if c.store == nil || origin == "" {
		return nil
	}
	return c.store.Update(networkKind, networkKey, func([]byte) []byte { return []byte(origin) })
}

// CheckNetwork returns nil if the network has worked since a request for url
// began that got no answer, and else an error that is ErrPending. It asks for
// knownGood if need be. Where the route to a public host may be at fault, only
// the answer of another public host counts.
func (c *Client) CheckNetwork(ctx context.Context, url string, since time.Time, failed *Error, knownGood string) error {
	c.network.checking.Lock()
	defer c.network.checking.Unlock()
	far := failed.Unreachable && isFar(url)
	worked, origin := c.network.worked(since, far)
	if !worked && origin == "" && c.store != nil {
		if err := c.store.Read(networkKind, networkKey, func(stored []byte) { origin = string(stored) }); err != nil {
			return err
		}
	}
	for _, other := range []string{knownGood, origin + robotsPath} {
		if worked || other == robotsPath || c.Excluded(other) || far && !isFar(other) {
			continue
		}
		x, err := c.begin(Request{URL: other})
		if err != nil {
			return err
		}
		_, _, err = x.askAgain(ctx, x.URL, false)
		x.end()
		if ctx.Err() != nil || err != nil && !isPause(err) {
			return x.pending(err)
		}
		worked, _ = c.network.worked(since, far)
	}
	if worked {
		return nil
	}
	return &Pending{weburl.Origin(url), fmt.Errorf("the network or its resolver seems to be away, since no other host answers: %s", failed.Detail)}
}
