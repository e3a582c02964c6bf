package main

import "pipecrawl/internal/cli"

// manyCommands are the verbs behind scripts/crawl-many.
var manyCommands []cli.Command
