package render

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
)

type params = map[string]any

// An event holds what we read of the DevTools protocol's events about requests.
type event struct {
	RequestID    string
	NetworkID    string // in Fetch's events, what Network's call RequestID
	FrameID      string
	ResourceType string // in Fetch's events
	Type         string // the same in Network's
	URL          string
	Request      struct {
		URL, Method     string
		Headers         map[string]string
		PostDataEntries []struct{ Bytes []byte }
	}
}

// dispatch runs on the goroutine that reads from the driver, so it must not wait.
func (t *tab) dispatch(message params) {
	var handle func(*visit, event)
	switch message["method"] {
	case "Fetch.requestPaused":
		handle = (*visit).intercept
	case "Network.requestWillBeSent":
		handle = (*visit).began
	case "Network.responseReceived":
		if fields, _ := message["params"].(params); fields["type"] != "Document" {
			return
		}
		handle = (*visit).arrived
	case "Network.loadingFinished", "Network.loadingFailed":
		handle = (*visit).ended
	case "Network.webSocketCreated":
		handle = (*visit).openedSocket
	default:
		return
	}
	var e event
	if convert(message["params"], &e) != nil {
		return
	}
	if v := t.visit.Load(); v != nil {
		handle(v, e)
	} else if e.ResourceType != "" { // paused, and of a page that is done
		go t.refuse(e.RequestID)
	}
}

// fulfil and refuse fail only if the page has given the request up, or is gone.
func (t *tab) fulfil(id string, a answer) {
	headers := []params{}
	for name, values := range a.Header {
		for _, value := range values {
			headers = append(headers, params{"name": name, "value": value})
		}
	}
	err := t.send(t.gone, "Fetch.fulfillRequest", params{
		"requestId": id, "responseCode": a.Status, "responsePhrase": "OK", // it knows no phrase for some codes
		"responseHeaders": headers, "body": base64.StdEncoding.EncodeToString(a.Body),
	}, nil)
	if err != nil {
		t.refuse(id)
	}
}

func (t *tab) refuse(id string) {
	_ = t.send(t.gone, "Fetch.failRequest", params{"requestId": id, "errorReason": "Failed"}, nil)
}

// send makes one call of the DevTools protocol, and puts its result in reply unless that is nil.
func (t *tab) send(ctx context.Context, method string, args params, reply any) error {
	result, err := within(ctx, func() (any, error) { return t.session.Send(method, args) })
	if err != nil || reply == nil {
		return err
	}
	return convert(result, reply)
}

// ask calls a function of watcher.js. It leaves value as it is while there is no page to answer.
func (t *tab) ask(ctx context.Context, function string, argument, value any) error {
	text, err := json.Marshal(argument)
	if err != nil {
		return err
	}
	var reply struct {
		Result           struct{ Value any }
		ExceptionDetails *struct{ Exception struct{ Description string } }
	}
	reply.Result.Value = value
	err = t.send(ctx, "Runtime.evaluate", params{
		"expression":   fmt.Sprintf("window.__pipecrawl?.%s(%s)", function, text),
		"awaitPromise": true, "returnByValue": true,
	}, &reply)
	switch {
	case err != nil && replaced(err):
		return nil
	case err == nil && reply.ExceptionDetails != nil:
		return fmt.Errorf("the page could not be read: %s", reply.ExceptionDetails.Exception.Description)
	}
	return err
}

// replaced tells whether a call failed because one document replaced another.
func replaced(err error) bool {
	text := err.Error()
	return strings.Contains(text, "context was destroyed") || strings.Contains(text, "target navigated")
}

// convert turns the maps that playwright-go gives into a struct.
func convert(from, to any) error {
	text, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, to)
}
