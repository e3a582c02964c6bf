package main

import (
	"testing"

	"pipecrawl/internal/dev/testbin"
)

func TestTranscripts(t *testing.T) { testbin.Transcripts(t, nil) }
