package main

import (
	"context"
	"log"

	"holecopy"
)

func main() {
	ctx := context.Background()
	if _, err := holecopy.CopyFile(ctx, "disk.raw", "clone.raw", nil); err != nil {
		log.Fatal(err)
	}
	if _, err := holecopy.Merge(ctx, "mem", []holecopy.Diff{{Path: "mem.diff"}}, "mem.new", nil); err != nil {
		log.Fatal(err)
	}
}
