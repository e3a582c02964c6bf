package main

import (
	"testing"

	"pipecrawl/internal/testbin"
)

func TestTranscripts(t *testing.T) { testbin.Transcripts(t, nil) }
