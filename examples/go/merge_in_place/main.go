// Merges a diff into its base. Ctrl-C stops it, and a second run completes it.
package main

import (
	"context"
	"errors"
	"log"
	"os"
	"os/signal"

	"holecopy"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: merge_in_place BASE DIFF")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	_, err := holecopy.MergeInPlace(ctx, os.Args[1], []holecopy.Diff{{Path: os.Args[2]}}, nil)
	if errors.Is(err, context.Canceled) {
		log.Fatal("interrupted: run this again before the base is used")
	} else if err != nil {
		log.Fatal(err)
	}
}
