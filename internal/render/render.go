// Package render owns the browser: it replaces the body of a page that is
// built by JavaScript with the DOM that the scripts built.
package render
